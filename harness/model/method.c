#include "harness/model/method.h"

#include <math.h>

#include "harness/model/look_plan.h"

const char *const method_names[] = {"self-timed", "sequence", "turns", NULL};

Method experiment_method(const Experiment *experiment, const Cell *cell)
{
    const Matrix *matrix = experiment->matrix;
    Method method = {.kind = METHOD_SELF_TIMED, .warmup = matrix->warmup, .duration = matrix->duration};

    if (cell->method)
        method = *cell->method;
    method.counted = matrix_counts(matrix) && !experiment_is_external(experiment);
    return method;
}

bool experiment_has_method(const Experiment *experiment, const Cell *cell)
{
    const Workload *workload = experiment_workload(experiment, cell);

    if (cell->method)
        return true;
    return experiment->matrix->turns == SWITCH_OFF && !matrix_counts(experiment->matrix) &&
           (!workload || workload->kind->per_second);
}

static double whole_milliseconds(double seconds)
{
    return round(1000 * seconds) / 1000;
}

void experiment_set_method(Experiment *experiment, const Cell *cell, const Method *method)
{
    Cell *own = list_at(experiment->cells, cell->index);
    Method *copy = ARENA_NEW(experiment->arena, Method, 1);

    *copy = *method;
    copy->turn = method->kind == METHOD_TURNS ? whole_milliseconds(method->turn) : 0;
    copy->warmup = whole_milliseconds(method->warmup);
    copy->duration = whole_milliseconds(method->duration);
    copy->why_not = arena_copy(experiment->arena, method->why_not);
    own->method = copy;
    own->first_looks = look_plan_new(experiment, copy->duration >= LONG_TRIAL);
}
