/* For tests: a real git checkout, "repo", in a folder of the test's own, which has the cache too. */
#pragma once

#include "harness/source/source.h"

typedef struct {
    Arena *arena;
    const char *folder;
    Notifier notifier;
    GString *notes; /* events and warnings, each with a newline */
    Source *source;
    Revision base;
    GError *error;
} Fixture;

void fixture_init(int *argc, char ***argv);
void fixture_add(const char *name, void (*test)(Fixture *));

/* Runs a script in the checkout, where `commit` commits everything. It must succeed. Gives its output. */
const char *sh(Fixture *f, const char *script);

/* The same without the last newline. */
const char *sh_line(Fixture *f, const char *script);

/* Paths start from the test's folder. */
const char *path_of(Fixture *f, const char *name);
void write_file(Fixture *f, const char *name, const char *text);

/* Opens a source in place of the last one, and resolves the base. */
bool open_source(Fixture *f, const char *repo, const char *rev);

/* Opens the checkout's HEAD, and applies these files, whose names are separated by spaces. */
const char *apply_files(Fixture *f, const char *names);

/* The same for one patch, "p", with this text. */
const char *apply_text(Fixture *f, const char *text);

const char *read_file(Fixture *f, const char *tree, const char *path);

/* Each forgets what it gives, and leaves the test's folder out of paths. */
const char *take_error(Fixture *f);
const char *take_notes(Fixture *f);

#define ASSERT_REFUSED(f, result, message)                                                                             \
    do {                                                                                                               \
        g_assert_false(result);                                                                                        \
        g_assert_true(error_is((f)->error, ERROR_INPUT));                                                              \
        g_assert_cmpstr(take_error(f), ==, message);                                                                   \
    } while (0)
