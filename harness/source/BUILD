load("@rules_cc//cc:defs.bzl", "cc_library")
load("//tools/bazel:package.bzl", "c_package")

c_package(
    name = "source",
    exclude = [
        "fixture.c",
    ],
    leaky_tests = ["**/*_test.c"],
    test_deps = [":fixture"],
    deps = [
        "//harness/base",
        "//harness/http",
        "//harness/matrix",
        "//harness/model",
        "@gmime",
        "@libarchive",
        "@libgit2",
    ],
)

cc_library(
    name = "fixture",
    testonly = True,
    srcs = ["fixture.c"],
    visibility = ["//harness/plan:__pkg__"],
    deps = [":source"],
)
