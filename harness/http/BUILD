load("//tools/bazel:package.bzl", "c_package")

c_package(
    name = "http",
    users = [
        "//harness/client",
        "//harness/source",
    ],
    deps = [
        "//harness/base",
        "@libcurl",
    ],
)
