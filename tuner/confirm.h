/* Internal: the candidates for confirmation. */
#pragma once

#include "tuner/rank.h"

/* Sets marked[point] for the default, each host's winner and the portable candidate. */
void tuner_mark_candidates(const TunerGrid *grid, const TunerRanking *rankings, int n_hosts, bool *marked);
