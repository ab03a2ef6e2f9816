#include "harness/plan/known_noise.h"

#include <string.h>

#include "harness/base/text.h"

/* Whether two workloads run the same scripts. Their names and scales may differ. */
static bool same_load(const Workload *a, const Workload *b)
{
    bool same = a->driver == b->driver && g_strcmp0(a->test, b->test) == 0 && a->scripts->len == b->scripts->len &&
                a->kind == b->kind && (!a->kind->one_task || strcmp(a->name, b->name) == 0) &&
                (!a->statement || strcmp(a->statement->sha256, b->statement->sha256) == 0);

    for (int i = 0; same && i < list_length(a->scripts); i++) {
        const Script *first = list_at(a->scripts, i), *second = list_at(b->scripts, i);

        same = g_strcmp0(first->builtin, second->builtin) == 0 &&
               (first->builtin || strcmp(first->file->sha256, second->file->sha256) == 0);
    }
    return same;
}

static bool is_at(const Experiment *calibration, const Cell *cell, const Host *host)
{
    const Machine *machine = experiment_machine(calibration, cell->host);

    if (!machine)
        return false;
    EACH (char, url, host->urls) {
        g_autofree char *address = text_without_credentials(url);

        if (strcmp(address, machine->address) == 0)
            return true;
    }
    return false;
}

/* Returns whether this calibration is the first to cover the host and workload. */
static bool consider(KnownNoise *known, const Experiment *calibration, const GPtrArray *noises)
{
    if (known->cell)
        return false;
    EACH (CellNoise, noise, noises) {
        if (is_at(calibration, noise->cell, known->host) &&
            same_load(experiment_workload(calibration, noise->cell), known->workload) &&
            (!known->cell || noise->noise > known->cell->noise)) {
            known->calibration = calibration;
            known->cell = noise;
        }
    }
    return known->cell != NULL;
}

/* Noise is far lower in turns, so neither kind of calibration says anything about the other kind of run. */
static bool has_like_turns(const Experiment *calibration, const Matrix *matrix)
{
    bool took_turns = false;

    EACH (Cell, cell, calibration->cells)
        took_turns |= experiment_method(calibration, cell).kind == METHOD_TURNS;
    return matrix->turns == SWITCH_OFF ? !took_turns : calibration->matrix->turns != SWITCH_OFF;
}

static bool read_calibration(Arena *arena, Store *store, const char *id, const Matrix *matrix, const GPtrArray *wanted,
                             int *missing, GError **error)
{
    const Experiment *calibration = experiment_own(arena, store_load(store, id, KIND_ANY, error));
    g_autoptr(GHashTable) progress = g_hash_table_new(NULL, NULL);

    if (!calibration)
        return false;
    /* Someone else's "local" is another machine. */
    if (experiment_is_foreign(calibration) || strcmp(calibration->matrix->metric, matrix->metric) != 0 ||
        !has_like_turns(calibration, matrix))
        return true;
    if (!store_load_progress(store, arena, calibration, progress, error))
        return false;
    const GPtrArray *noises =
        calibration_noises(analysis_new(arena, calibration, experiment_metric(calibration)), progress);

    EACH (KnownNoise, known, wanted)
        *missing -= consider(known, calibration, noises);
    return true;
}

GPtrArray *known_noises(Arena *arena, Store *store, const Matrix *matrix, GError **error)
{
    const GPtrArray *summaries = store_list(store, arena, -1, error);
    GPtrArray *wanted = arena_list(arena), *found = arena_list(arena);

    EACH (Host, host, matrix->hosts) {
        EACH (Workload, workload, matrix->workloads) {
            KnownNoise *known = ARENA_NEW(arena, KnownNoise, 1);

            *known = (KnownNoise){.host = host, .workload = workload};
            g_ptr_array_add(wanted, known);
        }
    }
    int missing = list_length(wanted);

    EACH (Summary, summary, summaries) {
        if (missing > 0 && summary->kind == KIND_CALIBRATE && summary->state == STATE_FINISHED &&
            !read_calibration(arena, store, summary->id, matrix, wanted, &missing, error))
            return NULL;
    }
    EACH (KnownNoise, known, wanted) {
        if (known->cell)
            g_ptr_array_add(found, known);
    }
    return summaries ? found : NULL;
}
