load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//tools/bazel:embed.bzl", "embed")

genrule(
    name = "commit",
    outs = ["commit.txt"],
    cmd = "printf %s $$(sed -n 's/^STABLE_COMMIT //p' bazel-out/stable-status.txt) > $@",
    stamp = True,
)

embed(
    name = "commit_name",
    src = ":commit",
)

cc_binary(
    name = "pgjoust",
    srcs = [
        ":commit_name",
        "//harness/cli:main.c",
    ],
    deps = ["//harness/cli"],
)
