load("//tools/bazel:embed.bzl", "embed")
load("//tools/bazel:package.bzl", "c_package")

embed(
    name = "catalog_sql",
    src = "catalog.sql",
)

embed(
    name = "search_yaml",
    src = "//matrices:search",
)

c_package(
    name = "search",
    srcs = [
        ":catalog_sql",
        ":search_yaml",
    ],
    deps = [
        "//harness/analysis",
        "//harness/base",
        "//harness/load",
        "//harness/matrix",
        "//harness/model",
        "//harness/plan",
        "//harness/reach",
        "//harness/runner",
        "//harness/source",
    ],
)
