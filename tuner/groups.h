/* Internal: divides points into small groups. */
#pragma once

#include "stats/random.h"
#include "tuner/trials.h"

/*
 * Appends one pass over the points to a round, in groups of nearly equal size. reference, unless it is TUNER_NO_POINT,
 * is one of the points, and goes into every group.
 */
void tuner_add_groups(TunerRound *round, const TunerPlan *plan, const int *points, int n, int reference,
                      StatsRandom *random);
