load("//tools/bazel:package.bzl", "c_package")

c_package(
    name = "http",
    deps = [
        "//harness/base",
        "@libcurl",
    ],
)
