/*
 * PostgreSQL's source as git trees. The user's repository is only read: trees that patches and constants give live in
 * memory, and are made again from the stored patches when an experiment is resumed.
 *
 * Trees and commits are hex ids, owned by the Source. Only source_archive() may be called from several threads.
 */
#pragma once

#include "harness/base/error.h"
#include "harness/base/notify.h"
#include "harness/model/matrix.h"

typedef struct Source Source;

/* `repo` is a checkout, a bare repository, a git URL, or a tarball's path or URL. The notifier must outlive it. */
Source *source_open(const char *repo, const Notifier *notifier, GError **error);

/* Limits on a fetch or a download, in seconds: without progress, and in all. */
typedef struct {
    double stall, total;
} SourceLimits;

/* source_open() with other limits than a matrix's defaults. */
Source *source_open_within(const char *repo, SourceLimits limits, const Notifier *notifier, GError **error);

void source_free(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)

typedef struct {
    const char *commit; /* NULL for a tarball */
    const char *tree;
    const char *label; /* for people: "master (0123456789ab)" */
} Revision;

/* A NULL rev is HEAD. A URL is fetched again first, unless rev is a commit id that the cache has. */
bool source_resolve(Source *source, const char *rev, Revision *revision, GError **error);

typedef struct {
    const char *id, *subject;
} Commit;

/*
 * The Commits that lead to `last` by first parents, the oldest first, from the newest that `first` contains. That is
 * `first` itself, unless it is on another branch. Both are commit ids. The Source owns the list.
 */
const GPtrArray *source_commits(Source *source, const char *first, const char *last, GError **error);

typedef enum {
    LINEAGE_OTHER,
    LINEAGE_UPSTREAM, /* master, main or a stable branch has it: the repository's own, or that of its remote "origin" */
    LINEAGE_ENTRY,    /* it is, or descends from, a commit that cfbot has made, or that a branch cf/N adds */
} Lineage;

Lineage source_lineage(Source *source, const char *commit);

/* Some changes, as the revision that has them and the one that they sit on. */
typedef struct {
    Revision base, tip;
    const char *version, *title; /* as a Provenance has them */
    const char *head;            /* of a work tree: the commit that is checked out */
    bool empty;                  /* source_commitfest() has failed because the branch changes nothing */
} Changes;

/*
 * cfbot's branch for a commitfest entry, and the master commit that it sits on. In a checkout it may be local or any
 * remote's. Of a URL, only that branch is fetched, and master if that is needed to find the base. source_resolve()
 * finds both commit ids afterwards without fetching.
 */
bool source_commitfest(Source *source, int entry, Changes *changes, GError **error);

/* The numbers (int) of the entries that have a branch, rising. The caller frees the array. */
GArray *source_entries(Source *source, GError **error);

/* A commit, from its first parent; or a range A..B, from the newest commit that both have. `version` names it again. */
bool source_commit(Source *source, const char *name, Changes *changes, GError **error);

/* The source's own folder within its repository, such as "contrib/thing"; empty at the top. */
const char *source_folder(Source *source);

/* A branch, from its merge base with `upstream`. NULL stands for master or main, or without those for HEAD. */
bool source_branch(Source *source, const char *branch, const char *upstream, Changes *changes, GError **error);

/*
 * The files of a work tree, from its HEAD or from the merge base of that with `upstream`. A NULL path is the source's
 * own work tree. The tip has no commit.
 */
bool source_worktree(Source *source, const char *path, const char *upstream, Changes *changes, GError **error);

/* The tree that has the changes on another base. NULL if they conflict with it. */
const char *source_rebase(Source *source, const Changes *changes, const Revision *base);

/* Applies a series (InputFile) in any form of docs/patches.md. One that is refused is ERROR_INPUT. */
const char *source_apply(Source *source, const Revision *base, const GPtrArray *files, GError **error);

/* As `git diff --binary` prints it. */
GString *source_diff(Source *source, const char *from, const char *to, GError **error);

/* So many lines from `first` on, which counts from 1. Where there are none, `first` is the line that follows. */
typedef struct {
    int first, count;
} LineSpan;

/* Lines that were replaced, deleted or added. */
typedef struct {
    const char *path;
    LineSpan before, after;
} Edit;

/*
 * The Edits between two trees, file by file. A file that is binary or empty, or has only a new mode, has one with no
 * lines. They live in the arena.
 */
GPtrArray *source_edits(Source *source, Arena *arena, const char *from, const char *to, GError **error);

/* How many files differ between two trees. It reads none of them. */
int source_count_changed(Source *source, const char *from, const char *to);

/* Edits to any other file may change how the server runs. */
bool source_is_document_or_test(const char *path);

/*
 * A hash of every byte and mode that differs between two trees, and of where it is, for the caller to free. It stays
 * the same when the change is put on another base, unless the lines around it differ there.
 */
char *source_change_id(Source *source, const char *from, const char *to, GError **error);

bool source_has(Source *source, const char *tree, const char *path);

/* A file's contents; NULL if the tree has none at that path. */
GString *source_read(Source *source, const char *tree, const char *path);

/* Gives `visit` the contents of each file that `wanted` accepts. */
bool source_each_file(Source *source, const char *tree, bool (*wanted)(const char *path),
                      void (*visit)(const char *path, const GString *content, void *context), void *context,
                      GError **error);

/* The one tree whose id starts so, or NULL. */
const char *source_find_tree(Source *source, const char *start);

/* The tree with a file's contents replaced. */
const char *source_write(Source *source, const char *tree, const char *path, const GString *content, GError **error);

/* PostgreSQL's major release, or 0 if the tree does not say. */
int source_release(Source *source, const char *tree);

/* A fingerprint of the code that decides what a data folder holds. */
const char *source_data_format(Source *source, const char *tree);

/*
 * A tar.gz of the files of `tree` that differ from `base`, or with a NULL base of all. The paths that only `base` has
 * are added to `deleted`, which frees its strings, and may be NULL.
 */
GBytes *source_archive(Source *source, const char *base, const char *tree, GPtrArray *deleted, GError **error);
