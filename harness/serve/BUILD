load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//tools/bazel:package.bzl", "c_package")

c_package(
    name = "serve",
    exclude = ["main.c"],
    deps = [
        "//harness/base",
        "//harness/protocol",
        "@libmicrohttpd",
    ],
)

cc_binary(
    name = "pgjoust-agent",
    srcs = ["main.c"],
    visibility = ["//:__pkg__"],
    deps = [
        ":serve",
        "//harness/agent",
    ],
)
