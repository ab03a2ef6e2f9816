"""The system's libraries. WORKSPACE and MODULE.bazel both take them from here."""

load(":system_library.bzl", "system_library")

# buildifier: disable=unnamed-macro
def system_libraries():
    """Declares a repository for each library."""
    system_library(
        name = "glib",
        debian = "libglib2.0-dev",
        module = "glib-2.0",
        users = ["//:__subpackages__"],
    )

    system_library(
        name = "gmime",
        debian = "libgmime-3.0-dev",
        module = "gmime-3.0",
        users = ["//harness/source:__pkg__"],
    )

    system_library(
        name = "jansson",
        debian = "libjansson-dev",
        module = "jansson",
        users = ["//harness:__subpackages__"],
    )

    system_library(
        name = "libarchive",
        debian = "libarchive-dev",
        module = "libarchive",
        users = ["//harness:__subpackages__"],
    )

    system_library(
        name = "libcsv",
        debian = "libcsv-dev",
        linkopts = ["-lcsv"],
        users = ["//harness/external:__pkg__"],
    )

    system_library(
        name = "libcurl",
        debian = "libcurl4-openssl-dev",
        module = "libcurl",
        users = ["//harness/http:__pkg__"],
    )

    system_library(
        name = "libgit2",
        debian = "libgit2-dev",
        module = "libgit2",
        users = ["//harness/source:__pkg__"],
    )

    system_library(
        name = "libmicrohttpd",
        debian = "libmicrohttpd-dev",
        module = "libmicrohttpd",
        users = ["//harness/serve:__pkg__"],
    )

    system_library(
        name = "libyaml",
        debian = "libyaml-dev",
        module = "yaml-0.1",
        users = ["//harness/matrix:__pkg__"],
    )

    system_library(
        name = "sqlite",
        debian = "libsqlite3-dev",
        module = "sqlite3",
        users = ["//harness/store:__pkg__"],
    )
