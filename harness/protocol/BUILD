load("//tools/bazel:package.bzl", "c_package")

c_package(
    name = "protocol",
    exclude = ["frame_fuzz.c"],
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
