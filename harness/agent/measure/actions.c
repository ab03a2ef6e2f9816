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

bool action_is(const Field *action, const char *verb)
{
    return strcmp(action->value.data, verb) == 0;
}

/* The next of an action's words, or NULL. */
static const char *word_after(const Field *action, const char *word)
{
    word += strlen(word) + 1;
    return word <= action->value.data + action->value.size ? word : NULL;
}

static bool is_program(const Field *action)
{
    return action_is(action, "program") || action_is(action, "client");
}

static int number_of(const Actions *actions, const Field *action)
{
    int number = 0;

    for (const Field *other = NULL;
         (other = message_find(actions->server->job->request, action->name.data, other)) != action;)
        number++;
    return number;
}

static WireMode mode_of(const Actions *actions, const Field *action)
{
    const char *protocol = message_get(actions->server->job->request, "protocol", "simple");

    if (!action_is(action, "statement") || strcmp(protocol, "simple") == 0)
        return WIRE_SIMPLE;
    return strcmp(protocol, "extended") == 0 ? WIRE_EXTENDED : actions->repeated ? WIRE_PREPARED : WIRE_PREPARE;
}

static void start_program(Actions *actions, int gate)
{
    const Server *server = actions->server;
    const Field *action = actions->action;
    Ties ties = {.grouped = true, .death_signal = SIGKILL};
    Words argv = {0};

    for (const char *word = action->value.data; (word = word_after(action, word));)
        words_add(&argv, word);
    const char *const *words = (const char *const *)argv.items;

    actions->program = !argv.count ? -1
                       : action_is(action, "client")
                           ? server_spawn_tied(server, server->client.text, "action", words, NULL, ties)
                           : server_spawn_program(server, "action", words, ties, gate);
    words_clear(&argv);
}

/*
 * To make a sandbox takes milliseconds, which must not count as the program's. It is ready once it reads from the gate.
 */
static void prepare_program(Actions *actions)
{
    char waiting_in[64] = "";
    int gate[2];

    folder_make_empty(server_program_folder(actions->server).text, &(Fault){""});
    if (!job_is_sandboxed(actions->server->job) || !process_pipe(gate))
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

void action_prepare(Actions *actions, const Field *action)
{
    const char *sql = word_after(action, action->value.data);
    bool on_replica = action_is(action, "replica");
    const Server *server = on_replica ? actions->replica : actions->server;

    actions->action = action;
    actions->wire = NULL;
    if (action_is(action, "program"))
        prepare_program(actions);
    if (!sql || is_program(action))
        return;
    Wire *wire = actions->wire = on_replica ? &actions->replica_session : &actions->session;
    WireMode mode = mode_of(actions, action);

    if (!wire->fd && !(server->job && wire_connect(wire, server_socket(server).text, CONNECT_SECONDS)))
        return;
    actions->asked.text_limit = MOST_ASKED;
    wire->answer = action_is(action, "statement")                          ? actions->answer
                   : action_is(action, "ask") || action_is(action, "plan") ? &actions->asked
                                                                           : NULL;
    wire_compose(wire, mode, mode == WIRE_SIMPLE ? "" : path_format("pgjoust_%d", number_of(actions, action)).text,
                 sql);
}

static ActionState fail(Actions *actions, int status)
{
    Message *result = &actions->server->job->result;
    const Message *error = actions->wire ? &actions->wire->error : &(Message){0};

    actions->status = status;
    message_add(result, "failed_list", actions->action->name.data);
    message_add_int(result, "failed_action", number_of(actions, actions->action));
    for (size_t i = 0; i < error->count; i++)
        message_add(result, path_format("error_%s", error->fields[i].name.data).text, error->fields[i].value.data);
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
           (action_is(actions->action, "plan") ||
            (action_is(actions->action, "reset") && !actions->repeated && strstr(UNDEFINED_STATES, state)));
}

static ActionState wait_for_sql(Actions *actions, double seconds)
{
    WireState state = wire_wait(actions->wire, seconds);

    if (state == WIRE_BUSY)
        return ACTION_BUSY;
    return state == WIRE_READY && (!actions->wire->error.count || may_fail(actions)) ? ACTION_DONE : fail(actions, 1);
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
    return status == 0 ? ACTION_DONE : fail(actions, 1);
}

ActionState action_wait(Actions *actions, double seconds)
{
    if (actions->wire)
        return wait_for_sql(actions, seconds);
    if (is_program(actions->action))
        return wait_for_program(actions, seconds);
    if (action_is(actions->action, "crash")) {
        actions_close(actions);
        return server_crash(actions->server) ? ACTION_DONE : fail(actions, PROCESS_RUNNING);
    }
    return action_is(actions->action, "start") && server_start(actions->server, NULL) ? ACTION_DONE : fail(actions, 1);
}

double actions_limit(const Actions *actions)
{
    return (double)message_get_int(actions->server->job->request, "action_limit", 60);
}

bool action_play(Actions *actions, const Field *action)
{
    action_prepare(actions, action);
    ActionState state = action_wait(actions, actions_limit(actions));

    if (state == ACTION_BUSY)
        action_give_up(actions);
    return state == ACTION_DONE;
}

bool actions_play(Actions *actions, const char *list)
{
    for (const Field *action = NULL; (action = message_find(actions->server->job->request, list, action));) {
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
