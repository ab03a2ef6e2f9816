load("//tools/bazel:embed.bzl", "embed")
load("//tools/bazel:package.bzl", "c_package")

embed(
    name = "completion_script",
    src = "completion.bash",
)

c_package(
    name = "cli",
    srcs = [":completion_script"],
    exclude = ["main.c"],
    deps = [
        "//harness/analysis",
        "//harness/base",
        "//harness/client",
        "//harness/commitfest",
        "//harness/external",
        "//harness/history",
        "//harness/load",
        "//harness/matrix",
        "//harness/model",
        "//harness/plan",
        "//harness/reach",
        "//harness/report",
        "//harness/runner",
        "//harness/search",
        "//harness/source",
        "//harness/store",
        "//stats",
        "//tuner",
    ],
)

exports_files(
    ["main.c"],
    visibility = ["//:__pkg__"],
)
