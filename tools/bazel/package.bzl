"""The shape of every C package: one library, and a test for each *_test.c beside it."""

def c_package(name, users, deps = [], srcs = [], exclude = [], linkopts = [], test_deps = [], test_data = []):
    """Declares a folder's library and tests.

    Args:
      name: the library, named as the folder is.
      users: the packages that may depend on it.
      deps: what it depends on.
      srcs: generated sources.
      exclude: C files besides tests and fuzz targets that are not part of the library, such as a program's main.
      linkopts: linker flags.
      test_deps: what the tests need besides the library and GLib.
      test_data: files that the tests read.
    """
    native.cc_library(
        name = name,
        srcs = native.glob(["*.c"], exclude = ["*_fuzz.c", "*_test.c"] + exclude) + srcs,
        hdrs = native.glob(["*.h"]),
        linkopts = linkopts,
        visibility = [user + ":__pkg__" for user in users],
        deps = deps,
    )
    for test in native.glob(["*_test.c"]):
        native.cc_test(
            name = test[:-2],
            size = "small",
            srcs = [test],
            data = test_data,
            deps = [name, "@glib"] + test_deps,
        )
