load("//tools/bazel:package.bzl", "c_package")

c_package(
    name = "base",
    linkopts = ["-lm"],
    deps = [
        "@glib",
        "@jansson",
    ],
)
