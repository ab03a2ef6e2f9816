load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//tools/bazel:package.bzl", "c_package")

c_package(
    name = "nights",
    exclude = ["main.c"],
    deps = ["//stats"],
)

cc_binary(
    name = "benchmark",
    srcs = ["main.c"],
    deps = [":nights"],
)
