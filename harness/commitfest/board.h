/* What is known of the entries, for people and for programs. */
#pragma once

#include "harness/commitfest/censor.h"
#include "harness/commitfest/outcome.h"
#include "harness/runner/launch.h"
#include "harness/store/notes.h"

/* The row of an entry's report whose interval reaches furthest to the side of a loss. */
typedef struct {
    const char *workload; /* NULL if the entry has no figures */
    const char *text;     /* that end of the interval, in words */
    double loss;          /* that end, as a part; negative for a gain; INFINITY if the row has no bound */
    double estimate;      /* the row's own estimate, in the same terms */
} WorstRow;

/* Of a slower or faster entry: the row with the largest gain. */
typedef struct {
    const char *workload; /* NULL if none is faster */
    const char *text;     /* its change, in words */
    double estimate;      /* the same, as a WorstRow has it */
} BestRow;

typedef struct {
    StoredEntry entry; /* its texts are fit to publish */
    Outcome outcome;
    int changed_lines,
        run_lines; /* that the search compared, or else of the workload that runs most; 0 if it was not measured */
    const char *finding; /* of a slower or faster entry, its largest such change in words; or NULL */
    WorstRow worst;
    BestRow best;
    const char *gap; /* the first thing that its report lacks, as a clause; or NULL */
} BoardRow;

typedef struct {
    const Workspace *workspace;
    const Matrix *template;
    const Censor *censor;
    const char *base, *base_label; /* the sweep's commit, and its name for people */
    double started_at;             /* an outcome from before then was kept from an earlier sweep */
    double updated_at;
    GHashTable *rows; /* from a number to its BoardRow */
} Board;

/* All stored entries. It lives in the workspace's arena. */
Board *board_load(const Workspace *workspace, const Matrix *template, const Revision *base, double started_at,
                  GError **error);

/* Replaces an entry's row. It copies the entry. */
void board_put(Board *board, const StoredEntry *entry);

/* The BoardRows of these numbers (int), or with none or NULL of all. Regressions come first, the worst leading. */
GPtrArray *board_rows(Arena *arena, const Board *board, const GArray *numbers);

/* Whether its figures are from general workloads that found nothing, and so say little of the entry. */
bool board_row_is_blind(const BoardRow *row);

/* Why the entry fails --fail-on-regression, as a clause; NULL if it passes. */
const char *board_row_objection(const BoardRow *row);

/* One sentence that counts the outcomes. */
const char *board_counts(Arena *arena, const GPtrArray *rows);

/* For people, entries that were not measured are only listed by number. `for_programs` gives each entry a row. */
Document *board_summary(Arena *arena, const Board *board, const GPtrArray *rows, bool for_programs);

/* For the caller to free. */
char *board_json(const Board *board, const GPtrArray *rows);
