/*
 * What the trials show: for each host, for each class of hosts, and for all hosts at once.
 *
 * A "change" or "gain" is a change in the measured value, as everywhere in stats/: with latencies, a good one is
 * negative. A "loss" is positive when it is bad, whatever is measured. Both are fractions; what is unknown is NAN.
 */
#pragma once

#include <stdbool.h>

#include "stats/interval.h"
#include "tuner/search.h"

typedef enum {
    TUNER_IMPROVED,        /* fresh trials show that the winner beats the default: it is recommended */
    TUNER_DEFAULT_WON,     /* keep the default: the search found nothing better */
    TUNER_NO_GAIN_SHOWN,   /* keep the default: the gain's interval reaches zero, or the wrong side of it */
    TUNER_BREAKS_GUARD,    /* keep the default: the winner is shown to slow a cell by more than the margin */
    TUNER_WINNER_DROPPED,  /* keep the default: the winner crashed in confirmation */
    TUNER_UNFINISHED,      /* no recommendation: confirmation has not ended */
    TUNER_TOO_FEW_TRIALS,  /* no recommendation: the winner or the default has under two fresh trials */
    TUNER_DEFAULT_DROPPED, /* no recommendation: there is nothing to compare with, except master */
} TunerOutcome;

/* "No cell is slower than with the default by more than the margin." */
typedef enum { TUNER_GUARD_NOT_SHOWN, TUNER_GUARD_HELD, TUNER_GUARD_BROKEN } TunerGuard;

/* A point against the winner. The first class is the best set, and holds the winner unless confirmation failed it. */
typedef enum { TUNER_WITHIN_MARGIN, TUNER_WORSE, TUNER_NOT_MEASURED_ENOUGH, TUNER_DROPPED } TunerStanding;

typedef enum { TUNER_WORTH_UNCLEAR, TUNER_WORTH_YES, TUNER_WORTH_NO } TunerWorth;

typedef struct {
    TunerStanding standing;
    double change;   /* from the default: the search's smoothed estimate. For tables; never quote it as a gain. */
    bool slows_cell; /* the search estimates that it breaks the guard, which keeps it out of the best set */
    int trials;      /* with a value, over all cells, confirmation included */
} TunerPointResult;

/* One constant's own effect, averaged over the other constants' values. All constants share one 95%. */
typedef struct {
    int base_value;         /* the default's, or the first that was measured if that one was not */
    StatsInterval *changes; /* for each value, from base_value */
    bool matters;           /* two values are shown to differ, by an estimate beyond the margin */
    /* The widest run of values all shown to be within the margin of each other. Equal if there is no such run. */
    int flat_first, flat_last;
} TunerEffect;

/* The winner's gains, from confirmation trials alone. */
typedef struct {
    StatsInterval over_default, over_master;
    TunerGuard guard;
} TunerGain;

typedef struct {
    TunerOutcome outcome;
    int winner;      /* of the search; TUNER_NO_POINT if nothing was measured */
    int recommended; /* the winner, the default or TUNER_NO_POINT, as the outcome says */
    bool keep_default;
    TunerGain gain;                    /* over all cells */
    TunerGain *cells;                  /* for each cell */
    StatsInterval default_over_master; /* what the patch gains if the default is kept */
    double level;                      /* of gain.over_default. All hosts' fresh intervals share one 95%. */
    int blocks;                        /* of confirmation, with both the winner and the default */
    int search_trials, confirm_trials; /* failed ones included */
    TunerPointResult *points;          /* for each point */
    TunerEffect effects[TUNER_MAX_AXES];
} TunerHostResult;

/* The one point for several hosts whose worst loss against a host's own recommended point is least. */
typedef struct {
    int point;          /* TUNER_NO_POINT if one of the hosts has no recommendation */
    StatsInterval loss; /* the worst over the hosts; never below zero */
    int worst_host;     /* an index into the hosts */
    bool fresh;         /* every host's loss is from confirmation trials; if not, the point is unconfirmed somewhere */
    TunerGuard guard;   /* held if it is on every host; never broken */
} TunerChoice;

typedef struct {
    int class_id;
    int n_hosts;
    TunerChoice choice;
} TunerClassResult;

/* Owns everything that it points to. */
typedef struct {
    TunerGrid grid;
    int n_hosts, n_classes;
    TunerHostResult *hosts;    /* in the order given */
    TunerClassResult *classes; /* in order of first appearance */
    TunerChoice portable;
    /*
     * Yes if some class's point is shown to beat the portable one by more than the margin; no if none can.
     * Unclear with only one class.
     */
    TunerWorth per_class;
    struct TunerArena *memory;
} TunerResult;

/* Needs at least one host, and the same grid, direction and margin on all. Works at any stage of an experiment. */
TunerResult *tuner_conclude(const TunerSearch *hosts, int n_hosts);

/* Accepts NULL. */
void tuner_result_free(TunerResult *result);

/* An entry of the table for two constants: the points with these two values against those with the default's two. */
double tuner_pair_change(const TunerResult *result, int host, int axis_a, int value_a, int axis_b, int value_b);
