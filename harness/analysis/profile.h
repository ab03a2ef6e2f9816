/* Where the server's time went. A profile is one trial's samples, so its figures have no interval. */
#pragma once

#include "harness/model/experiment.h"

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
} Profile;

/* A Profile for each trial that ran under perf. */
GPtrArray *profiles_read(Arena *arena, const Experiment *experiment);

/* NULL if that trial did not run, or gave no samples. */
const Profile *profile_find(const GPtrArray *profiles, const Cell *cell, int variant);

/* Of all samples, the fraction in the function's own code. */
typedef struct {
    const char *function;
    double baseline, variant;
    bool clear; /* the change is beyond the error of sampling, which says nothing of another trial */
} FunctionShare;

/* FunctionShares, the largest change first. */
GPtrArray *profile_changes(Arena *arena, const Profile *baseline, const Profile *variant);

/* For "F in G": of the samples below G, the fraction that is also below F. NAN if G was never seen. */
double profile_share(const Profile *profile, const char *share);
