load("//tools/bazel:package.bzl", "c_package")

c_package(
    name = "model",
    users = [
        "//harness/sweep",
        "//harness/analysis",
        "//harness/cli",
        "//harness/client",
        "//harness/import",
        "//harness/matrix",
        "//harness/report",
        "//harness/runner",
        "//harness/source",
        "//harness/store",
    ],
    deps = ["//harness/base"],
)
