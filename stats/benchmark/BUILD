load("//tools/bazel:package.bzl", "c_package")

c_package(
    name = "nights",
    exclude = ["main.c"],
    users = ["//stats"],
    deps = ["//stats"],
)

cc_binary(
    name = "benchmark",
    srcs = ["main.c"],
    deps = [":nights"],
)
