/* After a comparison, adds the runs that say why the row which changed most did so. */
#include "harness/plan/round.h"

#include <math.h>

#include "harness/analysis/explanation.h"
#include "harness/load/counting.h"
#include "harness/load/replica.h"
#include "harness/model/finding.h"

/* What saying why may add to a comparison, in seconds. */
#define UNASKED_SECONDS 25.0

/* Guesses, in seconds for each side. */
#define SERVER_SECONDS 1.0
#define TRACE_SECONDS 0.6
#define PROFILE_SECONDS 6.0

typedef struct {
    Round *next;
    const Cell *cell;
    int variants[2];
    double seconds_left;
    int added;
} Wish;

static bool was_cut_short(const Experiment *experiment, const Block *block)
{
    EACH (Trial, trial, experiment->trials) {
        if (trial->block == block->index && trial->status == TRIAL_HUNG)
            return true;
    }
    return false;
}

static bool has_block(const Wish *wish, BlockPurpose purpose)
{
    EACH (Block, block, wish->next->experiment->blocks) {
        if (block->cell == wish->cell->index && block->purpose == purpose && block_has(block, wish->variants[0]) &&
            block_has(block, wish->variants[1]) && !was_cut_short(wish->next->experiment, block))
            return true;
    }
    return false;
}

/* Returns whether the row has such a block now. */
static bool add_if_time(Wish *wish, BlockPurpose purpose, double seconds)
{
    if (has_block(wish, purpose))
        return true;
    if (seconds > wish->seconds_left)
        return false;
    wish->seconds_left -= seconds;
    wish->added++;
    round_add_block(wish->next, wish->cell, purpose, 0, wish->variants, 2);
    return true;
}

static double counting_seconds(const Workload *workload, const Pilot *pace, const Machine *machine)
{
    double executions = 1 + counting_warmups(workload, pace->latency, true);
    double work = executions * (COUNTING_SLOWDOWN * pace->computing + pace->latency);

    if (workload->kind->per_second)
        work = fmax(COUNTING_START_SECONDS, 3 * work);
    return (COUNTING_START_SECONDS + work) * (facts_number(machine->facts, "threads") > 1 ? 1 : 2);
}

/* A profile stands in for a count that would take too long. With time to spare, there are both. */
int round_add_explanation(Round *next, const Cell *cell, const Variant *variant, double seconds)
{
    const Experiment *experiment = next->experiment;
    const Workload *workload = experiment_workload(experiment, cell);
    const Machine *machine = experiment_machine(experiment, cell->host);
    Pilot pace = pilot_from_trials(experiment, cell);
    Wish wish = {.next = next,
                 .cell = cell,
                 .variants = {experiment_baseline(experiment, variant)->index, variant->index},
                 .seconds_left = seconds};
    bool counted = matrix_counts(experiment->matrix);

    /* The load of such a host comes from another, which only measurements know of. */
    if (!machine || next->host->drivers->len)
        return 0;
    if (workload_has_plans(workload))
        add_if_time(&wish, BLOCK_TRACE, 2 * (SERVER_SECONDS + TRACE_SECONDS + 1.5 * pace.latency));
    if (!counted && machine_has_tool(machine, "valgrind") && !counting_why_not(workload))
        counted = add_if_time(&wish, BLOCK_COUNT, counting_seconds(workload, &pace, machine));
    if ((!counted || isinf(seconds)) && !matrix_counts(experiment->matrix) && machine_has_tool(machine, "perf") &&
        facts_number(machine->facts, "perf_event_paranoid") <= 2 && !replica_is_timed(workload))
        add_if_time(&wish, BLOCK_PROFILE, 2 * (PROFILE_SECONDS + pace.latency));
    return wish.added;
}

static bool has_sure_case(const Experiment *experiment)
{
    g_autoptr(Arena) arena = arena_new();
    bool sure = false;

    EACH (SearchFinding, finding, findings_read(arena, experiment)) {
        EACH (FoundCase, found, finding->cases)
            sure |= finding_sure_sign(found) != 0;
    }
    return sure;
}

/* An entry's first experiment is seldom the one whose finding is shown, unless the counts bear that out. */
static bool applies(const Experiment *experiment)
{
    ExperimentKind kind = experiment->kind;

    return experiment->matrix->explain && (kind == KIND_COMPARE || kind == KIND_RUN || kind == KIND_RECHECK ||
                                           (kind == KIND_ENTRY && has_sure_case(experiment)));
}

static PlannerStep extend(Round *next)
{
    const Analysis *analysis = analysis_new(next->arena, next->experiment, experiment_metric(next->experiment));
    int added = 0;

    /* A row gets its runs all at once, so one that has some has had its share of time. */
    EACH (Comparison, row, explanation_largest_changes(analysis, next->host->name)) {
        if (!explanation_is_planned(next->experiment, row))
            added += round_add_explanation(next, row->cell, row->variant, UNASKED_SECONDS);
    }
    return added ? PLANNER_ADDED : PLANNER_DONE;
}

const Planner causes_planner = {.purpose = BLOCK_TRACE, .applies = applies, .extend = extend};
