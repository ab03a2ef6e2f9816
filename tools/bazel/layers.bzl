"""Which package may depend on which. docs/architecture.md says what each is for."""

# From the top down. A package is visible only to those that are listed above it.
_LAYERS = [
    "",
    "harness/cli",
    "harness/commitfest",
    "harness/report",
    "harness/history",
    "harness/search",
    "harness/reach",
    "harness/runner",
    "harness/plan",
    "harness/analysis",
    "harness/external",
    "harness/store",
    "harness/client",
    "harness/source",
    "harness/matrix",
    "harness/load",
    "harness/serve",
    "harness/http",
    "harness/model",
    "harness/base",
    "tuner",
    "stats",
    "harness/agent",
    "harness/protocol",
]

# These have fewer users than their place would allow.
_ONLY_FOR = {
    "harness/agent": ["harness/serve"],
    "harness/external": ["harness/cli"],
    "harness/serve": [],
    "stats/benchmark": ["stats"],
    "tuner/benchmark": ["tuner"],
}

def layer_visibility(package):
    """The visibility of a package's library.

    Args:
      package: its folder.

    Returns:
      Labels for its users and for its own benchmarks.
    """
    users = _ONLY_FOR[package] if package in _ONLY_FOR else _LAYERS[:_LAYERS.index(package)]
    return ["//%s:%s" % (user, "__subpackages__" if user else "__pkg__") for user in users + [package]]
