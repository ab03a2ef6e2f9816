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
    TunerFit balanced;  /* of the rounds that measured every point */
    TunerSamples later; /* all that those rounds leave out, the fresh ones included */
    TunerHostResult *result;
} TunerHost;

typedef struct {
    StatsEstimate difference;
    bool favours_base; /* it rests on trials that may have made base the winner */
} TunerComparison;

/* compare.c: fills in the fits and the later samples, from the ranking and the fresh ones. */
void tuner_fit_host(TunerArena **arena, TunerHost *host);

/* compare.c: point's score less base's, from the search and confirmation. */
TunerComparison tuner_compare(const TunerHost *host, int point, int base);

/* fresh.c: point's score less base's, from confirmation alone. Exactly 0 if they are the same point. */
StatsEstimate tuner_fresh_difference(const TunerHost *host, int point, int base, int cell);

/* fresh.c: cell may be TUNER_ALL_CELLS. */
TunerGuard tuner_fresh_guard(const TunerHost *host, int point, int cell);

/* Each of these fills in its part of a result, from that result's memory. They are called in this order. */
void tuner_judge_winner(TunerArena **memory, const TunerHost *host);  /* fresh.c */
void tuner_judge_points(TunerArena **memory, const TunerHost *host);  /* standing.c */
void tuner_judge_effects(TunerArena **memory, const TunerHost *host); /* effect.c */
void tuner_judge_hosts(TunerResult *result, const TunerHost *hosts);  /* portable.c */
