#include "harness/analysis/fixture.h"

#include <math.h>
#include <string.h>

#include "harness/analysis/comparison.h"
#include "harness/matrix/matrix.h"
#include "harness/model/look_plan.h"
#include "stats/random.h"

static int add_variants(Experiment *experiment)
{
    int compared = 0;

    EACH (VariantSpec, spec, experiment->matrix->variants) {
        Variant *variant = experiment_add_variant(experiment, spec->name);
        Build *build = ARENA_NEW(experiment->arena, Build, 1);

        variant->spec = spec;
        variant->commit = "0123456789abcdef0123456789abcdef01234567";
        variant->tree = spec->name;
        variant->data_format = "one";
        *build = (Build){0,           variant->index,
                         BUILD_CLEAN, spec->name,
                         "cc 1",      spec->name,
                         spec->name,  .pg_config = "CC = cc\nCFLAGS = -Wall -O2\nVERSION = PostgreSQL 18.0\n"};
        g_ptr_array_add(experiment->builds, build);
        compared += variant_is_compared(variant);
    }
    return compared;
}

Experiment *fixture_experiment(const char *yaml)
{
    Experiment *experiment = experiment_new();
    Arena *arena = experiment->arena;
    Node *document = node_parse(arena, arena_printf(arena, "source: /postgres\nseed: 1\n%s", yaml), "test.yaml", NULL);
    g_autoptr(GError) error = NULL;
    Matrix *matrix = experiment->matrix = matrix_bind(arena, document, g_get_tmp_dir(), NULL, &error);

    g_assert_no_error(error);
    StatsLooks looks =
        matrix->blocks.max ? stats_looks_planned(matrix->blocks.max) : stats_looks_fixed(matrix->blocks.count);
    Machine *machine = experiment_add_machine(experiment);

    experiment->id = "abc123";
    experiment->kind = KIND_RUN;
    experiment->state = STATE_FINISHED;
    experiment->source = "master (0123456789ab)";
    machine->host = machine->address = "local";
    g_array_append_vals(experiment->looks, looks.blocks, (guint)looks.count);
    EACH (Workload, workload, matrix->workloads) {
        EACH (char, clients, matrix->clients) {
            Cell *cell = experiment_add_cell(experiment);

            *cell = (Cell){.index = cell->index,
                           .host = "local",
                           .workload = workload->name,
                           .clients = clients_resolve(clients, 2),
                           .threads = 2,
                           .scale = workload->scale ? workload->scale : 10,
                           .first_looks = look_plan_new(experiment, false)};
        }
    }
    experiment->comparisons = add_variants(experiment) * list_length(experiment->cells);
    return experiment;
}

void fixture_probe(Trial *trial, const char *name, double value)
{
    for (guint i = 0; i < trial->probes->len; i++) {
        if (strcmp(g_array_index(trial->probes, Probe, i).name, name) == 0)
            g_array_remove_index(trial->probes, i);
    }
    trial_add_probe(trial, name, value);
}

int fixture_block(Experiment *experiment, int cell, const double *tps)
{
    static const Probe sound[] = {{"samples", 100}, {"driver_load", 0.3},  {"other_load", 0.01},
                                  {"steal", 0},     {"checkpoint", 0},     {"autovacuum", 0},
                                  {"trend", 0},     {"disk_read_rate", 0}, {"data_per_buffers", 2}};
    int first = list_length(experiment->trials), number = 1;

    EACH (Block, earlier, experiment->blocks)
        number += earlier->cell == cell;
    Block *block = experiment_add_block(experiment, cell, list_length(experiment->variants));

    block->number = number;
    block->done = true;
    for (int i = 0; i < block->size; i++) {
        g_autoptr(GArray) probes = g_array_new(FALSE, FALSE, sizeof(Probe));
        Trial trial = trial_empty();

        trial.block = block->index;
        trial.variant = block->variants[i] = i;
        trial.values[METRIC_TPS] = tps[i];
        trial.values[METRIC_LATENCY] = 1000 / tps[i];
        trial.transactions = (gint64)tps[i];
        trial.probes = probes;
        for (size_t j = 0; j < G_N_ELEMENTS(sound); j++)
            trial_add_probe(&trial, sound[j].name, sound[j].value);
        experiment_add_trial(experiment, &trial);
    }
    return first;
}

void fixture_measure(Experiment *experiment, int blocks, const double *tps, double noise, guint64 seed)
{
    StatsRandom random = stats_random(seed, 0);
    g_autofree double *noisy = g_new(double, experiment->variants->len);

    for (int i = 0; i < blocks * list_length(experiment->cells); i++) {
        for (guint variant = 0; variant < experiment->variants->len; variant++)
            noisy[variant] = tps[variant] * exp(noise * stats_random_normal(&random));
        fixture_block(experiment, i % list_length(experiment->cells), noisy);
    }
}
