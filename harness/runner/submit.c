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

/* A side's request has about so many bytes, and its SQL so many times. */
#define SIDE_BYTES 12000
#define COPIES_OF_SQL 8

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

bool worker_upload(Worker *worker, const GPtrArray *files, GError **error)
{
    EACH (InputFile, file, files) {
        g_autofree char *id = client_upload(worker->client, file->content, error);

        if (!id)
            return false;
    }
    return true;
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

static size_t size_of(const InputFile *file)
{
    return file ? g_bytes_get_size(file->content) : 0;
}

bool cell_can_follow(const Experiment *experiment, const Cell *first, const Cell *cell, int variants, size_t *size)
{
    const Workload *leader = experiment_workload(experiment, first), *workload = experiment_workload(experiment, cell);
    size_t own =
        (size_t)variants * (SIDE_BYTES + COPIES_OF_SQL * size_of(workload->statement) + size_of(workload->session));

    if (!leader->shared_servers || g_strcmp0(leader->shared_servers, workload->shared_servers) != 0 ||
        strcmp(first->host, cell->host) != 0 || *size + own > PROTOCOL_MAX_FRAME / 3)
        return false;
    *size += own;
    return true;
}

/* Returns how many sides a row has. */
static int add_later_rows(Arena *arena, const SideOrder *sides, int count, BlockRequest *request)
{
    int width = 1;

    while (width < count && sides[width].block == sides->block)
        width++;
    request->later_rows.items = ARENA_NEW(arena, RowRequest, count / width);
    for (int i = width; i < count; i += width) {
        BlockRequest own = request_block(arena, sides[i].order, "");

        request->later_rows.items[request->later_rows.count++] =
            (RowRequest){.turn_ms = own.turn_ms, .warmup_ms = own.warmup_ms, .measure_ms = own.measure_ms};
    }
    return width;
}

bool block_submit(Worker *worker, Arena *arena, const char *id, const TrialOrder *order, SideOrder *sides, int count,
                  const char *doing, BlockResult *result, GError **error)
{
    const Workload *workload = matrix_workload(order->matrix, order->cell->workload);
    BlockRequest request = request_block(arena, order, workload->kind->engine->steps(order, workload));
    JobOrder job = worker_order(worker, JOB_BLOCK, &request, doing);

    request.sides.items = ARENA_NEW(arena, SideRequest, count);
    request.sides.count = (size_t)count;
    int width = order->method.counted || sides->survey ? count : add_later_rows(arena, sides, count, &request);

    for (int i = 0; i < count; i++) {
        SideRequest *side = &request.sides.items[i];
        const TrialOrder *own = sides[i].order ? sides[i].order : order;

        if (i >= width)
            side->common = request.sides.items[i - width].common;
        else if (!prepare_trial(worker, arena, own->cell, sides[i].variant, &side->common, error))
            return false;
        if (!worker_upload(worker, load_copied_rows(arena, matrix_workload(own->matrix, own->cell->workload)), error))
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
    return (result->sides.count > 0 && result->sides.count <= (size_t)count &&
            result->sides.count % (size_t)width == 0) ||
           error_set(error, ERROR_FAILED, "the agent's result lacks a variant");
}
