load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//tools/bazel:package.bzl", "c_package")

# libc and POSIX alone: this is compiled on borrowed hosts.
c_package(
    name = "agent",
    exclude = ["main.c"],
    deps = ["//harness/protocol"],
)

cc_binary(
    name = "pgjoust-agent",
    srcs = ["main.c"],
    visibility = ["//:__subpackages__"],
    deps = [":agent"],
)

# What pgjoust compiles on a host that cannot run its own copy. The same source gives the same bytes.
genrule(
    name = "source",
    srcs = glob(
        [
            "**/*.c",
            "**/*.h",
        ],
        exclude = [
            "**/*_fuzz.c",
            "**/*_test.c",
        ],
    ) + ["//harness/protocol:sources"],
    outs = ["source.tar.gz"],
    cmd = "tar -ch --format=ustar --mtime=@1577836800 --owner=0 --group=0 --numeric-owner --mode=644 $(SRCS) | gzip -9n > $@",
    visibility = ["//harness/client:__pkg__"],
)
