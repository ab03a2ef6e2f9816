load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//tools/bazel:embed.bzl", "embed")
load("//tools/bazel:package.bzl", "c_package")

embed(
    name = "agent_program",
    src = "//harness/agent:pgjoust-agent",
)

embed(
    name = "agent_source",
    src = "//harness/agent:source.tar.gz",
)

embed(
    name = "agent_bootstrap",
    src = "bootstrap.sh",
)

c_package(
    name = "client",
    srcs = [
        ":agent_bootstrap",
        ":agent_program",
        ":agent_source",
    ],
    exclude = ["test_shell.c"],
    deps = [
        "//harness/base",
        "//harness/http",
        "//harness/model",
        "//harness/protocol",
    ],
)

cc_binary(
    name = "test_shell",
    testonly = True,
    srcs = ["test_shell.c"],
    deps = [
        ":client",
        "@jansson",
    ],
)
