load("//tools/bazel:package.bzl", "c_package")

c_package(
    name = "matrix",
    test_deps = ["//tools/bazel:library_leaks"],
    deps = [
        "//harness/base",
        "//harness/http",
        "//harness/load",
        "//harness/model",
        "@jansson",
        "@libarchive",
        "@libyaml",
    ],
)
