load("//tools/bazel:package.bzl", "c_package")

c_package(
    name = "plan",
    test_deps = [
        "//harness/analysis:fixture",
        "//harness/plan/benchmark:host",
        "//harness/source:fixture",
        "//tools/bazel:library_leaks",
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
