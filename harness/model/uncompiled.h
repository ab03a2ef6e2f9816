/* Changes of a variant that its build on one host leaves out, so that no figure can show their effect. */
#pragma once

#include "harness/model/experiment.h"

/* From the mildest to the gravest. The store has these numbers. */
typedef enum {
    UNCOMPILED_NONE,
    UNCOMPILED_ASIDE,   /* some lines, which a packaged server on this platform would not have either */
    UNCOMPILED_LIBRARY, /* some lines, which need a library that the build lacks */
    UNCOMPILED_ALL,
} UncompiledExtent;

typedef struct {
    const char *host;
    int variant;
    UncompiledExtent extent;
    int lines, changed_lines; /* those that are left out, and all; both count added and removed lines of code */
    const char *cause;        /* a clause, such as "they need lz4 (liblz4-dev on Debian)" */
} Uncompiled;

/* Adds a copy to the experiment. It replaces one of the same host and variant. */
void uncompiled_record(Experiment *experiment, const Uncompiled *uncompiled);

/* NULL if there is none. */
const Uncompiled *uncompiled_find(const Experiment *experiment, const char *host, int variant);
