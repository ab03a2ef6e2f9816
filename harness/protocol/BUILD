load("//tools/bazel:package.bzl", "c_package")

c_package(
    name = "protocol",
    exclude = [
        "call_graph_fuzz.c",
        "frame_fuzz.c",
    ],
)

filegroup(
    name = "sources",
    srcs = glob(
        [
            "*.c",
            "*.h",
        ],
        exclude = [
            "*_fuzz.c",
            "*_test.c",
        ],
    ),
    visibility = ["//harness/agent:__pkg__"],
)
