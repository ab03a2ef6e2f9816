#include "harness/model/reach.h"

#include <string.h>

enum { VARIANT, WORKLOAD, FIGURES, WHY, N_LINES };

void reach_record(Experiment *experiment, const Reach *reach)
{
    g_autofree char *detail =
        g_strdup_printf("%s\n%s\nchanged=%d run=%d on_base=%d\n%s", reach->variant, reach->workload,
                        reach->changed_lines, reach->run_lines, reach->on_base, reach->why);

    experiment_add_decision(experiment, "", DECISION_REACH, detail);
}

static void replace_earlier(GPtrArray *reaches, Reach *reach)
{
    for (guint i = reaches->len; i-- > 0;) {
        const Reach *earlier = reaches->pdata[i];

        if (strcmp(earlier->variant, reach->variant) == 0 && strcmp(earlier->workload, reach->workload) == 0) {
            reach->why = earlier->why;
            g_ptr_array_remove_index(reaches, i);
        }
    }
}

GPtrArray *reach_recorded(Arena *arena, const Experiment *experiment)
{
    GPtrArray *reaches = arena_list(arena);

    EACH (Decision, decision, experiment->decisions) {
        if (decision->kind != DECISION_REACH)
            continue;
        char **lines = arena_own(arena, g_strsplit(decision->detail, "\n", N_LINES), (GDestroyNotify)g_strfreev);
        Reach *reach = ARENA_NEW(arena, Reach, 1);

        if (g_strv_length(lines) < N_LINES)
            continue;
        *reach = (Reach){lines[VARIANT],
                         lines[WORKLOAD],
                         decision_number(lines[FIGURES], "changed"),
                         decision_number(lines[FIGURES], "run"),
                         decision_number(lines[FIGURES], "on_base"),
                         lines[WHY]};
        replace_earlier(reaches, reach);
        g_ptr_array_add(reaches, reach);
    }
    return reaches;
}

bool reach_is_none(const Experiment *experiment, const Variant *variant)
{
    g_autoptr(Arena) arena = arena_new();
    guint unreached = 0;

    EACH (Reach, reach, reach_recorded(arena, experiment))
        unreached += strcmp(reach->variant, variant->name) == 0 && reach->changed_lines > 0 && reach->run_lines == 0;
    return unreached > 0 && unreached == experiment->matrix->workloads->len;
}
