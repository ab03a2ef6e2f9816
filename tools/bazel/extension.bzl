"""system_libraries() for MODULE.bazel. It has a file of its own, since Bazel 4 does not know module_extension."""

load(":libraries.bzl", "system_libraries")

def _libraries(_):
    system_libraries()

libraries = module_extension(implementation = _libraries)
