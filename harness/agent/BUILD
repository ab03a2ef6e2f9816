load("//tools/bazel:package.bzl", "c_package")

# libc and POSIX alone: this is compiled on borrowed hosts.
c_package(
    name = "agent",
    exclude = ["main.c"],
    users = ["//harness/serve"],
    deps = ["//harness/protocol"],
)

cc_binary(
    name = "pgjoust-agent",
    srcs = ["main.c"],
    visibility = ["//:__subpackages__"],
    deps = [":agent"],
)
