load("//tools/bazel:package.bzl", "c_package")

c_package(
    name = "stats",
    linkopts = ["-lm"],
    test_deps = ["//stats/benchmark:nights"],
    users = [
        "//harness/analysis",
        "//harness/cli",
        "//harness/report",
        "//harness/runner",
        "//harness/sweep",
        "//stats/benchmark",
        "//tuner",
        "//tuner/benchmark",
    ],
)
