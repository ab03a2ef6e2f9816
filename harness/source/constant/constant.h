/* Finding a matrix's constants in a tree, and giving them other values. Comments are never searched. */
#pragma once

#include "harness/source/source.h"

/*
 * The value that a constant has in a tree: its number in the code, a setting's line in postgresql.conf.sample, or else
 * its "default". The Source owns the text. No match, or several, is ERROR_INPUT; `variant` is for that message.
 */
const char *constant_present(Source *source, const char *tree, const Constant *constant, const char *variant,
                             GError **error);

/* The one C file or header of a tree that defines a constant's macro. The Source owns the text. */
const char *constant_find_file(Source *source, const char *tree, const Constant *constant, GError **error);

/*
 * The tree with these values (Pair) for these constants (Constant). All are found before any is replaced, so two may
 * share a line. Settings, and values that a constant has already, change nothing.
 *
 * A value that starts with a letter is taken as a macro's name, and `definitions`, if not NULL, is then inserted
 * into each file that changes, after the includes.
 */
const char *constant_replace(Source *source, const char *tree, const GPtrArray *constants, const GPtrArray *values,
                             const char *definitions, const char *variant, GError **error);
