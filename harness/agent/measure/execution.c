#include "harness/agent/measure/execution.h"

#include <stdlib.h>
#include <string.h>

#include "harness/agent/measure/coverage.h"
#include "harness/agent/measure/usage.h"

#define SHOWN_ANSWER 2000

static Message *result_of(const Execution *execution)
{
    return &execution->instance->server.job->result;
}

static Path field(const Execution *execution, const char *name)
{
    return path_format("%s%s", execution->described, name);
}

/* Moves what the actions have asked for into the result. */
static void attach_asked(const Execution *execution, const char *name)
{
    Buffer *text = &execution->instance->actions.asked.text;

    if (text->size)
        message_add_bytes(result_of(execution), field(execution, name).text, text->data, text->size);
    buffer_clear(text);
}

/* Within a transaction the server's counters stand still. */
static bool ask(const Execution *execution, const char *list, const char *name)
{
    Actions *actions = &execution->instance->actions;
    bool ok = actions->session.transaction == 'T' || actions_play(actions, list);

    attach_asked(execution, name);
    return ok;
}

static pid_t backend_of(const Execution *execution)
{
    return server_process(&execution->instance->server, execution->instance->actions.session.backend);
}

static void note_peak(Execution *execution)
{
    long long peak = usage_private_peak_kb(backend_of(execution));

    execution->peak_kb = peak > execution->peak_kb ? peak : execution->peak_kb;
}

static bool begin(Execution *execution)
{
    Actions *actions = &execution->instance->actions;
    bool counted = execution->phase == PHASE_MEASURE && execution->count == 0;

    execution->described = counted ? "counted_" : actions->repeated ? NULL : "first_";
    execution->answer = (Answer){.text_limit = SHOWN_ANSWER};
    actions->answer = execution->described ? &execution->answer : NULL;
    execution->spent = 0;
    execution->peak_kb = 0;
    if (!actions_play(actions, "before") || (execution->described && !ask(execution, "counters", "before")))
        return false;
    if (execution->described)
        usage_reset_peak(backend_of(execution));
    if (counted)
        coverage_begin(execution->instance);
    execution->next = message_find(execution->instance->server.job->request,
                                   execution->phase == PHASE_EXPLAIN ? "explained" : "timed", NULL);
    return execution->next != NULL;
}

static bool describe(Execution *execution)
{
    Message *result = result_of(execution);
    Answer *answer = &execution->answer;

    note_peak(execution);
    attach_asked(execution, "plan");
    message_add_int(result, field(execution, "ns").text, (long long)(execution->spent * 1e9));
    message_add_int(result, field(execution, "rows").text, answer->rows);
    message_add_int(result, field(execution, "set").text, (long long)(answer->set >> 16));
    message_add_int(result, field(execution, "order").text, (long long)(answer->order >> 16));
    message_add_bytes(result, field(execution, "answer").text, buffer_text(&answer->text), answer->text.size);
    message_add_int(result, field(execution, "backend_kb").text, execution->peak_kb);
    message_add_int(result, field(execution, "program_kb").text, execution->instance->actions.program_kb);
    buffer_clear(&answer->text);
    return ask(execution, "counters", "after") && ask(execution, "sizes", "sizes");
}

static double milliseconds_after(const char *text, const char *label)
{
    const char *found = strstr(text, label);

    return found ? strtod(found + strlen(label), NULL) : 0;
}

static bool end_action(Execution *execution)
{
    Actions *actions = &execution->instance->actions;

    if (execution->phase == PHASE_EXPLAIN) {
        execution->planning += milliseconds_after(buffer_text(&actions->asked.text), "\nPlanning Time: ");
        execution->executing += milliseconds_after(buffer_text(&actions->asked.text), "\nExecution Time: ");
        buffer_clear(&actions->asked.text);
    }
    execution->waiting = false;
    execution->next = message_find(actions->server->job->request, execution->next->name.data, execution->next);
    if (execution->next)
        return true;
    execution->count++;
    execution->total += execution->spent;
    actions->repeated = true;
    if (execution->phase == PHASE_MEASURE && execution->count == 1)
        coverage_end(execution->instance, execution->spent);
    return !execution->described || describe(execution);
}

bool execution_step(Execution *execution, double since, double seconds)
{
    Actions *actions = &execution->instance->actions;

    if (!execution->next)
        return begin(execution);
    if (action_is(execution->next, "plan"))
        return (actions->repeated || message_find(actions->server->job->request, "coverage", NULL) ||
                action_play(actions, execution->next)) &&
               end_action(execution);
    if (!execution->waiting) {
        action_prepare(actions, execution->next);
        execution->waiting = true;
        since = clock_now();
    }
    double left = actions_limit(actions) - execution->spent;
    ActionState state = action_wait(actions, seconds < left ? seconds : left);

    execution->spent += clock_now() - since;
    if (state != ACTION_BUSY)
        return state == ACTION_DONE && end_action(execution);
    if (execution->spent < actions_limit(actions))
        return true;
    action_give_up(actions);
    return false;
}

void execution_begin_phase(Execution *execution, Instance *instance, Phase phase)
{
    *execution = (Execution){.instance = instance, .phase = phase};
}

void execution_end_phase(const Execution *execution)
{
    Message *result = result_of(execution);

    if (execution->phase == PHASE_MEASURE) {
        message_add_int(result, "executions", execution->count);
        message_add_int(result, "executed_ns", (long long)(execution->total * 1e9));
    } else if (execution->phase == PHASE_EXPLAIN) {
        message_add_int(result, "explained", execution->count);
        message_add_int(result, "planning_ns", (long long)(execution->planning * 1e6));
        message_add_int(result, "executing_ns", (long long)(execution->executing * 1e6));
    }
}
