/* The functions that a variant changes. They are stored with the experiment, so that a report needs no source. */
#pragma once

#include "harness/model/experiment.h"

typedef struct {
    const char *path, *name;
    bool changed;       /* if not, it leads to one that is, and the compiler may have inlined that into it */
    GPtrArray *callers; /* char: those in its own file */
} PatchedFunction;

/* Whether only client programs have this function. The server may well have another of its name, such as main. */
bool patched_function_is_clients(const char *path, const char *name);

/* The detail of a DECISION_FUNCTIONS, for a list of PatchedFunctions. */
const char *patched_functions_write(Arena *arena, const Variant *variant, const GPtrArray *functions);

/* NULL if none were stored for the variant. A search's points have those of none. */
GPtrArray *patched_functions_read(Arena *arena, const Experiment *experiment, const Variant *variant);
