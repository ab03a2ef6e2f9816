/* Histories as documents: for the terminal, for programs, and as the pages of a dashboard. */
#pragma once

#include "harness/history/bisect.h"
#include "harness/history/history.h"
#include "harness/report/document/document.h"

typedef struct {
    bool details; /* every night */
    bool plots;
    bool links; /* to the other pages of a dashboard */
} PageOptions;

Document *page_history(const History *history, PageOptions options);

/* Of several (History). */
Document *page_overview(Arena *arena, const GPtrArray *histories, PageOptions options);

/* One table for programs: a row for each night of each series, or for a search of each host. */
Document *page_history_rows(const History *history);
Document *page_overview_rows(Arena *arena, const GPtrArray *histories);

/* With `rows`, one table for programs. */
Document *page_bisection(Arena *arena, const Bisection *bisection, bool rows);

/* What became of each Watch in one run of nightly. */
Document *page_outcomes(Arena *arena, const GPtrArray *watches);

/* File names within a dashboard, made of letters, digits and "-_." whatever the name holds. */
const char *page_file(Arena *arena, const char *watch);
const char *page_experiment_file(Arena *arena, const char *id);

/* The rest is internal. Adds the plot of series (Series) that differ only in their clients. */
void page_plot(Document *document, const History *history, const GPtrArray *group);

/* "2026-03-01" */
const char *page_date(Arena *arena, double epoch);
