workspace(name = "pgjoust")

load("//tools/bazel:libraries.bzl", "system_libraries")

# Bazel would download these. The stand-ins forward to its native rules, so a build needs no network.
local_repository(
    name = "rules_cc",
    path = "tools/bazel/stubs/rules_cc",
)

local_repository(
    name = "rules_java",
    path = "tools/bazel/stubs/rules_java",
)

local_repository(
    name = "remote_coverage_tools",
    path = "tools/bazel/stubs/remote_coverage_tools",
)

local_repository(
    name = "bazel_skylib",
    path = "tools/bazel/stubs/bazel_skylib",
)

local_repository(
    name = "rules_python",
    path = "tools/bazel/stubs/rules_python",
)

system_libraries()
