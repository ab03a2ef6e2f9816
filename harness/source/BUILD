load("//tools/bazel:package.bzl", "c_package")

c_package(
    name = "source",
    users = [
        "//harness/cli",
        "//harness/runner",
    ],
    deps = [
        "//harness/base",
        "//harness/http",
        "//harness/matrix",
        "//harness/model",
        "@libarchive",
        "@libgit2",
    ],
)
