load("//tools/bazel:package.bzl", "c_package")

c_package(
    name = "runner",
    test_deps = ["//harness/analysis:fixture"],
    deps = [
        "//harness/analysis",
        "//harness/base",
        "//harness/client",
        "//harness/load",
        "//harness/matrix",
        "//harness/model",
        "//harness/plan",
        "//harness/protocol",
        "//harness/source",
        "//harness/store",
        "//stats",
        "//tuner",
    ],
)
