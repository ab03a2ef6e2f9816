load("//tools/bazel:embed.bzl", "embed")
load("//tools/bazel:package.bzl", "c_package")

c_package(
    name = "report",
    srcs = [
        ":page_css",
        ":page_html",
    ],
    test_deps = ["//harness/analysis:fixture"],
    deps = [
        "//harness/analysis",
        "//harness/base",
        "//harness/client",
        "//harness/history",
        "//harness/load",
        "//harness/matrix",
        "//harness/model",
        "//harness/plan",
        "//harness/reach",
        "//harness/runner",
        "//harness/source",
        "//harness/store",
        "//stats",
        "//tuner",
        "@jansson",
    ],
)

embed(
    name = "page_css",
    src = "document/page.css",
)

embed(
    name = "page_html",
    src = "document/page.html",
)
