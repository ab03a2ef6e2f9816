load("//tools/bazel:embed.bzl", "embed")
load("//tools/bazel:package.bzl", "c_package")

embed(
    name = "libraries_sh",
    src = "libraries.sh",
)

c_package(
    name = "runner",
    srcs = [":libraries_sh"],
    test_deps = ["//harness/analysis:fixture"],
    deps = [
        "//harness/analysis",
        "//harness/base",
        "//harness/client",
        "//harness/load",
        "//harness/matrix",
        "//harness/model",
        "//harness/plan",
        "//harness/protocol",
        "//harness/source",
        "//harness/store",
        "//stats",
        "//tuner",
    ],
)
