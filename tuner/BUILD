load("//tools/bazel:package.bzl", "c_package")

c_package(
    name = "tuner",
    test_deps = ["//tuner/benchmark:simulation"],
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
