load("//tools/bazel:package.bzl", "c_package")

c_package(
    name = "report",
    test_deps = ["//harness/analysis:fixture"],
    users = ["//harness/cli"],
    deps = [
        "//harness/analysis",
        "//harness/base",
        "//harness/model",
        "//stats",
        "//tuner",
        "@jansson",
    ],
)
