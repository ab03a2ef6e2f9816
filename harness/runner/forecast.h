/* How long a worker's builds will still take, by what its host has cached. This is only shown: no decision rests on it.
 */
#pragma once

#include "harness/runner/run.h"

/* It lives as long as the arena. */
struct Forecast *forecast_new(Arena *arena, const Experiment *experiment);

/* Asks a connected worker's host about the variants. Of a grid, it asks about a few points. */
bool forecast_ask(Worker *worker, GError **error);

void forecast_start_build(Worker *worker, const Variant *variant);
void forecast_end_build(Worker *worker, bool built);

/* Under the lock. Whether the time left is not simply running down, so that it must be worked out anew now and then. */
bool forecast_is_moving(const Worker *worker);

/* Under the lock. NAN while the worker does not have its host, or has not asked it. */
double forecast_seconds(const Worker *worker);
