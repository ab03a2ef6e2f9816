/* What the files of this package share. */
#pragma once

#include <git2.h>

#include "harness/source/source.h"

#define CFBOT_NAME "Commitfest Bot"

struct Source {
    Arena *arena;
    const Notifier *notifier;
    SourceLimits limits;
    const char *repo;       /* as it may be shown */
    const char *url;        /* set until the cache has been fetched */
    const char *tarball;    /* its SHA-256, if this is one */
    git_repository *origin; /* the user's, or the cache: for names of revisions */
    git_repository *store;  /* objects only: reads the origin's, and writes to memory */
    bool checked_dirty;
    GArray *upstream_tips;     /* git_oid; NULL until source_lineage() is first asked */
    GHashTable *entry_commits; /* the ids of those that only cfbot's branches have */
    GMutex lock;
    GHashTable *remote_branches;          /* see commitfest.c; NULL until it is needed */
    GHashTable *said;                     /* the notes on patches so far */
    GHashTable *data_hashes, *guc_tables; /* by the objects that they were computed from, which most variants share */
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_blob, git_blob_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_commit, git_commit_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_diff, git_diff_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_index, git_index_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_object, git_object_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_odb, git_odb_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_reference, git_reference_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_remote, git_remote_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_signature, git_signature_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_status_list, git_status_list_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_tree, git_tree_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_tree_entry, git_tree_entry_free)

/* True for a libgit2 call that succeeded. Otherwise the error is "could not WHAT: libgit2's reason". */
bool git_ok(int result, const char *what, GError **error);

const char *source_id(Source *source, const git_oid *oid);
git_tree *source_tree(Source *source, const char *tree, GError **error);

/* NULL if there is none. */
git_tree_entry *source_entry(Source *source, const char *tree, const char *path);

/* The contents of the one blob whose id starts so, for the caller to free; or NULL. */
GBytes *source_blob(Source *source, const char *id);

/* `name` is how the user called the commit, or NULL for HEAD. */
void source_describe(Source *source, const char *name, const git_commit *commit, Revision *revision);

bool source_open_checkout(Source *source, const char *path, GError **error);

/* A hacker who forgot to commit would otherwise measure the old code, and conclude that the change does nothing. */
void source_warn_if_dirty(Source *source, const git_commit *commit);

/* Fetches source->url into the cache. With a NULL branch, all branches and tags. */
bool source_fetch(Source *source, const char *branch, GError **error);

/* source_import_tarball() for a URL, which is downloaded once. */
bool source_download_tarball(Source *source, const char *url, GError **error);

/* Opens or makes a bare repository in the cache. */
bool source_open_cache(Source *source, const char *key, GError **error);

/* Reads a tarball into the cache, unless it is there. Its commit is then refs/tarballs/SHA256. */
bool source_import_tarball(Source *source, const char *path, GError **error);
