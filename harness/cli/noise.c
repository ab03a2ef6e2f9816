#include "harness/cli/noise.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/cli/stored.h"

/* Names and sizes may differ. */
static bool same_load(const Workload *a, const Workload *b)
{
    bool same = a->driver == b->driver && g_strcmp0(a->test, b->test) == 0 && a->scripts->len == b->scripts->len;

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

static void consider(KnownNoise *known, const Experiment *calibration, const GPtrArray *noises)
{
    if (known->cell)
        return;
    EACH (CellNoise, noise, noises) {
        if (is_at(calibration, noise->cell, known->host) &&
            same_load(named_find(calibration->matrix->workloads, noise->cell->workload), known->workload) &&
            (!known->cell || noise->noise > known->cell->noise)) {
            known->calibration = calibration;
            known->cell = noise;
        }
    }
}

static bool read_calibration(const Call *call, Store *store, const char *id, const Matrix *matrix, GPtrArray *wanted,
                             GError **error)
{
    const Experiment *calibration = stored_load(call, store, id, KIND_ANY, error);
    g_autoptr(GHashTable) progress = g_hash_table_new(NULL, NULL);

    if (!calibration)
        return false;
    /* Someone else's "local" is another machine. */
    if (experiment_is_foreign(calibration) || strcmp(calibration->matrix->metric, matrix->metric) != 0)
        return true;
    if (!store_load_progress(store, call->arena, calibration, progress, error))
        return false;
    const GPtrArray *noises =
        calibration_noises(analysis_new(call->arena, calibration, experiment_metric(calibration)), progress);

    EACH (KnownNoise, known, wanted)
        consider(known, calibration, noises);
    return true;
}

GPtrArray *noise_known(const Call *call, const Matrix *matrix, GError **error)
{
    Store *store = stored_open(call, false, error);
    const GPtrArray *summaries = store ? store_list(store, call->arena, -1, error) : NULL;
    GPtrArray *wanted = arena_list(call->arena), *found = arena_list(call->arena);

    EACH (Host, host, matrix->hosts) {
        EACH (Workload, workload, matrix->workloads) {
            KnownNoise *known = ARENA_NEW(call->arena, KnownNoise, 1);

            *known = (KnownNoise){.host = host, .workload = workload};
            g_ptr_array_add(wanted, known);
        }
    }
    EACH (Summary, summary, summaries) {
        if (summary->kind == KIND_CALIBRATE && summary->state == STATE_FINISHED &&
            !read_calibration(call, store, summary->id, matrix, wanted, error))
            return NULL;
    }
    EACH (KnownNoise, known, wanted) {
        if (known->cell)
            g_ptr_array_add(found, known);
    }
    return summaries ? found : NULL;
}
