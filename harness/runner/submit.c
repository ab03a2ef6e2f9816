/* Sends jobs to a worker's agent. */
#include "harness/runner/run.h"

#include <math.h>

#include "harness/base/text.h"
#include "harness/load/load.h"
#include "harness/matrix/matrix.h"
#include "harness/model/footprint.h"

#define LEAST_STEP_TIMEOUTS 15

/* What valgrind adds to the memory of a server's processes. */
#define VALGRIND_MB 600

/* One step may not take longer than a host's whole budget, unless that is too short to tell a hang by. */
static double step_limit(const Experiment *experiment)
{
    const Matrix *matrix = experiment->matrix;
    Budget budget;

    budget_parse(experiment_is_tuning(experiment) ? matrix->tune.budget : matrix->blocks.budget, &budget);
    return budget.seconds > 0
               ? fmin(matrix->prepare_timeout, fmax(budget.seconds, LEAST_STEP_TIMEOUTS * matrix->timeout))
               : matrix->prepare_timeout;
}

JobOrder worker_order(const Worker *worker, JobKind kind, const void *request, const char *doing)
{
    const Matrix *matrix = worker->run->experiment->matrix;

    return (JobOrder){.kind = kind,
                      .options = {.sandboxed = matrix->sandbox && job_specs[kind].runs_variants,
                                  .memory_limit = (long long)matrix->sandbox_limits.memory,
                                  .disk_limit = (long long)matrix->sandbox_limits.disk,
                                  .process_limit = matrix->sandbox_limits.processes,
                                  .step_timeout = (long long)ceil(matrix->timeout),
                                  .step_limit = (long long)ceil(step_limit(worker->run->experiment))},
                      .request = request,
                      .doing = doing};
}

bool worker_job(Worker *worker, Arena *arena, JobKind kind, const void *request, const char *doing, void *result,
                GError **error)
{
    JobOrder order = worker_order(worker, kind, request, doing);

    return client_job(worker->client, arena, &order, result, error);
}

char *worker_explain_hang(const Hang *hang)
{
    g_autofree char *how = text_printable(or_empty(hang->hung));

    if (!*how)
        return g_strdup("");
    return g_strdup_printf("\ndetail: It %s, and was stopped.\nhint: If it had not hung, raise the matrix's %s.", how,
                           hang->overtime ? "\"prepare_timeout\", or its budget" : "\"timeout\"");
}

Method worker_method(const Worker *worker, const Cell *cell, Aim aim)
{
    const Experiment *experiment = worker->run->experiment;
    Pilot pace = aim == AIM_COUNT || aim == AIM_TRACE ? pilot_from_trials(experiment, cell) : (Pilot){0};

    return method_choose(&(MethodQuestion){
        .aim = aim, .experiment = experiment, .cell = cell, .facts = worker->machine->facts, .pilot = &pace});
}

int worker_counts_at_once(const Worker *worker, const Cell *cell)
{
    const Experiment *experiment = worker->run->experiment;
    const GPtrArray *facts = worker->machine->facts;
    WITH_LOCK(worker->run);
    int fit = footprint_servers(experiment, cell, facts,
                                load_data_mb(experiment_workload(experiment, cell), cell) + VALGRIND_MB);

    return CLAMP(MIN(fit, (int)facts_number(facts, "threads")), 1, PROTOCOL_MAX_SIDES);
}

bool block_submit(Worker *worker, Arena *arena, const char *id, const TrialOrder *order, SideOrder *sides, int count,
                  const char *doing, BlockResult *result, GError **error)
{
    const Workload *workload = named_find(order->matrix->workloads, order->cell->workload);
    BlockRequest request = request_block(arena, order, workload->kind->engine->steps(order, workload));
    JobOrder job = worker_order(worker, JOB_BLOCK, &request, doing);

    request.sides.items = ARENA_NEW(arena, SideRequest, count);
    request.sides.count = (size_t)count;
    for (int i = 0; i < count; i++) {
        SideRequest *side = &request.sides.items[i];
        const TrialOrder *own = sides[i].order ? sides[i].order : order;

        if (!prepare_trial(worker, arena, own->cell, sides[i].variant, &side->common, error))
            return false;
        request_add_load(arena, side, own, sides[i].variant, sides[i].with_settings);
        side->label += (long long)sides[i].block * worker->run->experiment->variants->len;
        if (sides[i].survey)
            request_add_survey(side, own, sides[i].survey);
        sides[i].data = side->common.data;
    }
    request.at_once =
        order->method.counted || (sides->survey && count > 1) ? worker_counts_at_once(worker, order->cell) : 0;
    job.id = id;
    bool remote = worker->driver && order->aim == AIM_MEASURE;

    if (!(remote ? remote_load_run(worker, arena, &job, result, error)
                 : client_job(worker->client, arena, &job, result, error)))
        return false;
    return result->sides.count == request.sides.count ||
           error_set(error, ERROR_FAILED, "the agent's result lacks a variant");
}
