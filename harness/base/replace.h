/*
 * Writes a file that the user names, whole or not at all: the new one is renamed over the old, and gets its mode and
 * owner. A symbolic link is followed. What cannot be replaced, such as a device or a pipe, is written directly.
 */
#pragma once

#include <stdio.h>

#include "harness/base/error.h"

typedef struct {
    FILE *stream;
    char *target, *temporary; /* the latter is NULL if the target is written directly */
} Replacement;

/* With `secret` only the owner may read the result. These two set errno if they fail. */
bool replacement_open(Replacement *replacement, const char *path, bool secret);
bool replacement_commit(Replacement *replacement);

/* Without a commit, this leaves the old file as it was. */
void replacement_clear(Replacement *replacement);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Replacement, replacement_clear)
