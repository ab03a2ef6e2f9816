#include "harness/analysis/replay.h"

Tuning *replay_tuning(Arena *arena, TunerPlan plan, const GPtrArray *axes, const GPtrArray *machines, Metric metric,
                      const TunerRow *rows, size_t n_rows, GError **error)
{
    Tuning *tuning = ARENA_NEW(arena, Tuning, 1);
    int hosts = list_length(machines);

    *tuning =
        (Tuning){axes, metric, plan.margin, plan.strategy == TUNER_GRID ? "grid" : "race", .hosts = arena_list(arena)};
    EACH (Machine, machine, machines) {
        TunedHost *host = ARENA_NEW(arena, TunedHost, 1);

        *host = (TunedHost){machine->host, .machine = machine};
        g_ptr_array_add(tuning->hosts, host);
    }
    plan.lower_is_better = metric_info[metric].lower_is_better;
    tuning->result = tuner_replay(&plan, rows, n_rows, tuning_classes(arena, tuning->hosts, true), hosts);
    tuning->by_arch = tuner_replay(&plan, rows, n_rows, tuning_classes(arena, tuning->hosts, false), hosts);
    arena_own(arena, tuning->by_arch, (GDestroyNotify)tuner_result_free);
    if (arena_own(arena, tuning->result, (GDestroyNotify)tuner_result_free))
        return tuning;
    error_set(error, ERROR_INPUT,
              "a budget of %d is too small\ndetail: To measure each point once, and to confirm, takes %d trials.",
              plan.budget, tuner_replay_minimum_budget(&plan, rows, n_rows, hosts));
    return NULL;
}
