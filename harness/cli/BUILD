load("//tools/bazel:package.bzl", "c_package")

c_package(
    name = "cli",
    exclude = ["main.c"],
    users = ["//"],
    deps = [
        "//harness/analysis",
        "//harness/base",
        "//harness/client",
        "//harness/import",
        "//harness/matrix",
        "//harness/model",
        "//harness/report",
        "//harness/runner",
        "//harness/source",
        "//harness/store",
        "//harness/sweep",
        "//stats",
        "//tuner",
    ],
)

exports_files(
    ["main.c"],
    visibility = ["//:__pkg__"],
)
