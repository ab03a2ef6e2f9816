load("//tools/bazel:package.bzl", "c_package")

c_package(
    name = "plan",
    leaky_tests = ["patch_code_test.c"],
    test_deps = [
        "//harness/analysis:fixture",
        "//harness/plan/benchmark:host",
        "//harness/source:fixture",
    ],
    deps = [
        "//harness/analysis",
        "//harness/base",
        "//harness/matrix",
        "//harness/model",
        "//harness/source",
        "//harness/store",
        "//stats",
        "//tuner",
    ],
)
