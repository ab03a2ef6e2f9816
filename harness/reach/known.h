/* The bases whose lines have been counted. A near one serves in place of a new one, and saves many minutes. */
#pragma once

#include "harness/model/experiment.h"
#include "harness/source/changed.h"

/* The Revisions of those that are near this base, the newest first. None if it has been counted itself. */
GPtrArray *known_near(Arena *arena, const Matrix *matrix, Source *source, const Variant *base);

/* The commit of a near one in which all files of this code of the base's are the same, or NULL. */
const char *known_with_files(Arena *arena, const Matrix *matrix, Source *source, const Variant *base,
                             const ChangedCode *code);

bool known_add(Arena *arena, const Matrix *matrix, const Variant *base, GError **error);

/* Whether both trees have the file, with the same text. */
bool known_file_is_same(Source *source, const char *tree, const char *other, const char *path);
