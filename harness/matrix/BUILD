load("//tools/bazel:embed.bzl", "embed")
load("//tools/bazel:package.bzl", "c_package")

embed(
    name = "library_yaml",
    src = "//matrices:library",
)

c_package(
    name = "matrix",
    srcs = ["library_yaml.c"],  # as a file, so that tools/fuzz finds it
    leaky_tests = ["*_test.c"],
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
