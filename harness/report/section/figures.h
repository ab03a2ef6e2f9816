/* A report's plots, for HTML and as files. */
#pragma once

#include "harness/report/plot/plot.h"
#include "harness/report/report.h"

/* Writes each as NAME.svg, and counts them. */
bool figures_write(const Report *report, const char *folder, int *count, GError **error);

/* The rest is internal. */
typedef struct {
    Document *document;
    const Report *report;
    const Analysis *analysis;
    GPtrArray *variants; /* Variant: those that plots tell apart. Each one's place is its style. */
} Figures;

/* For a search the variants are those of its confirmation. */
Figures figures_start(Document *document, const Report *report, const Analysis *analysis);

/* The Trials behind a variant's figures in a cell. For a search they are the fresh ones. */
GPtrArray *figures_trials(const Figures *figures, const Cell *cell, const Variant *variant);

/* Such as "change_icelake_tpcb", or with `clients` "waits_icelake_tpcb_64". */
const char *figures_name(const Figures *figures, const char *kind, const Cell *cell, bool clients);

/* An axis of changes, in percent or as ratios. */
PlotAxis figures_change_axis(const Report *report, const char *title);

/* A plot of changes with their intervals, which lacks only its x axis and its series; and one point of it. */
Plot *figures_change_plot(const Figures *figures, const char *title, Metric metric);
void figures_add_change(const Figures *figures, PlotSeries *series, double x, const Comparison *row);

/* Adds one plot of changes for each table that has several workloads, or executions. False if there is none such. */
bool figures_add_rows(const Figures *figures);

/* "+5.8% (+3.1% .. +8.6%)" */
const char *figures_interval(const Report *report, StatsInterval interval);

/* "higher is better" */
const char *figures_direction(Metric metric);
