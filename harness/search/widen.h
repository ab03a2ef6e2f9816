/*
 * Runs many candidates near the index's on coverage builds of both sides. That is some tens of times as quick as
 * counting instructions. It shows which changed lines run, added ones too, and which candidates are worth counting.
 */
#pragma once

#include "harness/search/index.h"

typedef struct {
    const Candidate *candidate;
    double lines; /* that it runs, on the side that runs more */
} Prospect;

typedef struct {
    GPtrArray *prospects;          /* Prospect, the likeliest first */
    const Candidate *fatal;        /* one that crashes or hangs the patched server alone; or NULL */
    GPtrArray *refused;            /* Candidate: a few that get an error from that server alone */
    const GPtrArray *lines;        /* ChangedLine, of the patched side */
    const GPtrArray *hits;         /* for each of those, the Hits that both sides can run */
    int run_lines, compared_lines; /* the last are run by a candidate that the base can run too */
    bool all_counted;              /* as in a ChangeReach */
    GPtrArray *unrun;              /* char: the functions that have changed lines, none of which ran */
} Widened;

/* Notes the candidates of a batch that fail on the patched side alone. */
void widen_note_failures(Batch *batch, Widened *widened);

bool widen(const SearchSubject *subject, const Indexed *indexed, Widened *widened, GError **error);
