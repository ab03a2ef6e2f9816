load("//tools/bazel:package.bzl", "c_package")

c_package(
    name = "base",
    linkopts = ["-lm"],
    users = [
        "//harness/sweep",
        "//harness/analysis",
        "//harness/cli",
        "//harness/client",
        "//harness/http",
        "//harness/import",
        "//harness/matrix",
        "//harness/model",
        "//harness/report",
        "//harness/runner",
        "//harness/serve",
        "//harness/source",
        "//harness/store",
    ],
    deps = ["@glib"],
)
