#include "harness/plan/build_time.h"

#include <math.h>
#include <string.h>

#include "harness/plan/budget.h"
#include "harness/plan/planner.h"

/* A cold build that was quick says little about the next, since ccache may have had its objects. */
BuildTimes build_time_guess(const Experiment *experiment, const char *host, int threads)
{
    Spent spent = host ? budget_spent(experiment, host) : (Spent){0};

    return (BuildTimes){.cold = fmax((double)COLD_BUILD_CPU_SECONDS / threads, spent.longest_build_seconds),
                        .warm = budget_quick_build_seconds(spent)};
}

double build_time_of(BuildTimes times, BuildStatus status)
{
    if (status == BUILD_CACHED)
        return 0;
    return status == BUILD_INCREMENTAL ? times.warm : times.cold;
}

double build_time_total(const Experiment *experiment, BuildTimes times, const BuildStatus *expected)
{
    g_autoptr(GHashTable) warmed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) built = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    double seconds = 0;

    EACH (Variant, variant, experiment->variants) {
        BuildStatus status = expected ? expected[variant->index] : BUILD_CLEAN;

        if (variant->spec->installed || status == BUILD_CACHED)
            continue;
        char *options = build_options_format(&variant->spec->build);
        bool is_new = g_hash_table_add(built, g_strconcat(variant->tree, "\n", options, NULL));
        bool is_first = g_hash_table_add(warmed, options);

        if (is_new)
            seconds += build_time_of(times, is_first ? status : BUILD_INCREMENTAL);
    }
    return seconds;
}

void build_time_note_built(const Experiment *experiment, const Variant *built, BuildStatus *expected)
{
    g_autofree char *built_options = build_options_format(&built->spec->build);

    EACH (Variant, variant, experiment->variants) {
        bool same_tree = g_strcmp0(variant->tree, built->tree) == 0;

        if (!same_tree && expected[variant->index] != BUILD_CLEAN)
            continue;
        g_autofree char *options = build_options_format(&variant->spec->build);

        if (strcmp(options, built_options) == 0)
            expected[variant->index] = same_tree ? BUILD_CACHED : BUILD_INCREMENTAL;
    }
}
