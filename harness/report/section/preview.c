#include "harness/report/section/preview.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/load/load.h"
#include "harness/model/footprint.h"
#include "harness/model/look_plan.h"
#include "harness/plan/build_time.h"
#include "harness/plan/known_noise.h"
#include "harness/plan/planner.h"
#include "harness/report/section/words.h"
#include "harness/runner/doctor.h"
#include "stats/power.h"

/* Of a host that has run no experiment yet. */
#define ASSUMED_THREADS 8

#define MEGABYTE 1048576.0

static void add_builds(Document *document, const Experiment *experiment)
{
    g_autoptr(GHashTable) builds = g_hash_table_new(g_str_hash, g_str_equal),
                          setups = g_hash_table_new(g_str_hash, g_str_equal);
    Part *table = document_table(document, NULL, "lll");
    Arena *arena = document->arena;

    DOCUMENT_ROW(document, table, "variant", "tree", "build");
    EACH (Variant, variant, experiment->variants) {
        char *options = arena_take(arena, build_options_format(&variant->spec->build));

        if (variant->spec->installed && variant->point == NO_POINT)
            DOCUMENT_ROW(document, table, variant->name,
                         variant->spec->is_extension ? arena_printf(arena, "%.12s", variant->tree) : "-",
                         variant->spec->installed);
        if (variant->spec->installed)
            continue;
        g_hash_table_add(setups, options);
        g_hash_table_add(builds, arena_printf(arena, "%s %s", variant->tree, options));
        if (variant->point == NO_POINT)
            DOCUMENT_ROW(document, table, variant->name, arena_printf(arena, "%.12s", variant->tree), options);
    }
    EACH (Constant, axis, experiment->axes)
        document_field(document, axis->name, "%s (now %s)", arena_take(arena, text_join(axis->values.list, ", ")),
                       axis->present);
    document_field(
        document, "Builds", "up to %u on each host, and up to %u of them from scratch, at about %d CPU-minutes each%s",
        g_hash_table_size(builds), g_hash_table_size(setups), COLD_BUILD_CPU_SECONDS / 60,
        experiment->matrix->check ? "; and assert builds for make check, which the times below leave out" : "");
    if (g_hash_table_size(builds))
        document_field(document, "", "a plan does not know what a host has cached; a run asks, for its time left");
}

static const char *span(Arena *arena, const char *least, const char *most)
{
    return strcmp(least, most) == 0 ? arena_copy(arena, most) : arena_printf(arena, "%s to %s", least, most);
}

static double calibrated_duration(const Matrix *matrix, const KnownNoise *known)
{
    return matrix->duration_given || matrix->turns == SWITCH_OFF ? matrix->duration : known->cell->method.duration;
}

static double trial_seconds(const Experiment *experiment, const Host *host, const GPtrArray *noises)
{
    const Matrix *matrix = experiment->matrix;
    double guess = planner_trial_seconds(experiment, NULL), mean = guess;

    EACH (KnownNoise, known, noises) {
        if (known->host == host)
            mean +=
                ((matrix->warmup_given || matrix->turns == SWITCH_OFF ? matrix->warmup : known->cell->method.warmup) +
                 calibrated_duration(matrix, known) + known->cell->overhead - guess) /
                matrix->workloads->len;
    }
    return mean;
}

static void add_trials(Document *document, const Experiment *experiment, int cells, const GPtrArray *noises,
                       const GPtrArray *machines)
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
        document_field(document, "Workload", workload->kind->has_clients ? "%s, with %s clients" : "%s", workload->name,
                       clients);
    EACH (Machine, machine, machines) {
        const Host *host = named_find(experiment->matrix->hosts, machine->host);
        double each = trial_seconds(experiment, host, noises) / host->urls->len;
        int threads = machine->facts->len ? MAX((int)facts_number(machine->facts, "threads"), 1) : ASSUMED_THREADS;
        double builds = build_time_total(experiment, build_time_guess(experiment, NULL, threads), NULL);

        document_field(document, "Host", "%s: %d cell%s, %s trials, about %s without builds and data", host->name,
                       cells, plural(cells), span(arena, words_count(least).text, words_count(most).text),
                       span(arena, format_duration(least * each).text, format_duration(most * each).text));
        document_field(
            document, "", "about %s with the builds, if none is cached%s",
            span(arena, format_duration(builds + least * each).text, format_duration(builds + most * each).text),
            machine->facts->len ? "" : " and it has " G_STRINGIFY(ASSUMED_THREADS) " threads");
    }
}

static int most_blocks(const Experiment *experiment)
{
    return g_array_index(experiment->looks, int, experiment->looks->len - 1);
}

static double last_level(const Experiment *experiment)
{
    const LookPlan *plan = look_plan_new(experiment, false);

    return look_plan_level(plan, MAX(plan->looks.planned, 1) - 1, experiment->comparisons);
}

/* Returns false if trials as short as the matrix's were not calibrated. */
static bool add_known_noise(Document *document, const Experiment *experiment, const KnownNoise *known)
{
    double noise = calibration_noise_at(known->cell, calibrated_duration(experiment->matrix, known));

    if (isnan(noise))
        return false;
    document_field(document, "Noise", "%s on %s: %s a trial, by calibration %s of %s; trials of %g s were soonest",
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

/* The disk holds each workload's data twice: as it was made, and as a trial uses it. */
static void add_data(Document *document, const Experiment *experiment, const Machine *machine, GPtrArray *warnings)
{
    Arena *arena = document->arena;
    double memory = facts_number(machine->facts, "memory_mb"), disk = facts_number(machine->facts, "disk_free_mb");
    double all = 0;
    const char *last = NULL;

    EACH (Cell, cell, experiment->cells) {
        const Workload *workload = experiment_workload(experiment, cell);
        double size = load_data_mb(workload, cell);

        if (cell->host != machine->host || cell->workload == last)
            continue;
        last = cell->workload;
        all += 2 * size;
        document_field(document, "Data", "%s on %s: about %s%s%s", workload->name, machine->host,
                       format_size(size * MEGABYTE).text,
                       cell->scale ? arena_printf(arena, " at scale %d", cell->scale) : "",
                       workload->setup ? ", and what its set-up adds" : "");
        if (memory > 0 && footprint_servers(experiment, cell, machine->facts, size) < 1)
            g_ptr_array_add(warnings, arena_printf(arena,
                                                   "The data of %s and the server's buffers do not fit well into the "
                                                   "%s of memory on %s, so trials will wait for the disk.",
                                                   workload->name, format_size(memory * MEGABYTE).text, machine->host));
    }
    if (!machine->facts->len)
        document_field(document, "", "the memory and disk of %s are not known until it has run an experiment",
                       machine->host);
    else if (disk >= 0 && all > disk)
        g_ptr_array_add(
            warnings, arena_printf(arena, "The data needs %s of disk with its working copies, and %s has %s free.",
                                   format_size(all * MEGABYTE).text, machine->host, format_size(disk * MEGABYTE).text));
}

Document *preview_plan(Arena *arena, Experiment *experiment, int cells, const GPtrArray *noises,
                       const GPtrArray *machines)
{
    const Matrix *matrix = experiment->matrix;
    Document *document = document_new(arena);
    GPtrArray *warnings = arena_list(arena);
    guint calibrated = 0;

    document_add(document, PART_PARAGRAPH, "pgjoust %s would measure %s, on %s.", kind_names[experiment->kind],
                 matrix->name, experiment->source);
    add_builds(document, experiment);
    add_trials(document, experiment, cells, noises, machines);
    EACH (Machine, machine, machines) {
        load_add_cells(experiment, machine);
        add_data(document, experiment, machine, warnings);
    }
    EACH (KnownNoise, known, noises)
        calibrated += add_known_noise(document, experiment, known);
    if (!experiment_is_tuning(experiment) && !matrix_counts(matrix) &&
        calibrated < matrix->hosts->len * matrix->workloads->len)
        add_widths(document, experiment);
    if (warnings->len)
        document_add(document, PART_HEADING, "Warnings");
    EACH (char, warning, warnings)
        document_add(document, PART_ITEM, "%s", warning);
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
