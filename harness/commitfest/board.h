/* What is known of the entries, for people and for programs. */
#pragma once

#include "harness/commitfest/entry.h"
#include "harness/report/document/document.h"

typedef struct {
    const StoredEntry *entry;
    Outcome outcome;
    int changed_lines, run_lines; /* of the workload that runs the most of them; 0 if it was not measured */
    const char *workload, *worst; /* the row that is least in the entry's favour, and its figure in words; or NULL */
    double loss;                  /* that row's, as a part; negative for a gain; NAN if there is none */
    const char *gain;             /* of a faster entry, its best row in words, unless that is the worst too; or NULL */
} BoardRow;

/* The BoardRows of these numbers (int), or with none or NULL of all. Regressions come first, the worst leading. */
GPtrArray *board_rows(const Workspace *workspace, const GArray *numbers, GError **error);

/* One sentence that counts the outcomes. */
const char *board_counts(Arena *arena, const GPtrArray *rows);

/* For people, entries that were not measured are only listed by number. `for_programs` gives each entry a row. */
Document *board_summary(Arena *arena, const GPtrArray *rows, bool for_programs);

/* For the caller to free. */
char *board_json(const GPtrArray *rows);

/* Writes the pages of all entries into a folder. */
bool board_write(const Workspace *workspace, const char *folder, GError **error);
