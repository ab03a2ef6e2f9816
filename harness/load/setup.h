/*
 * What a set-up leaves in psql's session. Its settings go on to the sessions of every trial, and whatever would make
 * the work other than the matrix says is refused.
 */
#pragma once

#include "harness/base/error.h"
#include "harness/model/matrix.h"

/* The set-up's text as psql is to run it, line for line. Each LOAD also has its library loaded in later sessions. */
const char *setup_to_run(Arena *arena, const char *setup);

/* The script that psql is to run after the set-up, to which it was given these variables (Pair). */
const char *setup_closing_script(Arena *arena, const Workload *workload, const GPtrArray *variables);

/* Checks what that script has written. */
bool setup_check(const Matrix *matrix, const Workload *workload, const char *written, GError **error);

/* "FILE:LINE" for a line of the user's SQL. With line 0, the file alone. */
const char *input_place(Arena *arena, const InputFile *file, int line);

/* Whether data that is made under another value of this setting may differ. `setup` is the set-up's text, or NULL. */
bool setting_shapes_data(const char *name, const char *setup);
