load("@rules_cc//cc:defs.bzl", "cc_library")

exports_files(["embed"])

cc_library(
    name = "library_leaks",
    testonly = True,
    srcs = ["library_leaks.c"],
    visibility = ["//harness:__subpackages__"],
    alwayslink = True,
)

# --config=threads links this into every program.
cc_library(
    name = "glib_locks",
    srcs = ["glib_locks.c"],
    linkopts = ["-Wl,--wrap=g_" + name for name in [
        "async_queue_pop",
        "async_queue_push",
        "cond_wait_until",
        "mutex_lock",
        "mutex_trylock",
        "mutex_unlock",
    ]],
    tags = ["manual"],
    visibility = ["//visibility:public"],
    deps = ["@glib"],
)
