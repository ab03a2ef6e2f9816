load("//tools/bazel:package.bzl", "c_package")

c_package(
    name = "client",
    users = [
        "//harness/runner",
        "//harness/cli",
    ],
    deps = [
        "//harness/base",
        "//harness/model",
        "//harness/protocol",
    ],
)
