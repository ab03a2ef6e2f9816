load("//tools/bazel:embed.bzl", "embed")
load("//tools/bazel:package.bzl", "c_package")

embed(
    name = "counting_c",
    src = "counting.c.in",
)

c_package(
    name = "reach",
    srcs = [":counting_c"],
    deps = [
        "//harness/analysis",
        "//harness/base",
        "//harness/load",
        "//harness/matrix",
        "//harness/model",
        "//harness/plan",
        "//harness/runner",
        "//harness/source",
        "//harness/store",
    ],
)
