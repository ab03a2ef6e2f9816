exports_files(["embed"])

cc_library(
    name = "library_leaks",
    testonly = True,
    srcs = ["library_leaks.c"],
    visibility = ["//harness:__subpackages__"],
    alwayslink = True,
)
