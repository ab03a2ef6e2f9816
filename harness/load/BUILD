load("//tools/bazel:embed.bzl", "embed")
load("//tools/bazel:package.bzl", "c_package")

_SQL = [
    "after_setup",
    "counters",
    "overrides",
    "replica",
    "sample",
    "settings",
    "snapshot",
    "tables",
    "unread",
    "varied",
]

c_package(
    name = "load",
    # As files, so that tools/fuzz finds them.
    srcs = ["sysbench_log_lua.c"] + [name + "_sql.c" for name in _SQL],
    deps = [
        "//harness/base",
        "//harness/model",
        "//harness/protocol",
    ],
)

[embed(
    name = name + "_sql",
    src = name + ".sql",
) for name in _SQL]

embed(
    name = "sysbench_log_lua",
    src = "sysbench_log.lua",
)
