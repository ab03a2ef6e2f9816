#include "harness/analysis/waits.h"

#include <math.h>
#include <string.h>

#include "stats/distribution.h"

/* Of the clients. */
#define RARE 0.005
#define WORTH_NAMING 0.01

/* Release 17 changed the case of some names, such as IO/WALWrite. */
static gboolean same_event(const void *a, const void *b)
{
    return g_ascii_strcasecmp(a, b) == 0;
}

/* The name that an event of release 19 had before it, when buffer locks were LWLocks. Any other name is returned. */
static const char *earlier_name(const char *name)
{
    static const char *const names[][2] = {
        {WAIT_PREFIX "Buffer/BufferShared", WAIT_PREFIX "LWLock/BufferContent"},
        {WAIT_PREFIX "Buffer/BufferShareExclusive", WAIT_PREFIX "LWLock/BufferContent"},
        {WAIT_PREFIX "Buffer/BufferExclusive", WAIT_PREFIX "LWLock/BufferContent"},
        {WAIT_PREFIX "Buffer/BufferCleanup", WAIT_PREFIX "BufferPin/BufferPin"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (same_event(name, names[i][0]))
            return names[i][1];
    }
    return name;
}

/* An event that a sampled trial lacks was never seen in it. */
static double sessions(const Trial *trial, const void *name)
{
    double sum = 0;

    for (guint i = 0; trial->probes && i < trial->probes->len; i++) {
        const Probe *probe = &g_array_index(trial->probes, Probe, i);

        if (same_event(probe->name, name) || same_event(earlier_name(probe->name), name))
            sum += probe->value;
    }
    return sum > 0 || trial_probe(trial, "samples") > 0 ? sum : NAN;
}

static void collect_events(const GPtrArray *trials, GPtrArray *names)
{
    EACH (Trial, trial, trials) {
        for (guint i = 0; trial->probes && i < trial->probes->len; i++) {
            const char *name = g_array_index(trial->probes, Probe, i).name;

            if (g_str_has_prefix(name, WAIT_PREFIX) && !g_ptr_array_find_with_equal_func(names, name, same_event, NULL))
                g_ptr_array_add(names, (void *)name);
        }
    }
}

static int by_growth(const void *a, const void *b)
{
    const WaitChange *first = *(WaitChange *const *)a, *second = *(WaitChange *const *)b;

    if (first->change.change != second->change.change)
        return first->change.change > second->change.change ? -1 : 1;
    return strcmp(first->event, second->event);
}

void waits_compare(Arena *arena, const TrialIndex *index, const Comparison *comparison, GPtrArray *changes)
{
    const Cell *cell = comparison->cell;
    const Term terms[] = {{comparison->variant, 1}, {comparison->baseline, -1}};
    GPtrArray *names = arena_list(arena), *found = arena_list(arena);
    g_autoptr(GArray) estimates = g_array_new(FALSE, FALSE, sizeof(StatsEstimate));

    double samples[2];

    g_array_unref(trial_index_contrast(index, cell, terms, 2, sessions, "samples", samples));
    collect_events(trial_index_get(index, cell, comparison->baseline), names);
    collect_events(trial_index_get(index, cell, comparison->variant), names);
    EACH (const char, name, names) {
        /* Across releases, the new events count as the old one. */
        if (earlier_name(name) != name && g_ptr_array_find_with_equal_func(names, earlier_name(name), same_event, NULL))
            continue;
        double means[2];
        g_autoptr(GArray) differences = trial_index_contrast(index, cell, terms, 2, sessions, name, means);
        StatsEstimate estimate = stats_mean((const double *)(void *)differences->data, differences->len);

        if (!(fmax(means[0], means[1]) >= RARE * cell->clients))
            continue;
        WaitChange *change = ARENA_NEW(arena, WaitChange, 1);

        *change =
            (WaitChange){cell, comparison->variant, name + strlen(WAIT_PREFIX), means[1], .variant_mean = means[0]};
        /* Few samples give coarse figures, which can agree exactly by chance. One sample more or less is the least
         * doubt. */
        estimate.error = fmax(estimate.error, 1 / samples[0] / sqrt(differences->len));
        g_ptr_array_add(found, change);
        g_array_append_val(estimates, estimate);
    }
    /* The events share their comparison's part of the 95%. */
    for (guint i = 0; i < found->len; i++) {
        WaitChange *change = found->pdata[i];
        StatsEstimate estimate = g_array_index(estimates, StatsEstimate, i);
        double tail = (1 - comparison->level) / found->len / 2;
        double width = estimate.df > 0 ? stats_t_quantile(1 - tail, estimate.df) * estimate.error : NAN;

        change->change = (StatsInterval){estimate.mean, estimate.mean - width, estimate.mean + width};
        change->clear = !comparison->early && !comparison->broken && fabs(estimate.mean) > width &&
                        fabs(estimate.mean) >= WORTH_NAMING * cell->clients;
    }
    g_ptr_array_sort(found, by_growth);
    g_ptr_array_extend(changes, found, NULL, NULL);
}
