/* Internal: one host's evidence, and the parts of its result. */
#pragma once

#include "tuner/fit.h"
#include "tuner/rank.h"
#include "tuner/result.h"

typedef struct {
    const TunerSearch *search;
    TunerRanking ranking;
    TunerSamples fresh; /* none until confirmation has ended: a look on the way would spoil its 95% */
    TunerFit fit;       /* of the search's samples and the fresh ones */
    TunerHostResult *result;
} TunerHost;

/* fresh.c: point's score less base's, from confirmation alone. Exactly 0 if they are the same point. */
StatsEstimate tuner_fresh_difference(const TunerHost *host, int point, int base, int cell);

/* fresh.c: cell may be TUNER_ALL_CELLS. */
TunerGuard tuner_fresh_guard(const TunerHost *host, int point, int cell);

/* Each of these fills in its part of a result, from that result's memory. They are called in this order. */
void tuner_judge_winner(TunerArena **memory, const TunerHost *host);  /* fresh.c */
void tuner_judge_points(TunerArena **memory, const TunerHost *host);  /* standing.c */
void tuner_judge_effects(TunerArena **memory, const TunerHost *host); /* effect.c */
void tuner_judge_hosts(TunerResult *result, const TunerHost *hosts);  /* portable.c */
