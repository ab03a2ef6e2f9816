load("@rules_cc//cc:defs.bzl", "cc_library")
load("//tools/bazel:package.bzl", "c_package")

c_package(
    name = "analysis",
    exclude = ["fixture.c"],
    test_deps = [":fixture"],
    deps = [
        "//harness/base",
        "//harness/load",
        "//harness/matrix",
        "//harness/model",
        "//stats",
        "//tuner",
    ],
)

cc_library(
    name = "fixture",
    testonly = True,
    srcs = ["fixture.c"],
    visibility = ["//harness:__subpackages__"],
    deps = [":analysis"],
)
