/* What the search for a variant's worst and best case has found. It is stored with the experiment that times it. */
#pragma once

#include "harness/model/experiment.h"

typedef enum {
    CASE_FATAL, /* the variant's server crashed or hung on it */
    CASE_WORST,
    CASE_BEST,
    CASE_BUSIEST, /* the changed code is the largest part of its work */
    CASE_REFUSED, /* it gets an error from the variant alone */
} CaseKind;

/* Of the changed lines, for "same". A loss may sit in any that have not run, but some only ever report an error. */
#define LEAST_COMPARED 0.9

/* As the logarithm of a ratio. A smaller change of the instructions may well not show as time. */
#define SURE_TO_SHOW 0.15

/* For text_index(). */
extern const char *const case_names[];

/* The pairs are the baseline's instructions and the variant's. */
typedef struct {
    CaseKind kind;
    const char *workload; /* that times it; empty if none does */
    const char *source;   /* such as "the test strings.sql:120" */
    const char *sql;      /* for psql */
    const char *series;   /* how the change goes with one number, in words; may be empty */
    const char *error;    /* the start of the variant's message, for CASE_REFUSED; otherwise empty or NULL */
    double total[2];
    double inside[2]; /* of the changed code, with what it calls; 0 if that is not known */
} FoundCase;

typedef struct {
    const char *variant;
    int changed_lines, run_lines; /* of the variant's own that have code */
    int compared_lines;           /* those run by a candidate that the baseline can run too */
    int untimed;                  /* changed functions, and lines that wait, which ran but are in no timed row */
    bool all_counted;             /* it changes nothing else, such as a macro or data */
    int counted;                  /* candidates, under callgrind */
    bool cut_short;               /* the budget ended before the leads did */
    GPtrArray *unrun;             /* char: the changed functions in which no changed line ran */
    GPtrArray *cases;             /* FoundCase */
} SearchFinding;

/* The second count against the first, as "+35.2%", or from twice as many on as "2.4x". */
const char *finding_change(Arena *arena, const double *both);

/* 1 or -1 for a timed case whose instructions grow or shrink so much that it is sure to show; otherwise 0. */
int finding_sure_sign(const FoundCase *found);

/* Adds a DECISION_FOUND. */
void finding_record(Experiment *experiment, const SearchFinding *finding);

/* A SearchFinding for each of its variants that was searched. */
GPtrArray *findings_read(Arena *arena, const Experiment *experiment);
