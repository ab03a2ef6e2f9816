#include "harness/model/footprint.h"

#include <math.h>

#include "harness/base/units.h"

/* In megabytes, as measured with release 18. */
#define DEFAULT_BUFFERS 128
#define REST_OF_SERVER 40
#define EACH_BACKEND 3
#define HUGE_PAGE 2

/* The rest is for the system and for whatever else the host runs. */
#define USABLE_MEMORY 0.7

/* Without a unit, the setting counts pages of 8 kB. */
static double buffers_mb(const char *setting)
{
    double size;

    if (setting && parse_size(setting, &size))
        return size / (1 << 20);
    return setting && parse_number(setting, &size) ? size / 128 : DEFAULT_BUFFERS;
}

int footprint_servers(const Experiment *experiment, const Cell *cell, const GPtrArray *facts, double data_mb)
{
    g_autoptr(Arena) arena = arena_new();
    double shared = 0, huge = HUGE_PAGE * fmax(facts_number(facts, "huge_pages"), 0);
    bool wants_huge = false;

    EACH (Variant, variant, experiment->variants) {
        const GPtrArray *settings = experiment_settings(arena, experiment, cell, variant);

        shared = fmax(shared, 1.05 * buffers_mb(pairs_get(settings, "shared_buffers")) + REST_OF_SERVER);
        wants_huge |= g_strcmp0(pairs_get(settings, "huge_pages"), "off") != 0;
    }
    double memory = USABLE_MEMORY * (facts_number(facts, "memory_mb") - huge),
           own = data_mb + EACH_BACKEND * cell->clients;

    /* If some servers got huge pages and the later ones did not, that would be the largest difference between them. */
    double servers = wants_huge && huge >= shared ? fmin(huge / shared, memory / own) : memory / (shared + own);

    return (int)CLAMP(servers / (experiment_workload(experiment, cell)->replica ? 2 : 1), 0, G_MAXINT);
}
