load("//tools/bazel:package.bzl", "c_package")

c_package(
    name = "stats",
    linkopts = ["-lm"],
    test_deps = ["//stats/benchmark:nights"],
)
