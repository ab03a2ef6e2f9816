/* The nodes of two sides' plans that differ under EXPLAIN (ANALYZE, BUFFERS). */
#pragma once

#include "harness/analysis/costs.h"

/* In the order in which they tell most. Time, buffers and temporary pages are a node's own, without its children's. */
typedef enum {
    NODE_BATCHES,
    NODE_WORKERS,
    NODE_MS,
    NODE_ROWS,
    NODE_LOOPS,
    NODE_TEMP,
    NODE_BUFFERS,
    N_NODE_FIGURES
} NodeFigure;

/* As JSON has them. */
extern const char *const node_figure_names[N_NODE_FIGURES];

typedef struct {
    const char *title; /* such as "Seq Scan on t". Planning and each trigger count as nodes too. */
    bool exists[BOTH_SIDES];
    double figures[N_NODE_FIGURES][BOTH_SIDES];
    bool differs[N_NODE_FIGURES];
    double rounding; /* by how many milliseconds the change of its time may be off */
    double weight;   /* by which they are sorted */
} NodeChange;

/*
 * The NodeChanges between two traces, the weightiest first. `change` is that of the row's time, or of its work. Where
 * it is small, or the traces do not show it, the nodes' times are noise, and are left out.
 */
GPtrArray *plan_nodes_compare(Arena *arena, const char *baseline, const char *variant, double change);
