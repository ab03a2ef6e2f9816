"""Bazel 7's own BUILD files load this."""

def bzl_library(name, **_):
    native.filegroup(name = name)
