#include "harness/agent/measure/actions.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "harness/agent/os/pids.h"

#define CONNECT_SECONDS 60
#define SANDBOX_SECONDS 0.1
#define MOST_ASKED ((size_t)64 << 10)

/* The states of an unknown table, object, function, column, schema and prepared statement. */
#define UNDEFINED_STATES "42P01 42704 42883 42703 3F000 26000"

const ActionRequest *actions_next(const Actions *actions, ActionList list, const ActionRequest *after)
{
    const ActionRequest *all = actions->request->actions.items;

    for (size_t i = after ? (size_t)(after - all) + 1 : 0; i < actions->request->actions.count; i++) {
        if (all[i].list == list)
            return &all[i];
    }
    return NULL;
}

static bool is_program(const ActionRequest *action)
{
    return action->verb == VERB_PROGRAM || action->verb == VERB_CLIENT;
}

static int number_of(const Actions *actions, const ActionRequest *action)
{
    return (int)(action - actions->request->actions.items);
}

static WireMode mode_of(const Actions *actions, const ActionRequest *action)
{
    QueryProtocol protocol = actions->request->protocol;

    if (action->verb != VERB_STATEMENT || protocol == QUERY_SIMPLE)
        return WIRE_SIMPLE;
    if (protocol == QUERY_EXTENDED)
        return WIRE_EXTENDED;
    return actions->repeated ? WIRE_PREPARED : WIRE_PREPARE;
}

static void start_program(Actions *actions, int gate)
{
    const Server *server = actions->server;
    const ActionRequest *action = actions->action;
    Ties ties = {.grouped = true, .death_signal = SIGKILL};
    Words argv = {0};

    words_add_texts(&argv, action->words, NULL);
    const char *const *words = (const char *const *)argv.items;

    if (!argv.count)
        actions->program = -1;
    else if (action->verb == VERB_CLIENT)
        actions->program = server_spawn_tied(server, server->client.text, "action", words, NULL, ties);
    else
        actions->program = server_spawn_program(server, "action", words, ties, gate);
    words_clear(&argv);
}

/*
 * To make a sandbox takes milliseconds, which must not count as the program's. It is ready once it reads from the gate.
 */
static void prepare_program(Actions *actions)
{
    char waiting_in[64] = "";
    int gate[2];

    folder_make_empty(server_program_folder(actions->server).text, &(Fault){0});
    if (!actions->server->job->options.sandboxed || !process_pipe(gate))
        return;
    start_program(actions, gate[0]);
    close(gate[0]);
    actions->gate = gate[1];
    for (double end = clock_now() + SANDBOX_SECONDS; clock_now() < end && !strstr(waiting_in, "pipe");
         clock_sleep(0.001))
        process_read(process_inner(actions->program), "wchan", waiting_in, sizeof waiting_in);
}

static void open_gate(Actions *actions)
{
    if (actions->gate)
        close(actions->gate);
    actions->gate = 0;
}

void action_prepare(Actions *actions, const ActionRequest *action)
{
    const char *sql = action->words.count ? action->words.items[0] : NULL;
    bool on_replica = action->verb == VERB_REPLICA;
    const Server *server = on_replica ? actions->replica : actions->server;

    actions->action = action;
    actions->wire = NULL;
    if (action->verb == VERB_PROGRAM)
        prepare_program(actions);
    if (!sql || is_program(action))
        return;
    Wire *wire = actions->wire = on_replica ? &actions->replica_session : &actions->session;
    WireMode mode = mode_of(actions, action);

    if (!wire->fd && !(server->job && wire_connect(wire, server_socket(server).text, CONNECT_SECONDS)))
        return;
    actions->asked.text_limit = MOST_ASKED;
    wire->answer = action->verb == VERB_STATEMENT                          ? actions->answer
                   : action->verb == VERB_ASK || action->verb == VERB_PLAN ? &actions->asked
                                                                           : NULL;
    wire_compose(wire, mode, mode == WIRE_SIMPLE ? "" : path_format("pgjoust_%d", number_of(actions, action)).text,
                 sql);
}

static ActionState fail(Actions *actions, int status)
{
    const Job *job = actions->server->job;
    const Message *error = actions->wire ? &actions->wire->error : &(Message){0};

    actions->status = status;
    actions->result->failure = pool_new(job->pool, sizeof(ActionFailure));
    *actions->result->failure = (ActionFailure){.action = number_of(actions, actions->action),
                                                .severity = job_keep(job, message_get(error, "V", NULL)),
                                                .message = job_keep(job, message_get(error, "M", NULL)),
                                                .detail = job_keep(job, message_get(error, "D", NULL)),
                                                .hint = job_keep(job, message_get(error, "H", NULL)),
                                                .context = job_keep(job, message_get(error, "W", NULL)),
                                                .position = message_get_int(error, "P", 0)};
    return ACTION_FAILED;
}

void action_give_up(Actions *actions)
{
    fail(actions, PROCESS_RUNNING);
}

static bool may_fail(const Actions *actions)
{
    const char *state = message_get(&actions->wire->error, "C", "none");

    return actions->wire->transaction != 'E' &&
           (actions->action->verb == VERB_PLAN ||
            (actions->action->verb == VERB_RESET && !actions->repeated && strstr(UNDEFINED_STATES, state)));
}

static ActionState wait_for_sql(Actions *actions, double seconds)
{
    WireState state = wire_wait(actions->wire, seconds);

    if (state == WIRE_BUSY)
        return ACTION_BUSY;
    if (state == WIRE_READY && (!actions->wire->error.count || may_fail(actions)))
        return ACTION_DONE;
    return fail(actions, 1);
}

static ActionState wait_for_program(Actions *actions, double seconds)
{
    if (!actions->program)
        start_program(actions, 0);
    open_gate(actions);
    int status = process_wait_measured(actions->program, seconds, &actions->program_kb);

    if (status == PROCESS_RUNNING)
        return ACTION_BUSY;
    actions->program = 0;
    if (status != 0)
        return fail(actions, 1);
    return ACTION_DONE;
}

ActionState action_wait(Actions *actions, double seconds)
{
    if (actions->wire)
        return wait_for_sql(actions, seconds);
    if (is_program(actions->action))
        return wait_for_program(actions, seconds);
    if (actions->action->verb == VERB_CRASH) {
        actions_close(actions);
        if (!server_crash(actions->server))
            return fail(actions, PROCESS_RUNNING);
    } else if (actions->action->verb != VERB_START || !server_start(actions->server, NULL)) {
        return fail(actions, 1);
    }
    return ACTION_DONE;
}

bool action_play(Actions *actions, const ActionRequest *action)
{
    action_prepare(actions, action);
    ActionState state = action_wait(actions, server_limit(actions->server));

    if (state == ACTION_BUSY)
        action_give_up(actions);
    return state == ACTION_DONE;
}

bool actions_play(Actions *actions, ActionList list)
{
    for (const ActionRequest *action = NULL; (action = actions_next(actions, list, action));) {
        if (!action_play(actions, action))
            return false;
    }
    return true;
}

void actions_close(Actions *actions)
{
    if (actions->program > 0) {
        kill(-actions->program, SIGKILL);
        process_finish(actions->program, 0);
    }
    open_gate(actions);
    actions->program = 0;
    actions->wire = NULL;
    wire_close(&actions->session);
    wire_close(&actions->replica_session);
}
