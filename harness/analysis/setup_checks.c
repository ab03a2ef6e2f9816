/* Checks of what was built, and of how it was set up. */
#include "harness/analysis/validity.h"

#include <math.h>
#include <string.h>

/* What code layout alone can do. */
#define LAYOUT_NOISE 0.03

static const char *name_of(const Findings *findings, const Build *build)
{
    const Variant *variant = list_at(findings->experiment->variants, build->variant);

    return variant->spec->name;
}

/* A line of pg_config's output, for the caller to free. NULL if there is none. */
static char *config_line(const Build *build, const char *name)
{
    g_autofree char *start = g_strdup_printf("\n%s = ", name);
    const char *line = build && build->pg_config ? strstr(build->pg_config, start) : NULL;

    return line ? g_strndup(line + strlen(start), strcspn(line + strlen(start), "\n")) : NULL;
}

static void check_asserts(Findings *findings)
{
    EACH (Build, build, findings->experiment->builds) {
        const Variant *variant = list_at(findings->experiment->variants, build->variant);
        g_autofree char *options = build_options_format(&variant->spec->build);

        if (g_regex_match_simple("--enable-cassert(?!=no)|-Dcassert=true|-DUSE_ASSERT_CHECKING", options, 0, 0))
            findings_add(findings, "%s", name_of(findings, build));
    }
}

/* The last -O wins. Meson keeps its own level out of pg_config. */
static bool is_optimised(const Build *build, const BuildOptions *options)
{
    g_autofree char *flags = config_line(build, "CFLAGS"), *asked = build_options_format(options);
    g_autofree char *padded = g_strconcat(" ", flags, NULL);
    const char *level = g_strrstr(padded, " -O");

    if (level)
        return level[3] != '0' && level[3] != 'g';
    if (strcmp(options->system, "meson") == 0)
        return !g_regex_match_simple("optimization=[0g]|buildtype=(debug|plain)\\b", asked, 0, 0);
    return !flags;
}

static void check_optimisation(Findings *findings)
{
    EACH (Build, build, findings->experiment->builds) {
        const Variant *variant = list_at(findings->experiment->variants, build->variant);

        if (!is_optimised(build, &variant->spec->build))
            findings_add(findings, "%s", name_of(findings, build));
    }
}

/* The builds of a comparison's two sides. False if one is missing. */
static bool builds_of(const Findings *findings, const Comparison *comparison, const Build **base, const Build **other)
{
    *base = experiment_build(findings->experiment, comparison->cell->host, comparison->baseline->index);
    *other = experiment_build(findings->experiment, comparison->cell->host, comparison->variant->index);
    return *base && *other && (*base)->binary_sha256 && (*other)->binary_sha256;
}

static void check_same_binary(Findings *findings)
{
    EACH (Comparison, comparison, findings->analysis->comparisons) {
        const Build *base, *other;

        if (builds_of(findings, comparison, &base, &other) &&
            strcmp(comparison->variant->tree, comparison->baseline->tree) != 0 &&
            strcmp(base->binary_sha256, other->binary_sha256) == 0)
            findings_add(findings, "%s and %s%s", comparison->baseline->name, comparison->variant->name,
                         g_strcmp0(base->install_sha256, other->install_sha256) ? " (other installed files differ)"
                                                                                : "");
    }
}

static void check_layout(Findings *findings)
{
    EACH (Comparison, comparison, findings->experiment->matrix->layouts ? NULL : findings->analysis->comparisons) {
        const Build *base, *other;

        if ((comparison->verdict == STATS_FASTER || comparison->verdict == STATS_SLOWER) &&
            fabs(comparison->interval.change) < LAYOUT_NOISE && builds_of(findings, comparison, &base, &other) &&
            strcmp(base->binary_sha256, other->binary_sha256) != 0)
            findings_add(findings, "%s in %s", comparison->variant->name,
                         analysis_place(findings->analysis, comparison->cell, true));
    }
}

static void check_own_data(Findings *findings)
{
    const Experiment *experiment = findings->experiment;

    EACH (Comparison, comparison, findings->analysis->comparisons) {
        if (comparison->variant->spec && strcmp(experiment->matrix->data, "auto") == 0 &&
            strcmp(comparison->variant->data_format, comparison->baseline->data_format) != 0)
            findings_add(findings, "%s", comparison->variant->name);
    }
}

static void check_scale(Findings *findings)
{
    EACH (Cell, cell, findings->analysis->cells) {
        const Workload *workload = named_find(findings->experiment->matrix->workloads, cell->workload);

        if (workload && workload_uses(workload, "tpcb-like") && cell->clients > cell->scale)
            findings_add(findings, "%s at scale %d", analysis_place(findings->analysis, cell, true), cell->scale);
    }
}

static void check_rate(Findings *findings)
{
    EACH (Workload, workload, findings->experiment->matrix->workloads) {
        if (workload->rate > 0 && findings->analysis->metric == METRIC_TPS)
            findings_add(findings, "%s", workload->name);
    }
}

static void check_unpaired(Findings *findings)
{
    if (findings->experiment->unpaired)
        findings_add(findings, "drift of the machine may hide in each change, and no interval covers it");
}

static GPtrArray *settings_seen(const Findings *findings, const Cell *cell, const Variant *variant)
{
    Arena *arena = findings->analysis->arena;
    GPtrArray *settings = arena_list(arena);

    EACH (Trial, trial, findings->experiment->trials) {
        if (!trial->settings || trial->variant != variant->index ||
            experiment_cell_of(findings->experiment, trial) != cell)
            continue;
        for (char *line = arena_copy(arena, trial->settings), *end; (end = strchr(line, '\n')); line = end + 1) {
            char *equals = memchr(line, '=', (size_t)(end - line));

            *end = '\0';
            if (equals) {
                *equals = '\0';
                pairs_set(arena, settings, line, equals + 1);
            }
        }
    }
    return settings;
}

static void compare_settings(Findings *findings, const Comparison *comparison)
{
    Arena *arena = findings->analysis->arena;
    const GPtrArray *base = settings_seen(findings, comparison->cell, comparison->baseline);
    const GPtrArray *other = settings_seen(findings, comparison->cell, comparison->variant);
    const GPtrArray *asked[] = {
        experiment_settings(arena, findings->experiment, comparison->cell, comparison->baseline),
        experiment_settings(arena, findings->experiment, comparison->cell, comparison->variant)};

    EACH (Pair, setting, other) {
        const char *value = pairs_get(base, setting->name);

        if (value && strcmp(value, setting->value) != 0 &&
            g_strcmp0(pairs_get(asked[0], setting->name), pairs_get(asked[1], setting->name)) == 0)
            findings_add(findings, "%s is %s in %s and %s in %s", setting->name, value, comparison->baseline->name,
                         setting->value, comparison->variant->name);
    }
}

/* The client count changes no setting, so one cell of each table is enough. */
static void check_settings(Findings *findings)
{
    const Comparison *previous = NULL;

    EACH (Comparison, comparison, findings->analysis->comparisons) {
        if (!comparison->variant->spec || !comparison->n ||
            (previous && previous->variant == comparison->variant &&
             cells_share_table(previous->cell, comparison->cell)))
            continue;
        compare_settings(findings, comparison);
        previous = comparison;
    }
}

static void check_profiles(Findings *findings)
{
    EACH (Profile, profile, findings->analysis->profiles) {
        if (!profile->folded)
            findings_add(findings, "on %s, %s", profile->cell->host,
                         profile->error && *profile->error ? profile->error : "perf recorded nothing");
    }
}

const Check setup_checks[] = {
    {"assert-build", check_asserts, "Assertions make a server far slower, and hide real changes. They are on in:",
     "Remove --enable-cassert. For correctness, say check: true."},
    {"unoptimised", check_optimisation, "Built without optimisation:", "CFLAGS replace -O2, so name it in cflags."},
    {"same-binary", check_same_binary, "The sources differ, but the postgres binary is the same in:",
     "Check that the changed code is compiled on this host, with these options."},
    {"layout", check_layout, "Two different binaries can differ by up to 3% through code layout alone:",
     "Repeat with --layouts before you rely on it."},
    {"own-data", check_own_data, "The code that writes data differs from the baseline's, so data was made apart for:",
     "If the format is the same, say data: shared."},
    {"clients-over-scale", check_scale,
     "TPC-B with more clients than the scale measures waits for row locks:", "Raise the scale to the most clients."},
    {"rate-limit", check_rate, "A rate limit, and not the server, sets the tps of:", "Use metric: latency."},
    {"unpaired", check_unpaired,
     "These runs are not paired in blocks:", "Alternate the variants, and add a column \"block\"."},
    {"settings-differ", check_settings,
     "Settings differ that the matrix does not vary:", "If that is not what you compare, set them in the matrix."},
    {"no-profile", check_profiles,
     "There is no profile:", "Set kernel.perf_event_paranoid to 2 or less, and use longer trials."},
    {0},
};
