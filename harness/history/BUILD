load("//tools/bazel:package.bzl", "c_package")

c_package(
    name = "history",
    deps = [
        "//harness/analysis",
        "//harness/base",
        "//harness/http",
        "//harness/load",
        "//harness/matrix",
        "//harness/model",
        "//harness/plan",
        "//harness/runner",
        "//harness/search",
        "//harness/source",
        "//harness/store",
        "//stats",
        "@jansson",
    ],
)
