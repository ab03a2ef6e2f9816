/* Stopping early without inflating the error: results are judged only at planned block counts. */
#pragma once

/* Enough for any maximum that fits an int. */
#define STATS_MAX_LOOKS 64

typedef struct {
    int count;
    int blocks[STATS_MAX_LOOKS]; /* rising */
    int planned;                 /* unless 0, the looks after so many are spares, for a run that is extended */
} StatsLooks;

/* One look, after all blocks. */
StatsLooks stats_looks_fixed(int blocks);

/* 4, 6, 9, 14, 20, 28, 40, then half as many again each time, and last the maximum. */
StatsLooks stats_looks_planned(int max_blocks);

/* Those of the planned looks that come after so many blocks, and then spare ones, each at half as many again. */
StatsLooks stats_looks_extendable(int after, int max_blocks);

/* Such looks with one more before them, unless their first is no later. */
StatsLooks stats_looks_sooner(StatsLooks looks, int blocks);

/*
 * The share of the error budget that a look may spend. The shares add up to 1 at most. Without spares, the last look
 * has half. With them, the planned looks share four fifths by their size, and each spare has half of what is left.
 */
double stats_look_share(const StatsLooks *looks, int look);

/* The level of each interval at a look with this share, so that a whole table of them is right 95 times in 100. */
double stats_share_level(double share, int comparisons);

/* The same, with the share that stats_look_share() gives. */
double stats_look_level(const StatsLooks *looks, int look, int comparisons);
