#include "harness/report/section/preview.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/plan/known_noise.h"
#include "harness/plan/planner.h"
#include "harness/report/section/words.h"
#include "harness/runner/doctor.h"
#include "stats/looks.h"
#include "stats/power.h"

/* Measured with release 18, gcc 12 and two cores. */
#define COLD_BUILD_CPU_SECONDS 480

static void add_builds(Document *document, const Experiment *experiment)
{
    g_autoptr(GHashTable) builds = g_hash_table_new(g_str_hash, g_str_equal),
                          setups = g_hash_table_new(g_str_hash, g_str_equal);
    Part *table = document_table(document, NULL, "lll");
    Arena *arena = document->arena;

    DOCUMENT_ROW(document, table, "variant", "tree", "build");
    EACH (Variant, variant, experiment->variants) {
        char *options = arena_take(arena, build_options_format(&variant->spec->build));

        g_hash_table_add(setups, options);
        g_hash_table_add(builds, arena_printf(arena, "%s %s", variant->tree, options));
        if (variant->point == NO_POINT)
            DOCUMENT_ROW(document, table, variant->name, arena_printf(arena, "%.12s", variant->tree), options);
    }
    EACH (Constant, axis, experiment->axes)
        document_field(document, axis->name, "%s (now %s)", arena_take(arena, text_join(axis->values.list, ", ")),
                       axis->present);
    document_field(document, "Builds",
                   "%u on each host unless cached, %u of them from scratch, at about %d CPU-minutes each%s",
                   g_hash_table_size(builds), g_hash_table_size(setups), COLD_BUILD_CPU_SECONDS / 60,
                   experiment->matrix->check ? "; and assert builds for make check" : "");
}

static const char *span(Arena *arena, const char *least, const char *most)
{
    return strcmp(least, most) == 0 ? arena_copy(arena, most) : arena_printf(arena, "%s to %s", least, most);
}

static double trial_seconds(const Experiment *experiment, const Host *host, const GPtrArray *noises)
{
    const Matrix *matrix = experiment->matrix;
    double guess = planner_trial_seconds(experiment, NULL), mean = guess;

    EACH (KnownNoise, known, noises) {
        if (known->host == host)
            mean += (matrix->warmup + matrix->duration + known->cell->overhead - guess) / matrix->workloads->len;
    }
    return mean;
}

static void add_trials(Document *document, const Experiment *experiment, int cells, const GPtrArray *noises)
{
    Arena *arena = document->arena;
    g_autofree char *clients = text_join(experiment->matrix->clients, ", ");
    int least, most;

    planner_trials(experiment, cells, &least, &most);
    if (experiment_is_tuning(experiment)) {
        document_field(document, "Grid", "%d points; the least budget is %d trials",
                       list_length(experiment->variants) - 1, least);
        least = most;
    }
    EACH (Workload, workload, experiment->matrix->workloads)
        document_field(document, "Workload", "%s, with %s clients", workload->name, clients);
    EACH (Host, host, experiment->matrix->hosts) {
        double each = trial_seconds(experiment, host, noises) / host->urls->len;

        document_field(document, "Host", "%s: %d cell%s, %s trials, about %s without builds and data", host->name,
                       cells, plural(cells), span(arena, words_count(least).text, words_count(most).text),
                       span(arena, format_duration(least * each).text, format_duration(most * each).text));
    }
}

static int most_blocks(const Experiment *experiment)
{
    return g_array_index(experiment->looks, int, experiment->looks->len - 1);
}

static double last_level(const Experiment *experiment)
{
    int blocks = most_blocks(experiment);
    StatsLooks looks = experiment->matrix->blocks.max ? stats_looks_planned(blocks) : stats_looks_fixed(blocks);

    return stats_look_level(&looks, looks.count - 1, experiment->comparisons);
}

/* Returns false if trials as short as the matrix's were not calibrated. */
static bool add_known_noise(Document *document, const Experiment *experiment, const KnownNoise *known)
{
    double noise = calibration_noise_at(known->cell, experiment->matrix->duration);

    if (isnan(noise))
        return false;
    document_field(document, "Noise", "%s on %s: %s a trial, by calibration %s of %s; trials of %.0f s were soonest",
                   known->workload->name, known->host->name, words_percent(noise).text, known->calibration->id,
                   format_time(known->calibration->created_at).text, known->cell->soonest->seconds);
    if (experiment_is_tuning(experiment) || most_blocks(experiment) < 2)
        return true;

    int blocks = most_blocks(experiment);
    int needed = stats_blocks_to_show(noise, experiment->matrix->margin, last_level(experiment));

    document_field(document, "", "%d blocks give +-%s, and can show a change of %s; one of %g%% takes %s blocks",
                   blocks, words_percent(stats_expected_width(noise, blocks, last_level(experiment))).text,
                   words_percent(stats_smallest_change(noise, blocks, last_level(experiment))).text,
                   100 * experiment->matrix->margin, needed ? words_count(needed).text : "over 10,000");
    return true;
}

static void add_widths(Document *document, const Experiment *experiment)
{
    static const double noises[] = {0.01, 0.02, 0.05, 0.1};
    int blocks = most_blocks(experiment);
    GPtrArray *widths = arena_list(document->arena);

    if (blocks < 2) {
        document_field(document, "Intervals", "none, from one block");
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(noises); i++)
        g_ptr_array_add(
            widths, arena_printf(document->arena, "+-%s at %g%%",
                                 words_percent(stats_expected_width(noises[i], blocks, last_level(experiment))).text,
                                 100 * noises[i]));
    document_field(
        document, "Intervals",
        "after %d blocks, with %d comparison%s, expect %s noise in a trial; \"pgjoust calibrate\" measures a host's",
        blocks, experiment->comparisons, plural(experiment->comparisons), words_list(document->arena, widths));
}

Document *preview_plan(Arena *arena, const Experiment *experiment, int cells, const GPtrArray *noises)
{
    const Matrix *matrix = experiment->matrix;
    Document *document = document_new(arena);
    guint calibrated = 0;

    document_add(document, PART_PARAGRAPH, "pgjoust %s would measure %s, on %s.", kind_names[experiment->kind],
                 matrix->name, experiment->source);
    add_builds(document, experiment);
    add_trials(document, experiment, cells, noises);
    EACH (KnownNoise, known, noises)
        calibrated += add_known_noise(document, experiment, known);
    if (!experiment_is_tuning(experiment) && calibrated < matrix->hosts->len * matrix->workloads->len)
        add_widths(document, experiment);
    return document;
}

bool preview_diagnoses(Document *document, const char *url, const GPtrArray *facts)
{
    static const char *const healths[] = {"ok", "warning", "bad"};
    Arena *arena = document->arena;
    Machine machine = {.facts = (GPtrArray *)facts};
    Part *table = document_table(document,
                                 arena_printf(arena, "%s: %s, %s", arena_take(arena, text_without_credentials(url)),
                                              words_machine(arena, &machine), machine_fact(&machine, "arch")),
                                 "lll");
    bool fit = true;

    DOCUMENT_ROW(document, table, "check", "status", "found");
    EACH (Diagnosis, diagnosis, doctor_diagnose(arena, facts)) {
        DOCUMENT_ROW(document, table, diagnosis->check, healths[diagnosis->health], diagnosis->found);
        if (diagnosis->remedy)
            document_add(document, PART_ITEM, "%s: %s", diagnosis->check, diagnosis->remedy);
        fit &= diagnosis->health != HEALTH_BAD;
    }
    return fit;
}
