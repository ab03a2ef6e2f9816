#include "harness/model/method.h"

#include <math.h>
#include <string.h>

#define WHY_NOT " why_not="

Method experiment_method(const Experiment *experiment, const Cell *cell)
{
    const char *detail = experiment_cell_decision(experiment, cell, DECISION_METHOD);

    if (!detail)
        return (Method){METHOD_TIMED, .warmup = experiment->matrix->warmup, .duration = experiment->matrix->duration};
    const char *why_not = strstr(detail, WHY_NOT);
    int turn = decision_number(detail, "turn_ms");

    return (Method){turn                               ? METHOD_TURNS
                    : decision_number(detail, "timed") ? METHOD_TIMED
                                                       : METHOD_SEQUENCE,
                    turn / 1000.0,
                    decision_number(detail, "warmup_ms") / 1000.0,
                    decision_number(detail, "duration_ms") / 1000.0,
                    decision_number(detail, "colocated"),
                    decision_number(detail, "padded"),
                    decision_number(detail, "spare_wal_mb"),
                    why_not ? why_not + strlen(WHY_NOT) : NULL,
                    decision_number(detail, "executions"),
                    decision_number(detail, "sliced"),
                    decision_number(detail, "limit_s")};
}

bool experiment_has_method(const Experiment *experiment, const Cell *cell)
{
    const Workload *workload = experiment_workload(experiment, cell);

    return (experiment->matrix->turns == SWITCH_OFF && !(workload && workload->executed)) ||
           experiment_cell_decision(experiment, cell, DECISION_METHOD);
}

void experiment_set_method(Experiment *experiment, const Cell *cell, const Method *method)
{
    g_autofree char *detail =
        g_strdup_printf("timed=%d turn_ms=%ld warmup_ms=%ld duration_ms=%ld colocated=%d padded=%d spare_wal_mb=%d "
                        "executions=%d sliced=%d limit_s=%d%s%s",
                        method->kind == METHOD_TIMED, method->kind == METHOD_TURNS ? lround(1000 * method->turn) : 0,
                        lround(1000 * method->warmup), lround(1000 * method->duration), method->colocated,
                        method->padded, method->spare_wal_mb, method->executions, method->sliced, method->limit,
                        method->why_not ? WHY_NOT : "", method->why_not ? method->why_not : "");

    experiment_decide_cell(experiment, cell, DECISION_METHOD, detail);
}
