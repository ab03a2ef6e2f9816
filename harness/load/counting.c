#include "harness/load/counting.h"

#include <math.h>
#include <string.h>

#include "harness/load/load.h"
#include "harness/model/patched_functions.h"

/* An action has hung after the matrix's timeout, and so many times what it is likely to take. */
#define HANG_FACTOR 100

/* In seconds. Work that is quicker than the first gets the longest warm-up, and that above the second the shortest. */
#define QUICK_EXECUTION 0.005
#define LONG_EXECUTION 0.025

/* A cached plan becomes generic after five executions. A timed run gets past those, unless each takes longer than this.
 */
#define PAST_CUSTOM_PLANS 6
#define TIMED_WITH_CUSTOM_PLANS 0.1
#define MAY_CACHE_PLANS "\\b(FUNCTION|PROCEDURE|REFERENCES|PREPARE|EXECUTE)\\b"

int counting_warmups(const Workload *workload, double seconds, bool explains)
{
    bool caches = strcmp(workload->protocol, "prepared") == 0 || load_sql_matches(workload, MAY_CACHE_PLANS);

    if (workload->fresh)
        return 0;
    if (seconds < QUICK_EXECUTION || (caches && seconds < TIMED_WITH_CUSTOM_PLANS))
        return PAST_CUSTOM_PLANS;
    if (seconds < LONG_EXECUTION)
        return 2;
    return explains ? 0 : 1;
}

const char *counting_why_not(const Workload *workload)
{
    if (workload->replica || workload->recovery)
        return "the work of a replica or a recovery is done in background processes";
    if (!workload->driver->add_work)
        return "its driver runs no fixed number of transactions";
    return load_why_self_timed(workload);
}

Method counting_method(const MethodQuestion *question, double seconds)
{
    const Matrix *matrix = question->experiment->matrix;
    double likely = COUNTING_SLOWDOWN * fmax(seconds, question->pilot->around / 10);
    bool unasked = question->aim == AIM_COUNT && !question->experiment->explaining;
    double limit = fmin(matrix->timeout + HANG_FACTOR * likely, matrix->prepare_timeout);

    return (Method){.kind = METHOD_SEQUENCE,
                    .counted = true,
                    .duration = seconds,
                    .limit = (int)limit,
                    .total_limit = unasked ? UNASKED_LIMIT : 0};
}

static bool any_variant_changes(const Experiment *experiment, const char *folder)
{
    g_autoptr(Arena) arena = arena_new();

    EACH (Variant, variant, experiment->variants) {
        EACH (PatchedFunction, function, patched_functions_read(arena, experiment, variant)) {
            if (strstr(function->path, folder))
                return true;
        }
    }
    return false;
}

/* Each of these makes a count vary. The matrix's own settings win over them. */
void counting_add_request(Arena *arena, const TrialOrder *order, SideRequest *side)
{
    GPtrArray *settings = arena_list_of(arena, "autovacuum=off");

    if (!order->keeps_jit)
        g_ptr_array_add(settings, "jit=off");
    if (!order->keeps_aio)
        g_ptr_array_add(settings, "io_method=sync");
    side->common.known_settings = texts_of(settings);
    side->common.counted = true;
    side->common.limit = order->method.limit;
    side->common.total_limit = order->method.total_limit;
    side->layout = LAYOUT_NONE;
    side->probed = false;
}

static bool sets_jit(const Experiment *experiment, const Cell *cell)
{
    g_autoptr(Arena) arena = arena_new();

    EACH (Variant, variant, experiment->variants) {
        EACH (Pair, setting, experiment_settings(arena, experiment, cell, variant)) {
            if (g_str_has_prefix(setting->name, "jit"))
                return true;
        }
    }
    return load_sql_matches(experiment_workload(experiment, cell), "\\bjit");
}

/* A count that says why a time changed needs the JIT that the timed runs had. */
void counting_note_changes(const Experiment *experiment, TrialOrder *order)
{
    order->keeps_jit =
        order->aim == AIM_COUNT || any_variant_changes(experiment, "/jit/") || sets_jit(experiment, order->cell);
    order->keeps_aio = any_variant_changes(experiment, "/aio/");
}

bool counting_read(const SideResult *side, Trial *trial)
{
    for (Metric metric = 0; metric < N_METRICS; metric++) {
        if (!metric_is_count(metric) || metric == METRIC_MEMORY)
            trial->values[metric] = NAN;
    }
    if (side->count_error || side->instructions <= 0) {
        trial->error = side->count_error ? side->count_error : "callgrind counted nothing";
        return false;
    }
    trial->values[METRIC_INSTRUCTIONS] = (double)side->instructions / (double)trial->transactions;
    trial->call_graph = side->call_graph;
    return true;
}
