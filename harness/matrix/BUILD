load("//tools/bazel:package.bzl", "c_package")

c_package(
    name = "matrix",
    test_deps = ["//tools/bazel:library_leaks"],
    users = [
        "//harness/sweep",
        "//harness/analysis",
        "//harness/cli",
        "//harness/client",
        "//harness/import",
        "//harness/runner",
        "//harness/source",
        "//harness/store",
    ],
    deps = [
        "//harness/base",
        "//harness/http",
        "//harness/model",
        "@jansson",
        "@libyaml",
    ],
)
