/*
 * Which file of the tree a section changes. Git's headers say so exactly; plain diff gives the names on its command
 * line.
 */
#pragma once

#include "harness/source/patch/draft.h"

/* What the sections of one commit have shown: names that start with `from` are paths that start with `to`. */
typedef struct {
    const char *from, *to;
    int parts; /* that the name and the path which showed it have in common */
} Prefix;

typedef struct {
    Arena *arena;
    Draft *draft;
    Prefix prefix;
    GPtrArray *notes; /* char */
} Locator;

/* Learns the prefix from a section, if that changes a file that is there. */
void locate_learn(Locator *locator, const Section *section);

/* The file need not exist. A path that leaves the tree, or is in .git, is an error. */
bool locate(Locator *locator, const Section *section, const char **old_path, const char **new_path, GError **error);
