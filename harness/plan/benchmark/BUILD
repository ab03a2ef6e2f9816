load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")

cc_library(
    name = "host",
    testonly = True,
    srcs = ["host.c"],
    hdrs = ["host.h"],
    visibility = ["//harness/plan:__pkg__"],
    deps = [
        "//harness/analysis:fixture",
        "//harness/plan",
    ],
)

cc_binary(
    name = "benchmark",
    testonly = True,
    srcs = ["main.c"],
    deps = [":host"],
)
