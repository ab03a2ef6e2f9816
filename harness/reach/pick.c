#include "harness/reach/pick.h"

/* To be picked for the changed functions, a workload must run them at this fraction of the leader's rate. */
#define LEAST_PART 0.02

typedef enum { BY_RATE, BY_NEW_LINES, BY_FUNCTIONS, N_GROUNDS } Ground;

static const char *const reasons[] = {
    [BY_RATE] = "runs the changed lines most often",
    [BY_NEW_LINES] = "runs changed lines that the first does not",
    [BY_FUNCTIONS] = "works most in the changed functions, of the rest",
};

/* A score of 0 rules a workload out. Ties go to the higher rate, since the list is sorted by rate. */
static double score(const ChangeReach *change, const WorkloadReach *candidate, Ground ground)
{
    const WorkloadReach *leader = list_at(change->workloads, 0);
    int added = 0;

    if (ground == BY_RATE || !candidate->reach.run_lines)
        return candidate->rate;
    if (ground == BY_FUNCTIONS)
        return candidate->function_rate >= LEAST_PART * leader->function_rate ? candidate->function_rate : 0;
    for (guint i = 0; i < change->lines->len; i++)
        added += candidate->runs[i] > 0 && leader->runs[i] == 0;
    return added;
}

GPtrArray *reach_pick(Arena *arena, const ChangeReach *change)
{
    GPtrArray *picked = arena_list(arena);

    EACH (WorkloadReach, candidate, change->workloads)
        candidate->reach.why = "";
    for (Ground ground = 0; ground < N_GROUNDS; ground++) {
        WorkloadReach *best = NULL;
        double most = 0;

        EACH (WorkloadReach, candidate, change->workloads) {
            double points = *candidate->reach.why ? 0 : score(change, candidate, ground);

            best = points > most ? candidate : best;
            most = MAX(most, points);
        }
        if (best) {
            best->reach.why = reasons[ground];
            g_ptr_array_add(picked, &best->reach);
        }
    }
    return picked;
}

static void add_general(GPtrArray *picked, WorkloadReach *candidate)
{
    if (picked->len < N_GROUNDS && !g_ptr_array_find(picked, &candidate->reach, NULL))
        g_ptr_array_add(picked, &candidate->reach);
}

/* These workloads of the library come first. Where the matrix lacks them, its own first ones fill the list. */
GPtrArray *reach_pick_general(Arena *arena, const ChangeReach *change)
{
    GPtrArray *picked = arena_list(arena);

    EACH (WorkloadReach, candidate, change->workloads) {
        if (g_strv_contains(reach_general, candidate->workload->name))
            add_general(picked, candidate);
    }
    EACH (WorkloadReach, candidate, change->workloads)
        add_general(picked, candidate);
    return picked;
}
