"""The shape of every C package: one library, and a test for each *_test.c beside it."""

load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")
load(":layers.bzl", "layer_visibility")

def c_package(name, deps = [], srcs = [], exclude = [], linkopts = [], test_deps = [], test_data = [], leaky_tests = []):
    """Declares the library and the tests of a folder and its subfolders.

    Args:
      name: the library, named as the folder is.
      deps: what it depends on.
      srcs: generated sources.
      exclude: C files besides tests and fuzz targets that are not part of the library, such as a program's main.
      linkopts: linker flags.
      test_deps: what the tests need besides the library and GLib.
      test_data: files that the tests read.
      leaky_tests: patterns of the tests in which libraries leak. Excusing that makes each allocation slow under ASan.
    """
    cc_library(
        name = name,
        srcs = native.glob(["**/*.c"], exclude = ["**/*_fuzz.c", "**/*_test.c"] + exclude, allow_empty = True) + srcs,
        hdrs = native.glob(["**/*.h"], allow_empty = True),
        linkopts = linkopts,
        visibility = layer_visibility(native.package_name()),
        deps = deps,
    )
    leaky = native.glob(leaky_tests, allow_empty = True)
    for test in native.glob(["**/*_test.c"], allow_empty = True):
        cc_test(
            name = test[:-2],
            size = "small",
            # Under a sanitizer, and beside a build of PostgreSQL, a simulation may take over a minute.
            timeout = "moderate",
            srcs = [test],
            data = test_data,
            deps = [name, "@glib"] + test_deps + (["//tools/bazel:library_leaks"] if test in leaky else []),
        )
