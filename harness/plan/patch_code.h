/* The code that a patch changes: which libraries it needs, and whether a build has compiled it. */
#pragma once

#include "harness/model/uncompiled.h"
#include "harness/plan/libraries.h"
#include "harness/source/conditions.h"

typedef struct PatchCode PatchCode;

/* The index of a whole tree. This takes about a second for PostgreSQL. */
CIndex *patch_code_index(Arena *arena, Source *source, const char *tree, GError **error);

/* Reads what differs between two trees, and adds those files to the index. It lives in the arena. */
PatchCode *patch_code_read(Arena *arena, Source *source, CIndex *index, const char *from, const char *to,
                           GError **error);

/* The libraries without which some of it is not compiled. */
LibrarySet patch_code_needs(const PatchCode *code);

/*
 * What a build of the later tree leaves out. `macros` and `objects` are its BuildResult's, and `same_files` says that
 * it installs the same bytes as the earlier tree's. The caller fills in the host and the variant. Any thread may call
 * this.
 */
Uncompiled patch_code_judge(Arena *arena, const PatchCode *code, const char *macros, const char *objects,
                            bool same_files);
