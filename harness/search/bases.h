/* Which base's index a search uses. */
#pragma once

#include "harness/search/subject.h"

/* The base whose index is to be used, and what the patch changes as lines of that base. */
typedef struct {
    const char *commit; /* NULL for the subject's own base */
    const char *tree;
    const ChangedCode *code;
} IndexedBase;

/* An earlier base serves if it is near, and has every function that the patch changes. */
IndexedBase bases_choose(const SearchSubject *subject);
