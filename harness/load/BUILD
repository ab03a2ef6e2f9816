load("//tools/bazel:embed.bzl", "embed")
load("//tools/bazel:package.bzl", "c_package")

c_package(
    name = "load",
    srcs = [
        "sysbench_log_lua.c",  # as a file, so that tools/fuzz finds it
        ":overrides_sql",
        ":sample_sql",
        ":settings_sql",
        ":snapshot_sql",
    ],
    deps = [
        "//harness/base",
        "//harness/model",
        "//harness/protocol",
    ],
)

[embed(
    name = name + "_sql",
    src = name + ".sql",
) for name in [
    "overrides",
    "sample",
    "settings",
    "snapshot",
]]

embed(
    name = "sysbench_log_lua",
    src = "sysbench_log.lua",
)
