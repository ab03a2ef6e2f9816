load("//tools/bazel:package.bzl", "c_package")

c_package(
    name = "model",
    deps = [
        "//harness/base",
        "//harness/protocol",
        "//stats",
    ],
)
