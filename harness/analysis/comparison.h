/* Variants against each other in one cell. docs/statistics.md gives the method. */
#pragma once

#include "harness/analysis/trial_index.h"
#include "stats/interval.h"

/* The noise of one run that `needed` assumes, when there is only one run a side. */
#define ASSUMED_NOISE 0.02

typedef struct {
    const Cell *cell;
    const Variant *variant, *baseline;
    Metric metric;
    int n;                              /* pairs; or if unpaired, the runs on the side that has fewer */
    int n_variant, n_baseline;          /* differ only if unpaired */
    double variant_mean, baseline_mean; /* geometric, of the trials that give the change */
    double level;
    StatsInterval interval;
    StatsVerdict verdict;
    double loss_bound; /* a worse loss is ruled out, one-sided at 95%; NAN if none is */
    int broken;        /* trials of either that crashed or hung, which forbid a verdict */
    bool early;        /* the cell has not reached its first look, which forbids one too */
    bool overridden;   /* so does a setting in which the two should differ, but which a session did not get */
    bool coarse;       /* the latencies have so few digits that the interval was widened by their rounding */
    bool exact;        /* neither side's value varied */
    bool steady;       /* stalls of the disk are left out of the means and the interval, but not out of the bound */
    double baseline_stalls, variant_stalls; /* if so: the share of each side's time that they took */
    double spread; /* of instructions: how far one side's executions lie apart, as a part of their mean; or 0 */
    int needed;    /* if unclear: the blocks that would probably settle it; 0 if unknown */
} Comparison;

/* One of `family` comparisons that share a 95%. */
Comparison compare_pair(const TrialIndex *index, const Cell *cell, const Variant *variant, const Variant *baseline,
                        Metric metric, int family);

/*
 * The same for a weighted sum of variants' logarithms. The first term is the variant's, and the second the baseline's.
 */
Comparison compare_terms(const TrialIndex *index, const Cell *cell, const Term *terms, int n_terms, Metric metric,
                         int family);

/* Whether the main table has it. The baseline, grid points and an ablation's parts have no row there. */
bool variant_is_compared(const Variant *variant);

typedef enum {
    EFFECT_ALONE,    /* the part alone, against the baseline */
    EFFECT_ADDED,    /* the series, against the series without the part */
    EFFECT_TOGETHER, /* the series, against the product of the parts alone: "same" means that they add up */
} EffectKind;

typedef struct {
    EffectKind kind;
    int part; /* from 1; 0 for EFFECT_TOGETHER */
    Comparison comparison;
} PartEffect;

/* Appends a cell's PartEffects, if the experiment is an ablation. They all share a 95% of their own. */
void compare_parts(Arena *arena, const TrialIndex *index, const Cell *cell, Metric metric, GPtrArray *effects);

/* Whether more blocks are pointless: every verdict is there, as narrow as the plan asks, or can never come. */
bool cell_is_settled(const TrialIndex *index, const Cell *cell, const LookPlan *plan);

/* A guess at the blocks that the cell will have in the end, for estimates of time. */
int cell_likely_blocks(const TrialIndex *index, const Cell *cell);

/* As stats_verdict(). But two builds differ by a few instructions anyway, so a count's whole interval must be beyond
 * the margin. */
StatsVerdict verdict_of(Metric metric, StatsInterval interval, double margin);

/* The loss at the worse end of its interval, which is negative if that is a gain. */
double comparison_worst_end(const Comparison *comparison);

/* A verdict as people read it, in the metric's own words. */
const char *verdict_word(Metric metric, StatsVerdict verdict);

/* The same for programs: stats_verdict_name() for every metric but instructions, which are never "faster". */
const char *verdict_name(Metric metric, StatsVerdict verdict);
