/* Checks of what was built, and of how it was set up. */
#include "harness/analysis/validity.h"

#include <math.h>
#include <string.h>

#include "harness/analysis/build_kind.h"
#include "harness/analysis/settings.h"
#include "harness/model/method.h"

/* What code layout alone can do. */
#define LAYOUT_NOISE 0.03

static const char *name_of(const Findings *findings, const Build *build)
{
    const Variant *variant = list_at(findings->experiment->variants, build->variant);

    return variant->spec->name;
}

static void check_asserts(Findings *findings)
{
    EACH (Build, build, findings->experiment->builds) {
        const Variant *variant = list_at(findings->experiment->variants, build->variant);

        if (build_has_assertions(&variant->spec->build, build))
            findings_add(findings, "%s", name_of(findings, build));
    }
}

static void check_optimisation(Findings *findings)
{
    EACH (Build, build, findings->experiment->builds) {
        const Variant *variant = list_at(findings->experiment->variants, build->variant);

        if (!build_is_optimised(&variant->spec->build, build))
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
            strcmp(base->binary_sha256, other->binary_sha256) == 0 &&
            /* An execution may well be about a module or a client program. */
            !(experiment_workload(findings->experiment, comparison->cell)->kind->one_task &&
              g_strcmp0(base->install_sha256, other->install_sha256) != 0))
            findings_add(findings, "%s and %s%s", comparison->baseline->name, comparison->variant->name,
                         g_strcmp0(base->install_sha256, other->install_sha256) ? " (other installed files differ)"
                                                                                : "");
    }
}

/* A trial whose link failed has run the installed server. */
static bool was_padded(const Findings *findings, const Comparison *comparison)
{
    bool padded = experiment_method(findings->experiment, comparison->cell).padded;

    EACH (Trial, trial, trial_index_get(findings->analysis->index, comparison->cell, comparison->variant))
        padded &= trial_probe(trial, "padded") > 0;
    return padded;
}

static void check_layout(Findings *findings)
{
    if (findings->experiment->matrix->layouts || matrix_counts(findings->experiment->matrix))
        return;
    EACH (Comparison, comparison, findings->analysis->comparisons) {
        const Build *base, *other;

        if ((comparison->verdict == STATS_FASTER || comparison->verdict == STATS_SLOWER) &&
            fabs(comparison->interval.change) < LAYOUT_NOISE && builds_of(findings, comparison, &base, &other) &&
            g_strcmp0(base->install_sha256, other->install_sha256) != 0 &&
            /* Only the server is linked anew. */
            (strcmp(base->binary_sha256, other->binary_sha256) == 0 || !was_padded(findings, comparison)))
            findings_add(findings, "%s in %s", comparison->variant->name,
                         analysis_place(findings->analysis, comparison->cell, true));
    }
}

static void check_own_data(Findings *findings)
{
    const Experiment *experiment = findings->experiment;

    EACH (Comparison, comparison, findings->analysis->comparisons) {
        if (!experiment_is_external(experiment) && experiment->matrix->data == DATA_AUTO &&
            !comparison->variant->spec->installed && !comparison->baseline->spec->installed &&
            strcmp(comparison->variant->data_format, comparison->baseline->data_format) != 0)
            findings_add(findings, "%s", comparison->variant->name);
    }
}

static void check_scale(Findings *findings)
{
    EACH (Cell, cell, findings->analysis->cells) {
        const Workload *workload = experiment_workload(findings->experiment, cell);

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

static void check_overridden(Findings *findings)
{
    const Analysis *analysis = findings->analysis;

    EACH (Cell, cell, analysis->cells) {
        EACH (Variant, variant, findings->experiment->variants) {
            EACH (Pair, setting,
                  settings_overridden(analysis->arena, trial_index_settings(analysis->index, cell, variant))) {
                const char *asked =
                    pairs_get(experiment_settings(analysis->arena, findings->experiment, cell, variant), setting->name);

                if (asked)
                    findings_add(findings, "%s is %s, not %s, for %s in %s", setting->name, setting->value, asked,
                                 variant->spec->name, cell->workload);
            }
        }
    }
}

static void check_unread(Findings *findings)
{
    EACH (char, name, findings->analysis->unread_settings)
        findings_add(findings, "%s", name);
}

/* With `varied`, finds settings that are equal though the matrix varies them. Without, the reverse. */
static void compare_settings(Findings *findings, const Comparison *comparison, bool varied)
{
    Arena *arena = findings->analysis->arena;
    const TrialIndex *index = findings->analysis->index;
    const GPtrArray *base = settings_seen(arena, trial_index_settings(index, comparison->cell, comparison->baseline));
    const GPtrArray *other = settings_seen(arena, trial_index_settings(index, comparison->cell, comparison->variant));
    const GPtrArray *asked[] = {
        experiment_settings(arena, findings->experiment, comparison->cell, comparison->baseline),
        experiment_settings(arena, findings->experiment, comparison->cell, comparison->variant)};

    EACH (Pair, setting, other) {
        const char *value = pairs_get(base, setting->name);

        if (!value ||
            varied != (g_strcmp0(pairs_get(asked[0], setting->name), pairs_get(asked[1], setting->name)) != 0))
            continue;
        if (varied && !comparison->overridden && strcmp(value, setting->value) == 0)
            findings_add(findings, "%s in %s and %s", setting->name, comparison->baseline->name,
                         comparison->variant->name);
        else if (!varied && !settings_agree(value, setting->value))
            findings_add(findings, "%s is %s in %s and %s in %s", setting->name, value, comparison->baseline->name,
                         setting->value, comparison->variant->name);
    }
}

/* The client count changes no setting, so one cell of each table is enough. */
static void compare_tables(Findings *findings, bool varied)
{
    const Comparison *previous = NULL;

    EACH (Comparison, comparison, findings->analysis->comparisons) {
        if (experiment_is_external(findings->experiment) || !comparison->n ||
            (previous && previous->variant == comparison->variant &&
             cells_share_table(previous->cell, comparison->cell)))
            continue;
        compare_settings(findings, comparison, varied);
        previous = comparison;
    }
}

static void check_settings_differ(Findings *findings)
{
    compare_tables(findings, false);
}

static void check_settings_equal(Findings *findings)
{
    compare_tables(findings, true);
}

static void check_backlog(Findings *findings)
{
    EACH (Cell, cell, findings->analysis->cells) {
        const Machine *machine = experiment_machine(findings->experiment, cell->host);
        double backlog = machine ? facts_number(machine->facts, "somaxconn") : -1;

        if (backlog > 0 && cell->clients > backlog)
            findings_add(findings, "%s (somaxconn is %.0f)", analysis_place(findings->analysis, cell, true), backlog);
    }
}

static void check_quota(Findings *findings)
{
    EACH (Machine, machine, findings->experiment->machines) {
        double quota = facts_number(machine->facts, "cpu_quota_percent");

        if (quota > 0)
            findings_add(findings, "%s (%g CPUs)", machine->host, quota / 100);
    }
}

static void check_remove_ipc(Findings *findings)
{
    EACH (Failure, failure, findings->analysis->failures) {
        const Machine *machine = experiment_machine(findings->experiment, failure->cell->host);

        if (strcmp(machine_fact(machine, "remove_ipc"), "yes") == 0)
            findings_add(findings, "%s", failure->cell->host);
    }
}

static void check_profiles(Findings *findings)
{
    EACH (Profile, profile, findings->experiment->matrix->profile ? findings->analysis->profiles : NULL) {
        if (!profile->folded)
            findings_add(findings, "on %s, %s", profile->cell->host,
                         profile->error && *profile->error ? profile->error : "perf recorded nothing");
    }
}

const Check setup_checks[] = {
    {"assert-build", check_asserts, "Assertions make a server far slower, and hide real changes. They are on in:",
     "Remove --enable-cassert. For correctness, say check: true."},
    {"unoptimised", check_optimisation,
     "Built without optimisation:", "CFLAGS replace -O2, so name it in cflags. With Meson, leave out the build type."},
    {"same-binary", check_same_binary, "The sources differ, but the postgres binary is the same in:",
     "Check that the changed code is compiled on this host, with these options."},
    {"layout", check_layout, "Two different binaries can differ by up to 3% through code layout alone:",
     "Repeat with --layouts before you rely on it."},
    {"own-data", check_own_data,
     "Code that may store data has changed, so the same set-up made separate data for:", NULL},
    {"clients-over-scale", check_scale,
     "TPC-B with more clients than the scale measures waits for row locks:", "Raise the scale to the most clients."},
    {"rate-limit", check_rate, "A rate limit, and not the server, sets the tps of:", "Use metric: latency."},
    {"unpaired", check_unpaired,
     "These runs are not paired in blocks:", "Alternate the variants, and add a column \"block\"."},
    {"setting-overridden", check_overridden, "Sessions did not get a setting that they were given:",
     "Take it out of the set-up: ALTER DATABASE and ALTER ROLE beat the server's settings."},
    {"setting-unread", check_unread, "No library has these settings, and the SQL does not name them:",
     "Check the spelling. Create the extension in a set-up, or name its library in shared_preload_libraries."},
    {"settings-equal", check_settings_equal, "A setting was meant to differ, but the sessions had one value:",
     "Check that it differs from the default, and that the set-up does not set it."},
    {"settings-differ", check_settings_differ,
     "Settings differ that were not meant to:", "If that is not what you compare, give each a value."},
    {"somaxconn", check_backlog, "More clients connect than the kernel will queue, so connections may be slow or fail:",
     "sudo sysctl net.core.somaxconn=65535"},
    {"cpu-quota", check_quota, "A cgroup's CPU quota stops the server and its clients whenever they use it up, on:",
     "Limit the container by a set of CPUs instead."},
    {"remove-ipc", check_remove_ipc,
     "Runs failed where systemd deletes a server's shared memory when its user logs out:",
     "Run loginctl enable-linger there, or set RemoveIPC=no in /etc/systemd/logind.conf."},
    {"no-profile", check_profiles,
     "There is no profile:", "Set kernel.perf_event_paranoid to 2 or less, and use longer runs."},
    {0},
};
