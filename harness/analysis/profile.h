/* Where the server's time went. A profile is one trial's samples, so its figures have no interval. */
#pragma once

#include "harness/analysis/trial_index.h"

typedef struct {
    char **frames; /* the outermost first; ends with a NULL */
    double samples;
} Stack;

typedef struct {
    const Cell *cell;
    const Variant *variant;
    const char *folded; /* NULL if there is no profile */
    const char *error;  /* then, why not */
    GPtrArray *stacks;  /* Stack */
    double samples;
    double ms;           /* the CPU time of an execution or a transaction that all samples stand for; or NAN */
    bool without_kernel; /* the host let perf see only the server's own code, and `ms` has only that */
    double instructions; /* of an execution, if the stacks are made from a count; otherwise 0 */
} Profile;

/* `folded` may be NULL. */
Profile *profile_new(Arena *arena, const Experiment *experiment, const Trial *trial, const char *folded);

/* A Profile for each trial that ran under perf. Its `ms` is the mean of the variant's measurements. */
GPtrArray *profiles_read(Arena *arena, const TrialIndex *index);

/* gcc's clones, such as f.part.0, are f. So are a versioned f@GLIBC_2.34, and callgrind's f'2. The caller frees it. */
char *profile_function_name(const char *symbol);

/* NULL if that trial did not run, or gave no samples. */
const Profile *profile_find(const GPtrArray *profiles, const Cell *cell, int variant);

/* Of all samples, the fraction in the function's own code. */
typedef struct {
    const char *function;
    double baseline, variant;
    double change; /* in the unit by which profile_changes() sorts */
    bool clear;    /* the change is beyond the error of sampling, which says nothing of another trial */
} FunctionShare;

/* FunctionShares, the largest change first: in milliseconds if both profiles have them, and otherwise in shares. */
GPtrArray *profile_changes(Arena *arena, const Profile *baseline, const Profile *variant);

/* For "F in G": of the samples below G, the fraction that is also below F. NAN if G was never seen. */
double profile_share(const Profile *profile, const char *share);
