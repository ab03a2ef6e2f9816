load("//tools/bazel:package.bzl", "c_package")

c_package(
    name = "external",
    deps = [
        "//harness/base",
        "//harness/model",
        "//stats",
        "//tuner",
        "@jansson",
        "@libcsv",
    ],
)
