/* Was the test sound? Each check lists the places where it was not. */
#pragma once

#include "harness/analysis/analysis.h"

/* Fills analysis->warnings. */
void validity_check(Analysis *analysis);

/* The rest is internal. */
typedef struct {
    const Analysis *analysis;
    const Experiment *experiment;
    GPtrArray *places; /* char */
} Findings;

typedef struct {
    const char *name;
    void (*run)(Findings *findings);
    const char *text; /* the places follow it */
    const char *remedy;
} Check;

/* Each ends with a zeroed entry. */
extern const Check setup_checks[], trial_checks[];

/* A repeated place is ignored. */
void findings_add(Findings *findings, const char *format, ...) G_GNUC_PRINTF(2, 3);
