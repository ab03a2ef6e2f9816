/* A worker's machine: is it one that the experiment knows, is it like its pool, and can it run the matrix? */
#include "harness/runner/run.h"

#include <string.h>

#include "harness/analysis/tuning.h"
#include "harness/base/text.h"
#include "harness/load/load.h"
#include "harness/plan/planner.h"
#include "harness/runner/forecast.h"
#include "harness/runner/preflight.h"

/* The first of these facts that differs, or NULL. */
static const char *difference(const GPtrArray *a, const GPtrArray *b, const char *const *names)
{
    while (*names && g_strcmp0(pairs_get(a, *names), pairs_get(b, *names)) == 0)
        names++;
    return *names;
}

static bool find_machine(Worker *worker, const GPtrArray *facts, const char *address, GError **error)
{
    static const char *const hardware[] = {"arch", "cpu_model", "threads", NULL};
    static const char *const software[] = {"hostname", "kernel", "compiler", "governor", "turbo", "work", NULL};
    const char *host = worker->queue->host->name;

    worker->machine = NULL;
    EACH (Machine, machine, worker->run->experiment->machines) {
        const char *unlike = strcmp(machine->host, host) == 0 ? difference(machine->facts, facts, hardware) : NULL;

        if (unlike)
            return error_set(error, ERROR_FAILED,
                             "%s is not like the other machines of host \"%s\"\ndetail: Its %s is \"%s\", and theirs "
                             "\"%s\".\nhint: Make it a host of its own.",
                             address, host, unlike, pairs_get(facts, unlike) ? pairs_get(facts, unlike) : "unknown",
                             machine_fact(machine, unlike));
        if (strcmp(machine->host, host) == 0 && strcmp(machine->address, address) == 0 &&
            !difference(machine->facts, facts, software))
            worker->machine = machine;
    }
    return true;
}

static bool add_machine(Worker *worker, const GPtrArray *facts, const char *address, GError **error)
{
    Experiment *experiment = worker->run->experiment;
    Arena *arena = experiment->arena;
    Machine *machine = experiment_add_machine(experiment);

    machine->host = worker->queue->host->name;
    machine->address = arena_copy(arena, address);
    EACH (Pair, fact, facts)
        pairs_set(arena, machine->facts, arena_copy(arena, fact->name), arena_copy(arena, fact->value));
    worker->machine = machine;
    if (store_add_machine(worker->run->store, experiment, machine, error))
        return true;
    g_ptr_array_set_size(experiment->machines, machine->index);
    return false;
}

/* With several hosts, the number of comparisons is fixed before any has answered, and so stays as it is. */
static bool add_cells(Worker *worker, GError **error)
{
    Experiment *experiment = worker->run->experiment;
    int first = list_length(experiment->cells);

    load_add_cells(experiment, worker->machine);
    if (experiment->matrix->hosts->len == 1)
        resolve_comparisons(experiment, list_length(experiment->cells));
    worker->queue->has_cells = planner_check_budget(experiment, list_length(experiment->cells) - first, error) &&
                               store_add_cells(worker->run->store, experiment, first, error);
    if (!worker->queue->has_cells)
        g_ptr_array_set_size(experiment->cells, first);
    return worker->queue->has_cells;
}

/* The cache may hold what is needed already, or can give way. Its size is asked only when that matters. */
static bool check_disk(Worker *worker, double needed, GError **error)
{
    const GPtrArray *facts = client_facts(worker->client);
    g_autoptr(Arena) arena = arena_new();
    CleanResult result;

    if (preflight_disk(facts, needed, 0, NULL))
        return true;
    if (!worker_job(worker, arena, JOB_CLEAN, &(CleanRequest){.limit_mb = G_MAXINT}, "measuring the cache", &result,
                    error))
        return false;
    if (preflight_disk(facts, needed, (double)result.before_bytes, error))
        return true;
    /* A disk that had room earlier in this run may have it again. */
    if (worker->was_admitted && error)
        (*error)->code = ERROR_TRANSIENT;
    return false;
}

static bool record(Worker *worker, double *disk, GError **error)
{
    const Experiment *experiment = worker->run->experiment;
    const GPtrArray *facts = client_facts(worker->client);
    g_autofree char *address = text_without_credentials(worker->options.url);
    g_autoptr(Arena) arena = arena_new();
    WITH_LOCK(worker->run);

    if (!preflight_matrix(experiment->matrix, facts, error) || !find_machine(worker, facts, address, error) ||
        (!worker->machine && !add_machine(worker, facts, address, error)) ||
        (!worker->queue->has_cells && !add_cells(worker, error)))
        return false;
    const GPtrArray *cells = tuning_cells(arena, experiment, worker->queue->host->name);

    *disk = preflight_disk_needed(cells);
    return preflight_cells(experiment, cells, facts, error);
}

bool machine_admit(Worker *worker, GError **error)
{
    double disk = 0;

    if (!record(worker, &disk, error) || !check_disk(worker, disk, error))
        return false;
    worker->was_admitted = true;
    /* Nobody can tell how long make check takes, so there is no forecast until prepare_checks() has run it. */
    return worker->run->experiment->matrix->check || forecast_ask(worker, error);
}
