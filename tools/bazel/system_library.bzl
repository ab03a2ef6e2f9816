"""Makes a library that pkg-config knows into a Bazel repository."""

_BUILD = """
load("@rules_cc//cc:defs.bzl", "cc_library")

cc_library(
    name = {name},
    hdrs = glob(["include*/**/*.h"], allow_empty = True),
    includes = {includes},
    linkopts = {linkopts},
    visibility = {visibility},
)
"""

def _pkg_config(ctx, flag):
    if ctx.attr.linkopts:
        return ctx.attr.linkopts if flag == "--libs" else []
    result = ctx.execute(["pkg-config", flag, ctx.attr.module])
    if result.return_code != 0:
        fail("pkg-config does not find {}. On Debian: apt-get install pkg-config {}".format(
            ctx.attr.module,
            ctx.attr.debian,
        ))
    return [word for word in result.stdout.strip().split(" ") if word]

def _system_library(ctx):
    includes = []
    for flag in _pkg_config(ctx, "--cflags-only-I"):
        includes.append("include{}".format(len(includes)))
        ctx.symlink(flag[2:], includes[-1])
    ctx.file("BUILD", _BUILD.format(
        # With MODULE.bazel, the name has a prefix that ends in ~ or +.
        name = repr(ctx.name.replace("~", "+").split("+")[-1]),
        includes = repr(includes),
        linkopts = repr(_pkg_config(ctx, "--libs")),
        visibility = repr(["@pgjoust" + user for user in ctx.attr.users]),
    ))

system_library = repository_rule(
    implementation = _system_library,
    attrs = {
        "debian": attr.string(mandatory = True, doc = "The package to name when the library is missing."),
        "linkopts": attr.string_list(doc = "In place of module, for a library that pkg-config does not know."),
        "module": attr.string(doc = "pkg-config's name for the library."),
        "users": attr.string_list(mandatory = True, doc = "The packages that may depend on it."),
    },
    environ = ["PKG_CONFIG_PATH"],
    local = True,
)
