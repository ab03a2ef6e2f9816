load("//tools/bazel:embed.bzl", "embed")
load("//tools/bazel:package.bzl", "c_package")

c_package(
    name = "store",
    srcs = [
        ":format_2_sql",
        ":queries_sql",
        ":schema_sql",
    ],
    test_deps = ["//harness/analysis:fixture"],
    deps = [
        "//harness/base",
        "//harness/matrix",
        "//harness/model",
        "@jansson",
        "@sqlite",
    ],
)

embed(
    name = "format_2_sql",
    src = "format_2.sql",
)

embed(
    name = "queries_sql",
    src = "queries.sql",
)

embed(
    name = "schema_sql",
    src = "schema.sql",
)
