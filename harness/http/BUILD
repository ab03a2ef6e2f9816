load("//tools/bazel:package.bzl", "c_package")

c_package(
    name = "http",
    users = [
        "//harness/sweep",
        "//harness/client",
        "//harness/matrix",
        "//harness/source",
    ],
    deps = [
        "//harness/base",
        "@libcurl",
    ],
)
