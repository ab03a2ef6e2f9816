load("//tools/bazel:package.bzl", "c_package")

c_package(
    name = "import",
    users = [
        "//harness/runner",
        "//harness/cli",
    ],
    deps = [
        "//harness/base",
        "//harness/model",
        "//tuner",
        "@libcsv",
    ],
)
