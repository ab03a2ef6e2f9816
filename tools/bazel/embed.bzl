"""Compiles a file into a program."""

def embed(name, src):
    """Writes NAME.c, which defines `const unsigned char NAME[]` (with a final NUL) and `const size_t NAME_size`.

    Args:
      name: the C symbol.
      src: the file.
    """
    native.genrule(
        name = name,
        srcs = [src],
        outs = [name + ".c"],
        cmd = "$(location //tools/bazel:embed) {} < $< > $@".format(name),
        tools = ["//tools/bazel:embed"],
    )
