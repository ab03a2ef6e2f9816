#include "harness/model/reach.h"

#include <string.h>

void reach_record(Experiment *experiment, const Reach *reach)
{
    Reach *copy = ARENA_NEW(experiment->arena, Reach, 1);

    *copy = *reach;
    copy->variant = arena_copy(experiment->arena, reach->variant);
    copy->workload = arena_copy(experiment->arena, reach->workload);
    copy->why = arena_copy(experiment->arena, reach->why);
    EACH (Reach, earlier, experiment->reaches) {
        if (strcmp(earlier->variant, reach->variant) == 0 && strcmp(earlier->workload, reach->workload) == 0) {
            copy->why = earlier->why;
            g_ptr_array_remove(experiment->reaches, earlier);
            break;
        }
    }
    g_ptr_array_add(experiment->reaches, copy);
}

bool reach_is_none(const Experiment *experiment, const Variant *variant)
{
    guint unreached = 0;

    EACH (Reach, reach, experiment->reaches)
        unreached += strcmp(reach->variant, variant->name) == 0 && reach->changed_lines > 0 && reach->run_lines == 0;
    return unreached > 0 && unreached == experiment->matrix->workloads->len;
}
