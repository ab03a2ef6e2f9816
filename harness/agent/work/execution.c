#include "harness/agent/work/execution.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "harness/agent/os/usage.h"

#define SHOWN_ANSWER 2000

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

static bool begin(Execution *execution)
{
    Side *side = execution->side;
    Actions *actions = &side->actions;
    bool counted = execution->phase == PHASE_MEASURE && execution->count == 0;

    if (counted || !actions->repeated)
        execution->described = pool_new(side->job->pool, sizeof(ExecutionResult));
    execution->answer = (Answer){.text_limit = SHOWN_ANSWER};
    actions->answer = execution->described ? &execution->answer : NULL;
    execution->spent = 0;
    if (!actions_play(actions, LIST_BEFORE) ||
        (execution->described && !ask(side, LIST_COUNTERS, &execution->described->before)))
        return false;
    if (execution->described)
        usage_reset_peak(execution_backend(side));
    execution->next = actions_next(actions, execution->phase == PHASE_EXPLAIN ? LIST_EXPLAINED : LIST_TIMED, NULL);
    return execution->next != NULL;
}

static bool describe(Execution *execution)
{
    Side *side = execution->side;
    ExecutionResult *described = execution->described;
    Answer *answer = &execution->answer;

    execution->described = NULL;
    if (execution->phase == PHASE_MEASURE)
        side->result->counted = described;
    else
        side->result->first = described;
    described->backend_kb = usage_private_peak_kb(execution_backend(side));
    described->program_kb = side->actions.program_kb;
    described->plan = take_asked(side);
    described->ns = (long long)(execution->spent * 1e9);
    described->rows = answer->rows;
    described->set = (long long)(answer->set >> 16);
    described->order = (long long)(answer->order >> 16);
    described->answer = job_keep(side->job, buffer_text(&answer->text));
    buffer_clear(&answer->text);
    return ask(side, LIST_COUNTERS, &described->after) && ask(side, LIST_SIZES, &described->sizes);
}

static double milliseconds_after(const char *text, const char *label)
{
    const char *found = strstr(text, label);

    return found ? strtod(found + strlen(label), NULL) : 0;
}

static void end_action(Execution *execution)
{
    Actions *actions = &execution->side->actions;

    if (execution->phase == PHASE_EXPLAIN) {
        execution->planning += milliseconds_after(buffer_text(&actions->asked.text), "\nPlanning Time: ");
        execution->executing += milliseconds_after(buffer_text(&actions->asked.text), "\nExecution Time: ");
        buffer_clear(&actions->asked.text);
    }
    execution->waiting = false;
    execution->next = actions_next(actions, execution->next->list, execution->next);
    if (execution->next)
        return;
    execution->count++;
    execution->total += execution->spent;
    actions->repeated = true;
}

/* A plan is asked for once, and not where its lines would be counted as the statement's. */
static bool play_plan(Execution *execution)
{
    Actions *actions = &execution->side->actions;

    if (!actions->repeated && !actions->request->common.counts_key && !action_play(actions, execution->next))
        return false;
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
        action_prepare(actions, execution->next);
        execution->waiting = true;
        since = clock_now();
    }
    double limit = server_limit(actions->server), left = limit - execution->spent;
    ActionState state = action_wait(actions, seconds < left ? seconds : left);

    execution->spent += clock_now() - since;
    if (state == ACTION_DONE)
        end_action(execution);
    if (state != ACTION_BUSY || execution->spent < limit)
        return state != ACTION_FAILED;
    action_give_up(actions);
    return false;
}

bool execution_end_phase(Execution *execution)
{
    SideResult *result = execution->side->result;

    assert(!execution->next && !execution->waiting);
    if (execution->phase == PHASE_MEASURE) {
        result->executions = execution->count;
        result->executed_ns = (long long)(execution->total * 1e9);
    } else if (execution->phase == PHASE_EXPLAIN) {
        result->explained = execution->count;
        result->planning_ns = (long long)(execution->planning * 1e6);
        result->executing_ns = (long long)(execution->executing * 1e6);
    }
    return !execution->described || describe(execution);
}
