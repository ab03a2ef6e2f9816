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
    exclude = ["driver.c"],
    deps = [
        "//harness/base",
        "//harness/http",
        "//harness/model",
        "//harness/protocol",
    ],
)

cc_binary(
    name = "driver",
    testonly = True,
    srcs = ["driver.c"],
    deps = [
        ":client",
        "@jansson",
    ],
)
