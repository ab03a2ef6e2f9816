load("//tools/bazel:package.bzl", "c_package")

c_package(
    name = "tuner",
    users = [
        "//harness/analysis",
        "//harness/cli",
        "//harness/import",
        "//harness/report",
        "//harness/runner",
        "//tuner/benchmark",
    ],
    deps = ["//stats"],
)
