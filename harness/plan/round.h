/* Internal: what a planner is, and the round of blocks that it fills. Each has a file, and a row in planner.c. */
#pragma once
/* Circle of includes: planner.h runs the planners, which return its PlannerStep. */

#include "harness/plan/planner.h"

/* A host's next blocks, while they are being chosen. */
typedef struct {
    Experiment *experiment;
    const Host *host;
    Arena *arena;
    GPtrArray *cells;     /* the host's */
    int *blocks;          /* how many each of the experiment's cells has */
    int *positions;       /* in a search: how often each variant has had each position in each cell */
    int number;           /* from 0 */
    bool has[N_PURPOSES]; /* whether earlier rounds had blocks of that purpose */
} Round;

typedef struct {
    BlockPurpose purpose; /* of the blocks that it adds */
    bool (*applies)(const Experiment *experiment);

    /* After PLANNER_DONE, the next planner that applies is asked. */
    PlannerStep (*extend)(Round *next);

    /* Adds its fewest and its most trials on a host with so many cells. NULL if another planner counts them. */
    void (*count_trials)(const Experiment *experiment, int cells, int *least, int *most);
} Planner;

void round_add_block(Round *next, const Cell *cell, BlockPurpose purpose, int group, const int *variants, int size);

/* Adds the blocks that a row still lacks to say why it changed, as far as so many seconds allow. Returns how many. */
int round_add_explanation(Round *next, const Cell *cell, const Variant *variant, double seconds);

/* Adds a block of all the variants to one cell. */
void round_add_whole_block(Round *next, const Cell *cell, BlockPurpose purpose, int group);

/* Adds a block of these grid points, or TUNER_MASTER for the baseline, to each of the host's cells. */
void round_add_group(Round *next, BlockPurpose purpose, int group, const int *points, int size);

/* Adds a block's order of variants to `positions`. */
void round_count_positions(Round *next, const Block *block);
