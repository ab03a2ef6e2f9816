#include "harness/agent/measure/actions.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "harness/agent/os/beneath.h"
#include "harness/agent/os/pids.h"
#include "harness/agent/session/cache.h"

#define CONNECT_SECONDS 60
#define SANDBOX_SECONDS 0.1
#define CHUNK 65536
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

static bool is_described(const Actions *actions)
{
    return actions->action->answer > 0 && actions->request->scrutiny > SCRUTINY_NONE;
}

/* A timed program's output is discarded, so that no reader slows it down. */
static void start_program(Actions *actions, int gate)
{
    const Server *server = actions->server;
    const ActionRequest *action = actions->action;
    Ties ties = {.grouped = true, .death_signal = SIGKILL};
    Words argv = {0};
    int output[2] = {0};

    if (is_described(actions) && !actions->timed && process_pipe(output))
        actions->output = output[0];
    words_add_texts(&argv, action->words, NULL);
    const char *const *words = (const char *const *)argv.items;

    if (!argv.count)
        actions->program = -1;
    else if (action->verb == VERB_CLIENT)
        actions->program = server_spawn_tied(server, server->client.text, "action", words, NULL, ties);
    else
        actions->program = server_spawn_program(server, "action", words, ties, gate, output[1]);
    if (actions->output)
        close(output[1]);
    words_clear(&argv);
}

/* An execution's programs share a folder, which is empty for the first. */
static bool follows_a_program(const Actions *actions)
{
    const ActionRequest *action = actions->action;

    return number_of(actions, action) > 0 && action[-1].verb == VERB_PROGRAM && action[-1].list == LIST_BEFORE;
}

/*
 * To make a sandbox takes milliseconds, which must not count as the program's. It is ready once it reads from the gate.
 */
static void prepare_program(Actions *actions)
{
    char waiting_in[64] = "";
    int gate[2];

    if (!follows_a_program(actions))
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

static void append_asked(Actions *actions, const char *bytes, size_t size)
{
    size_t room = MOST_ASKED - actions->asked.text.size;

    buffer_append(&actions->asked.text, bytes, size < room ? size : room);
}

static void read_asked(void *actions, char letter, const char *body, size_t size)
{
    WireRow row = {.body = body, .size = size};

    if (letter != 'D')
        return;
    for (int column = 0; wire_next_value(&row); column++) {
        append_asked(actions, "|", column > 0);
        append_asked(actions, row.value, row.length);
    }
    append_asked(actions, "\n", 1);
}

static const char *next_text(WireRow *row, Pool *pool)
{
    if (!wire_next_value(row) || !row->value)
        return "";
    return memcpy(pool_new(pool, row->length + 1), row->value, row->length);
}

static void read_listed(void *context, char letter, const char *body, size_t size)
{
    Actions *actions = context;
    Pool *pool = actions->server->job->pool;
    WireRow row = {.body = body, .size = size};

    if (letter != 'D')
        return;
    ListedTable table = {0};

    table.name = next_text(&row, pool);
    table.sql = next_text(&row, pool);
    table.partial = *next_text(&row, pool) == 't';
    table.numbered = *next_text(&row, pool) == 't';
    table.unchanged = *next_text(&row, pool) == 't';
    table.resized = *next_text(&row, pool) == 't';
    if (table.unchanged && (actions->request->scrutiny < SCRUTINY_FULL || actions->in_suite))
        return;
    if (actions->table_count < ACTIONS_MOST_TABLES)
        actions->tables[actions->table_count++] = table;
    else if (!table.unchanged)
        actions->tables[ACTIONS_MOST_TABLES - 1] = (ListedTable){.name = "and others"};
}

static WireReader reader_of(Actions *actions)
{
    ActionVerb verb = actions->action->verb;

    if (verb == VERB_ASK || (verb == VERB_PLAN && !actions->action->answer))
        return (WireReader){.read = read_asked, .context = actions};
    if (verb == VERB_LIST)
        return (WireReader){.read = read_listed, .context = actions};
    if (is_described(actions) && !actions->timed)
        return digest_reader(&actions->log.reading.digest);
    return (WireReader){0};
}

static void compose(Actions *actions, Wire *wire, WireMode mode, const char *sql, WireReader reader)
{
    const Server *server = wire == &actions->session ? actions->server : actions->replica;
    int number = number_of(actions, actions->action);

    actions->wire = wire;
    if (!wire->fd && !(server->job && wire_connect(wire, server_socket(server).text, CONNECT_SECONDS)))
        return;
    wire_compose(wire, mode, mode == WIRE_SIMPLE ? "" : path_format("pgjoust_%d", number).text, sql);
    wire->reader = reader;
}

/* The last one stays in memory. side_open() has checked the uploads. */
static Buffer read_input(Actions *actions, const char *blob)
{
    if (!actions->input.blob || strcmp(actions->input.blob, blob) != 0) {
        buffer_clear(&actions->input.rows);
        buffer_append(&actions->input.rows, "", 0);
        if (!file_read(cache_use(actions->server->job->work, "blobs", blob).text, INT32_MAX, &actions->input.rows))
            buffer_clear(&actions->input.rows);
    }
    actions->input.blob = blob;
    return actions->input.rows;
}

void action_prepare(Actions *actions, const ActionRequest *action)
{
    actions->action = action;
    actions->wire = NULL;
    actions->log.reading.digest.thorough = actions->request->scrutiny == SCRUTINY_FULL;
    if (action->verb == VERB_PROGRAM)
        prepare_program(actions);
    if (action->words.count > 0 && !is_program(action))
        compose(actions, action->verb == VERB_REPLICA ? &actions->replica_session : &actions->session,
                mode_of(actions, action), action->words.items[0], reader_of(actions));
    if (action->input && actions->wire)
        actions->wire->input = read_input(actions, action->input);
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

    if (actions->action->verb == VERB_PLAN || actions->action->verb == VERB_LIST)
        return true;
    return actions->wire->transaction != 'E' && actions->action->verb == VERB_RESET && !actions->repeated &&
           strstr(UNDEFINED_STATES, state);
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

/* Adds one more part of a file or a pipe to the program's output. False at its end. */
static bool read_output(Actions *actions, int fd)
{
    static char chunk[CHUNK];
    ssize_t size = read(fd, chunk, sizeof chunk);

    digest_add_output(&actions->log.reading.digest, chunk, size > 0 ? (size_t)size : 0);
    return size > 0;
}

static void close_output(Actions *actions)
{
    if (actions->output)
        close(actions->output);
    actions->output = 0;
}

/* A child that the program leaves behind may hold the pipe open, so the program's end is also the output's. */
static int wait_reading(Actions *actions, double seconds)
{
    double end = clock_now() + seconds;
    int status = PROCESS_RUNNING;

    while (actions->output && status == PROCESS_RUNNING && clock_now() < end) {
        if (poll(&(struct pollfd){.fd = actions->output, .events = POLLIN}, 1, 1) <= 0)
            status = process_wait_measured(actions->program, 0, &actions->program_kb);
        else if (!read_output(actions, actions->output))
            close_output(actions);
    }
    if (status == PROCESS_RUNNING && !actions->output)
        return process_wait_measured(actions->program, end > clock_now() ? end - clock_now() : 0, &actions->program_kb);
    while (status != PROCESS_RUNNING && actions->output) {
        if (poll(&(struct pollfd){.fd = actions->output, .events = POLLIN}, 1, 0) <= 0 ||
            !read_output(actions, actions->output))
            close_output(actions);
    }
    return status;
}

static ActionState wait_for_program(Actions *actions, double seconds)
{
    if (!actions->program)
        start_program(actions, 0);
    open_gate(actions);
    int status = wait_reading(actions, seconds);

    if (status == PROCESS_RUNNING)
        return ACTION_BUSY;
    actions->program = 0;
    if (status != 0)
        return fail(actions, 1);
    return ACTION_DONE;
}

static void close_sessions(Actions *actions)
{
    actions->wire = NULL;
    wire_close(&actions->session);
    wire_close(&actions->replica_session);
}

ActionState action_wait(Actions *actions, double seconds)
{
    if (actions->wire)
        return wait_for_sql(actions, seconds);
    if (is_program(actions->action))
        return wait_for_program(actions, seconds);
    if (actions->action->verb == VERB_CRASH) {
        close_sessions(actions);
        if (!server_crash(actions->server))
            return fail(actions, PROCESS_RUNNING);
    } else if (actions->action->verb != VERB_START || !server_start(actions->server, NULL)) {
        return fail(actions, 1);
    }
    return ACTION_DONE;
}

/* A file that the program has written is part of its output, if an argument names it: as F, -fF or --file=F. */
static void read_files(Actions *actions)
{
    Texts words = actions->action->words;

    for (size_t i = 1; i < words.count; i++) {
        const char *name = words.items[i];

        if (text_starts_with(name, "--") && strchr(name, '='))
            name = strchr(name, '=') + 1;
        else if (name[0] == '-' && name[1])
            name += 2;
        int fd = beneath_open(server_program_folder(actions->server).text, name, O_RDONLY);

        while (fd >= 0 && read_output(actions, fd))
            continue;
        if (fd >= 0)
            close(fd);
    }
}

static void finish_program(Actions *actions)
{
    Answer *reading = &actions->log.reading;

    digest_add_output(&reading->digest, "", 0);
    if (!actions->timed)
        read_files(actions);
    reading->rows = (long long)reading->digest.count;
    reading->unread = actions->timed;
    answer_log_add(&actions->log, actions->action->answer, FROM_PROGRAM);
}

void action_finish(Actions *actions)
{
    Wire *wire = actions->wire;

    if (wire && actions->action->verb == VERB_STATEMENT) {
        actions->rows += wire->rows;
        actions->bytes += wire->bytes;
    }
    if (wire && is_described(actions) && !wire->error.count)
        answer_log_add_statement(&actions->log, actions->action->answer, wire);
    else if (wire)
        wire_deliver(wire, wire->reader);
    else if (is_described(actions))
        finish_program(actions);
}

bool action_play(Actions *actions, const ActionRequest *action)
{
    action_prepare(actions, action);
    ActionState state = action_wait(actions, server_time_left(actions->server, 0));

    if (state == ACTION_BUSY)
        action_give_up(actions);
    if (state == ACTION_DONE)
        action_finish(actions);
    return state == ACTION_DONE;
}

bool action_try(Actions *actions, const ActionRequest *action, Wire *wire, const char *sql, WireReader reader)
{
    actions->action = action;
    compose(actions, wire, WIRE_SIMPLE, sql, reader);
    WireState state = wire_wait(wire, server_time_left(actions->server, 0));

    if (state == WIRE_READY)
        wire_deliver(wire, reader);
    else
        fail(actions, state == WIRE_BUSY ? PROCESS_RUNNING : 1);
    return state == WIRE_READY;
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
    close_output(actions);
    actions->program = 0;
    close_sessions(actions);
    answer_log_clear(&actions->log);
    buffer_clear(&actions->input.rows);
    actions->input.blob = NULL;
}
