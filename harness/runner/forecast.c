#include "harness/runner/forecast.h"

#include <math.h>
#include <string.h>

#include "harness/base/units.h"
#include "harness/plan/build_time.h"
#include "harness/runner/builds.h"

/* How many of a grid's points are asked about. Each stands for those up to the next. */
#define SAMPLED_POINTS 8

/* A build that outlasts its guess is taken to need at least this part of its time so far. */
#define OVERRUN_SHARE 0.25

/* Under the run's lock. */
struct Forecast {
    int threads;           /* of the machine; 0 until it has been asked */
    BuildStatus *expected; /* for each variant */
    const Variant *building;
    double since;
};

struct Forecast *forecast_new(Arena *arena, const Experiment *experiment)
{
    struct Forecast *forecast = ARENA_NEW(arena, struct Forecast, 1);

    forecast->expected = ARENA_NEW(arena, BuildStatus, list_length(experiment->variants));
    return forecast;
}

/* Under the lock. */
static void announce_change(Run *run)
{
    run->forecast_changed = true;
    g_cond_broadcast(&run->changed);
}

bool forecast_ask(Worker *worker, GError **error)
{
    const GPtrArray *variants = worker->run->experiment->variants;
    g_autofree BuildStatus *expected = g_new(BuildStatus, variants->len);
    int stride = (list_length(variants) + SAMPLED_POINTS - 1) / SAMPLED_POINTS, points = 0;

    if (worker->run->survey)
        return true;
    EACH (Variant, variant, variants) {
        bool skipped = variant->point != NO_POINT && points % stride != 0;

        points += variant->point != NO_POINT;
        if (variant->spec->installed)
            expected[variant->index] = BUILD_CACHED;
        else if (skipped)
            expected[variant->index] = expected[variant->index - 1];
        else if (!prepare_ask(worker, variant, &expected[variant->index], error))
            return false;
    }
    WITH_LOCK(worker->run);

    memcpy(worker->forecast->expected, expected, variants->len * sizeof *expected);
    worker->forecast->threads = MAX((int)facts_number(client_facts(worker->client), "threads"), 1);
    announce_change(worker->run);
    return true;
}

void forecast_start_build(Worker *worker, const Variant *variant)
{
    WITH_LOCK(worker->run);

    worker->forecast->building = variant;
    worker->forecast->since = clock_seconds();
}

void forecast_end_build(Worker *worker, bool built)
{
    WITH_LOCK(worker->run);
    struct Forecast *forecast = worker->forecast;
    const Variant *variant = g_steal_pointer(&forecast->building);

    if (!built || forecast->expected[variant->index] == BUILD_CACHED)
        return;
    build_time_note_built(worker->run->experiment, variant, forecast->expected);
    announce_change(worker->run);
}

bool forecast_is_moving(const Worker *worker)
{
    return !worker->ended && (worker->connecting || worker->forecast->building);
}

double forecast_seconds(const Worker *worker)
{
    const Experiment *experiment = worker->run->experiment;
    const struct Forecast *forecast = worker->forecast;

    if (worker->ended || worker->connecting || !forecast->threads)
        return NAN;
    BuildTimes times = build_time_guess(experiment, worker->queue->host->name, forecast->threads);
    double all = build_time_total(experiment, times, forecast->expected);

    if (!forecast->building)
        return all;
    double guess = build_time_of(times, forecast->expected[forecast->building->index]);
    double so_far = clock_seconds() - forecast->since;

    return fmax(all - guess, 0) + fmax(guess - so_far, OVERRUN_SHARE * so_far);
}
