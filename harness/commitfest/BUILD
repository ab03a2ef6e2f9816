load("//tools/bazel:package.bzl", "c_package")

c_package(
    name = "commitfest",
    deps = [
        "//harness/analysis",
        "//harness/base",
        "//harness/history",
        "//harness/matrix",
        "//harness/model",
        "//harness/plan",
        "//harness/reach",
        "//harness/report",
        "//harness/runner",
        "//harness/search",
        "//harness/source",
        "//harness/store",
        "@jansson",
    ],
)
