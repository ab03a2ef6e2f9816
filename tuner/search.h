/*
 * Decides what to measure next. Nothing is kept between calls: the same trials always give the same answer, in
 * whatever order they are listed, so an experiment resumes from its stored trials.
 *
 * For each host, call tuner_next_round() and run the round, until it is empty. Once all hosts are that far, run
 * tuner_confirm_blocks() blocks of tuner_confirm_points() on each. Then see tuner/result.h.
 *
 * The package only borrows its arguments. Like GLib, it aborts when memory runs out.
 */
#pragma once

#include "tuner/trials.h"

/* The round numbered search->rounds, which fits what is left of the budget. The caller clears it. */
TunerRound tuner_next_round(const TunerSearch *search);

void tuner_round_clear(TunerRound *round);

/*
 * The points to confirm, rising: the default, each host's winner and the portable candidate. points needs room for
 * n_hosts + 2. Returns how many. Each host skips those that it has dropped, and the caller adds TUNER_MASTER.
 */
int tuner_confirm_points(const TunerSearch *hosts, int n_hosts, int *points);

/* The plan's number, or fewer if the budget shrank after it was spent. Ask once, before confirmation starts. */
int tuner_confirm_blocks(const TunerSearch *search);
