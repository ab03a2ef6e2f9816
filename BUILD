cc_binary(
    name = "pgjoust",
    srcs = ["//harness/cli:main.c"],
    deps = ["//harness/cli"],
)
