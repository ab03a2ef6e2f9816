load("//tools/bazel:package.bzl", "c_package")

c_package(
    name = "tuner",
    test_deps = ["//tuner/benchmark:simulation"],
    deps = ["//stats"],
)
