load("//tools/bazel:package.bzl", "c_package")

c_package(
    name = "stats",
    linkopts = ["-lm"],
    users = [
        "//harness/analysis",
        "//harness/cli",
        "//harness/report",
        "//harness/runner",
        "//tuner",
        "//tuner/benchmark",
    ],
)
