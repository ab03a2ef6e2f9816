load("//tools/bazel:embed.bzl", "embed")
load("//tools/bazel:package.bzl", "c_package")

c_package(
    name = "runner",
    srcs = [
        ":overrides_sql",
        ":sample_sql",
        ":settings_sql",
        ":snapshot_sql",
    ],
    test_deps = ["//harness/analysis:fixture"],
    deps = [
        "//harness/analysis",
        "//harness/base",
        "//harness/client",
        "//harness/external",
        "//harness/matrix",
        "//harness/model",
        "//harness/plan",
        "//harness/source",
        "//harness/store",
        "//stats",
        "//tuner",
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
