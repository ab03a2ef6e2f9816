/* The server's settings as a tree's own source defines them, to refuse before a build what the server would refuse. */
#pragma once

#include "harness/source/source.h"

typedef enum { GUC_OTHER, GUC_BOOL, GUC_INTEGER, GUC_REAL, GUC_ENUM } GucType;

typedef struct {
    const char *name;
    GucType type;
    bool read_only;
    const char *unit;   /* what follows GUC_UNIT_ in its flags, or NULL */
    double min, max;    /* NAN where the source gives no plain number */
    GPtrArray *choices; /* char; NULL if they are unknown */
} Guc;

typedef struct {
    GPtrArray *gucs;   /* Guc */
    GHashTable *named; /* each Guc by its name, in lower case */
    GHashTable *words; /* every quoted word of the files that define them, which includes the old names of some */
} GucTable;

/* The Source owns it. NULL if the tree has no such table. */
const GucTable *guc_table(Source *source, const char *tree);

/*
 * Fails only if the server is sure to refuse the setting. The message has no origin. `block_size` is the size of a
 * page in bytes, or NAN if it is unknown.
 */
bool guc_check(const GucTable *table, const char *name, const char *value, double block_size, GError **error);
