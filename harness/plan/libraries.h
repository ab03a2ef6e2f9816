/*
 * The optional libraries of packaged PostgreSQL. A build gets each that its host has and its source knows, unless its
 * own options name it. runner/libraries.sh finds out what a host has.
 */
#pragma once

#include "harness/source/source.h"

typedef struct {
    const char *name;
    const char *configure, *meson; /* the option that turns it on */
    const char *macro;             /* that a build with it defines, or NULL */
    const char *files;             /* a pattern for those that only such a build compiles, or NULL */
    const char *package;           /* Debian's */
    bool costly;                   /* so it is on only if a patch's lines need it */
} Library;

/* It ends with a zeroed entry. */
extern const Library libraries[];

/* A bit for each entry of `libraries`. */
typedef guint32 LibrarySet;

LibrarySet library_bit(const Library *library);
LibrarySet libraries_costly(void);

/* Those for which this tree's configure or Meson has an option. */
LibrarySet libraries_known(Source *source, const char *tree, const BuildOptions *build);

/* Those that the user's own options turn on or off. */
LibrarySet libraries_named(const BuildOptions *build);

/* Their names (char). */
GPtrArray *libraries_names(Arena *arena, LibrarySet set);

/* The options (char) that turn them on. */
GPtrArray *libraries_options(Arena *arena, LibrarySet set, const BuildOptions *build);
