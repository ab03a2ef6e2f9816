#include "harness/agent/work/execution.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "harness/agent/instrument/instrument.h"
#include "harness/agent/os/usage.h"
#include "harness/agent/work/scrutiny.h"

/* How often the backend's memory is read during the first measured execution. In seconds. */
#define MEMORY_INTERVAL 0.004

/* Takes what the actions have asked for. */
static const char *take_asked(Side *side)
{
    const char *text = job_keep(side->job, side->actions.asked.text.data);

    buffer_clear(&side->actions.asked.text);
    return text;
}

/* Within a transaction the server's counters stand still. */
static bool ask(Side *side, ActionList list, const char **answer)
{
    bool ok = side->actions.session.transaction == 'T' || actions_play(&side->actions, list);

    *answer = take_asked(side);
    return ok;
}

pid_t execution_backend(const Side *side)
{
    return server_process(side->primary, side->actions.session.backend);
}

/* The instruments are told only of a change, so executions that follow each other at once are one stretch of work. */
static void set_working(Execution *execution, bool working)
{
    if (execution->phase != PHASE_MEASURE || execution->extra || execution->working == working)
        return;
    execution->working = working;
    instruments_call(execution->side, working ? MOMENT_WORK_START : MOMENT_WORK_END);
}

static bool begin(Execution *execution)
{
    Side *side = execution->side;
    Actions *actions = &side->actions;
    bool counted = execution->phase == PHASE_MEASURE && execution->count == 0 && !execution->extra;

    if (counted || !actions->repeated)
        execution->described = pool_new(side->job->pool, sizeof(ExecutionResult));
    if (execution->count == 0)
        execution->began = clock_now();
    execution->spent = 0;
    actions->rows = actions->bytes = 0;
    if (actions_next(actions, LIST_BEFORE, NULL))
        set_working(execution, false);
    if (!actions_play(actions, LIST_BEFORE) ||
        (execution->described && !ask(side, LIST_COUNTERS, &execution->described->before)))
        return false;
    if (execution->described)
        usage_reset_peak(execution_backend(side));
    execution->next = actions_next(actions, execution->phase == PHASE_EXPLAIN ? LIST_EXPLAINED : LIST_TIMED, NULL);
    if (counted && !actions->repeated && execution->next && execution->next->verb == VERB_STATEMENT)
        wire_reserve(&actions->session);
    return execution->next != NULL;
}

static double number_after(const char *text, const char *label)
{
    const char *found = text ? strstr(text, label) : NULL;

    return found ? strtod(found + strlen(label), NULL) : 0;
}

static bool describe(Execution *execution)
{
    Side *side = execution->side;
    ExecutionResult *described = execution->described;

    set_working(execution, false);
    execution->described = NULL;
    if (execution->phase == PHASE_MEASURE)
        side->result->counted = described;
    else
        side->result->first = described;
    described->program_kb = side->actions.program_kb;
    described->plan = take_asked(side);
    described->ns = (long long)(execution->spent * 1e9);
    described->rows = side->actions.rows;
    described->bytes = side->actions.bytes;
    if (!ask(side, LIST_COUNTERS, &described->after))
        return false;
    side->result->writes |= actions_next(&side->actions, LIST_BEFORE, NULL) ||
                            number_after(described->after, "xid=") != number_after(described->before, "xid=");
    return ask(side, LIST_SIZES, &described->sizes);
}

static bool reads_memory(const Execution *execution)
{
    return execution->described && execution->phase == PHASE_MEASURE && execution->next->verb == VERB_STATEMENT;
}

static void read_memory(Execution *execution)
{
    long long peak = usage_private_peak_kb(execution_backend(execution->side));

    if (peak > execution->described->backend_kb)
        execution->described->backend_kb = peak;
}

/* As action_wait(). A peak of memory can be told only soon after it, so it is also looked for during the action. */
static ActionState wait_for_action(Execution *execution, double seconds)
{
    Actions *actions = &execution->side->actions;

    for (double end = clock_now() + seconds; reads_memory(execution) && seconds > 2 * MEMORY_INTERVAL;) {
        ActionState state = action_wait(actions, MEMORY_INTERVAL);

        if (state != ACTION_BUSY)
            return state;
        read_memory(execution);
        seconds = end - clock_now();
    }
    return action_wait(actions, seconds);
}

static void keep_quickest_trace(Execution *execution)
{
    Side *side = execution->side;

    if (execution->phase == PHASE_MEASURE && (!side->result->trace || execution->spent < execution->quickest)) {
        side->result->trace = take_asked(side);
        execution->quickest = execution->spent;
    }
    buffer_clear(&side->actions.asked.text);
}

static void end_action(Execution *execution)
{
    Side *side = execution->side;
    Actions *actions = &side->actions;
    bool deducted = execution->next->deducted;

    if (execution->phase == PHASE_EXPLAIN) {
        execution->planning += number_after(buffer_text(&actions->asked.text), "\nPlanning Time: ");
        execution->executing += number_after(buffer_text(&actions->asked.text), "\nExecution Time: ");
        buffer_clear(&actions->asked.text);
    }
    execution->waiting = false;
    actions->timed = false;
    execution->next = actions_next(actions, execution->next->list, execution->next);
    /* Each execution has a count of its own. */
    if (side->request->common.counted && (deducted || !execution->next))
        set_working(execution, false);
    if (execution->next)
        return;
    if (side->request->traced)
        keep_quickest_trace(execution);
    execution->count++;
    if (execution->phase == PHASE_MEASURE && !execution->extra)
        side->result->executions = execution->count;
    execution->total += execution->spent;
    actions->repeated = true;
}

/* An EXPLAIN that fails must not spoil the work's own transaction. */
static bool ask_for_plan(Actions *actions, const ActionRequest *action)
{
    Wire *wire = &actions->session;

    if (wire->transaction != 'T')
        return action_play(actions, action);
    return action_try(actions, action, wire, "SAVEPOINT pgjoust", (WireReader){0}) && action_play(actions, action) &&
           action_try(actions, action, wire, "ROLLBACK TO pgjoust; RELEASE pgjoust", (WireReader){0});
}

/*
 * A plan is asked for once, and not where its lines would be counted as the statement's. A query that stands in for its
 * EXPLAIN ANALYZE is run in the trials whose tables are read.
 */
static bool play_plan(Execution *execution)
{
    Actions *actions = &execution->side->actions;

    if (!actions->repeated && !actions->request->common.covered &&
        (!execution->next->answer || actions->request->scrutiny >= SCRUTINY_TABLES)) {
        set_working(execution, false);
        if (!ask_for_plan(actions, execution->next))
            return false;
    }
    end_action(execution);
    return true;
}

bool execution_step(Execution *execution, double since, double seconds)
{
    Actions *actions = &execution->side->actions;

    if (!execution->next && execution->described)
        return describe(execution);
    if (!execution->next)
        return begin(execution);
    if (execution->next->verb == VERB_PLAN)
        return play_plan(execution);
    if (!execution->waiting) {
        actions->timed = !execution->extra && (actions->repeated || execution->phase == PHASE_MEASURE);
        set_working(execution, true);
        action_prepare(actions, execution->next);
        execution->waiting = true;
        since = clock_now();
    }
    double left = server_time_left(actions->server, execution->spent);
    ActionState state = wait_for_action(execution, seconds < left ? seconds : left);

    execution->spent += clock_now() - since;
    if (state == ACTION_DONE) {
        if (reads_memory(execution))
            read_memory(execution);
        action_finish(actions);
        end_action(execution);
    }
    if (state != ACTION_BUSY || server_time_left(actions->server, execution->spent) > 0)
        return state != ACTION_FAILED;
    action_give_up(actions);
    return false;
}

/*
 * Whether one more execution is needed, for a result that could not be read while it was timed. Work that has written
 * may not be repeatable, unless it has been repeated. If the first result was read, most trials make do with that.
 */
static bool needs_extra(const Side *side)
{
    if (!side->actions.log.missed)
        return false;
    return side->result->first ? side->request->scrutiny == SCRUTINY_FULL : !side->result->writes;
}

static bool play_extra(Side *side)
{
    Execution extra = {.side = side, .phase = PHASE_MEASURE, .extra = true};
    bool ok = true;

    while (ok && extra.count == 0)
        ok = execution_step(&extra, clock_now(), PROCESS_FOREVER);
    return ok;
}

/* The tables are read first, so that they show the same number of executions on each side. */
static bool describe_results(Side *side, double seconds)
{
    if (!scrutiny_read_tables(side, seconds) || (needs_extra(side) && !play_extra(side)) ||
        !scrutiny_break_ties(side, seconds))
        return false;
    scrutiny_add_answers(side);
    return true;
}

bool execution_end_phase(Execution *execution)
{
    Side *side = execution->side;
    SideResult *result = side->result;
    double seconds = execution->count ? clock_now() - execution->began : 0;
    long long cycle_ns = execution->count ? (long long)(seconds * 1e9) / execution->count : 0;

    assert(!execution->next && !execution->waiting);
    set_working(execution, false);
    if (execution->described && !describe(execution))
        return false;
    if (execution->phase == PHASE_WARMUP) {
        result->warmups = execution->count;
        result->warmup_cycle_ns = cycle_ns;
    } else if (execution->phase == PHASE_EXPLAIN) {
        result->explained = execution->count;
        result->planning_ns = (long long)(execution->planning * 1e6);
        result->executing_ns = (long long)(execution->executing * 1e6);
    } else {
        result->executed_ns = (long long)(execution->total * 1e9);
        result->cycle_ns = cycle_ns;
        return side->request->scrutiny == SCRUTINY_NONE || describe_results(side, seconds);
    }
    return true;
}
