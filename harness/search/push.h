/*
 * Varies the likeliest candidates, round by round, toward the largest loss and the largest gain in instructions. It
 * only chooses: the caller counts. All lives in the arena.
 */
#pragma once

#include "harness/search/subject.h"

/* As the logarithm of a ratio. A smaller change of a statement would not show in its time. */
#define WORTH_TIMING 0.015

typedef enum { TOWARD_LOSS = 1, TOWARD_GAIN = -1 } Direction;

/* The caller sets `counted` and the figures, in instructions. */
typedef struct {
    const Candidate *candidate;
    double expected; /* on the side that has more */
    bool counted;    /* on both sides */
    double total[N_SIDES];
    double inside[N_SIDES]; /* the changed code, with what it calls; 0 if that is not known */
    bool apart;             /* it was counted by itself, and then did other work than among the rest */

    bool parallel;    /* its count depends on how many workers have started in time */
    bool doubted;     /* it has been offered for a second count */
    GPtrArray *moves; /* the counts that are one step from it; NULL until those are chosen */
} Count;

typedef struct Push Push;

Push *push_new(Arena *arena);

/* Offers a candidate for the first round. Those that are offered first have the best chance. */
void push_offer(Push *push, const Candidate *candidate, double expected);

/* The Counts to make next, in about so many seconds, the most needed first. Empty when there is nothing left to try. */
GPtrArray *push_round(Push *push, double seconds);

/* For each shape the Count that goes furthest in this direction, if any does, and the best of them first. */
GPtrArray *push_leads(const Push *push, Direction direction);

/* The Count whose changed code goes furthest in this direction, or NULL if none goes far enough to tell of. */
Count *push_inside_lead(const Push *push, Direction direction);

/* The Count of whose work the changed code is the largest part, or NULL. */
Count *push_busiest(const Push *push);

/* Of the Counts that have data, the one with most instructions in the changed code, or NULL. */
Count *push_largest(const Push *push);

/* The Counts that differ from this one only in one number, in its order. It is the number that matters most. */
GPtrArray *push_series(const Push *push, const Count *count, int *variable);

/* How many were counted on both sides. */
int push_counted(const Push *push);

/* Whether most of its change is outside the changed code. That may be another plan, or chance. */
bool count_is_indirect(const Count *count);

/* As the logarithm of a ratio, and positive in this direction: of a round trip, and of the changed code alone. */
double count_change(const Count *count, Direction direction);
double count_inside_change(const Count *count, Direction direction);
