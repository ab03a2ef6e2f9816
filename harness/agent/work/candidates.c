/*
 * Many statements in one session, each of which the instruments count by itself. One that fails, crashes the server or
 * hangs costs only itself.
 */
#include "harness/agent/work/work.h"

#include <string.h>

#include "harness/agent/instrument/instrument.h"

#define CONNECT_SECONDS 60
#define MOST_RESTARTS 8
#define MOST_ROWS ((size_t)2 << 20)
#define LONGEST_ERROR 200

/* After a backend's crash the postmaster needs a moment to exit. In seconds. */
#define EXIT_SECONDS 3.0
#define POLL 0.01

typedef struct {
    bool done;
    int restarts;
    Buffer rows;
} Candidates;

static void read_row(void *context, char letter, const char *body, size_t size)
{
    Buffer *rows = context;
    WireRow row = {.body = body, .size = size};

    if (letter != 'D' || rows->size + size > MOST_ROWS)
        return;
    for (int column = 0; wire_next_value(&row); column++) {
        buffer_append(rows, "\t", column > 0);
        buffer_append(rows, row.value, row.length);
    }
    buffer_append(rows, "\n", 1);
}

/* The candidate is NULL for SQL around it. */
static Played play(Side *side, const char *sql, const CandidateRequest *candidate)
{
    Wire *wire = &side->actions.session;

    wire_compose(wire, WIRE_SIMPLE, "", sql);
    if (candidate && candidate->input)
        wire->input = (Buffer){.data = (char *)candidate->input, .size = strlen(candidate->input)};
    if (candidate && candidate->asks)
        wire->reader = (WireReader){.read = read_row, .context = &((Candidates *)side->work_state)->rows};
    if (wire_wait(wire, server_limit(side->primary)) != WIRE_READY)
        return PLAYED_FATAL;
    wire_deliver(wire, wire->reader);
    return wire->error.count ? PLAYED_ERROR : PLAYED_OK;
}

static Played play_all(Side *side, Texts statements, const CandidateRequest *candidate)
{
    Played played = PLAYED_OK;

    for (size_t i = 0; played == PLAYED_OK && i < statements.count; i++)
        played = play(side, statements.items[i], candidate);
    return played;
}

static Played prepare_session(Side *side, const CandidateRequest *candidate)
{
    Wire *wire = &side->actions.session;
    Played played = PLAYED_OK;

    if (candidate->session == SESSION_NEW)
        wire_close(wire);
    if (!wire->fd && !wire_connect(wire, server_socket(side->primary).text, CONNECT_SECONDS))
        return PLAYED_FATAL;
    if (candidate->session == SESSION_CLEAN && wire->transaction != 'I')
        played = play(side, "ROLLBACK", NULL);
    if (candidate->session == SESSION_CLEAN && played == PLAYED_OK)
        played = play(side, "DISCARD ALL", NULL);
    return played == PLAYED_OK && candidate->opening ? play(side, candidate->opening, NULL) : played;
}

static void keep_text(Side *side, CandidateResult *result)
{
    Candidates *work = side->work_state;
    const char *error = message_get(&side->actions.session.error, "M", "");

    if (result->outcome == PLAYED_OK)
        result->text = job_keep(side->job, work->rows.data);
    else
        result->text = job_keep(side->job, path_format("%.*s", LONGEST_ERROR, error).text);
    buffer_clear(&work->rows);
}

static void play_candidate(Side *side, const CandidateRequest *candidate, CandidateResult *result)
{
    Played played = prepare_session(side, candidate);

    if (played == PLAYED_OK && candidate->warmed)
        played = play_all(side, candidate->reset, NULL);
    if (played == PLAYED_OK && candidate->warmed)
        played = play_all(side, candidate->statements, candidate);
    if (played == PLAYED_OK)
        played = play_all(side, candidate->reset, NULL);
    if (played == PLAYED_OK && !candidate->uncounted) {
        side->candidate = result;
        instruments_call(side, MOMENT_WORK_START);
    }
    result->outcome = played == PLAYED_OK ? play_all(side, candidate->statements, candidate) : played;
    keep_text(side, result);
    if (side->candidate && result->outcome != PLAYED_FATAL)
        instruments_call(side, MOMENT_WORK_END);
    side->candidate = NULL;
}

/* A session that has ended with an error of its own has done the server no harm. */
static bool recover(Side *side, CandidateResult *result)
{
    Candidates *work = side->work_state;
    Server *server = side->primary;

    wire_close(&side->actions.session);
    if (result->text && *result->text) {
        result->outcome = PLAYED_ERROR;
        return true;
    }
    for (double end = clock_now() + EXIT_SECONDS; server_is_alive(server) && clock_now() < end;)
        clock_sleep(POLL);
    server_crash(server);
    return ++work->restarts <= MOST_RESTARTS && server_start(server, NULL);
}

static bool run(Side *side, const Phase *phase, Span *span)
{
    const SurveyRequest *request = &side->request->survey;
    CandidateResult *results = pool_new(side->job->pool, request->candidates.count * sizeof *results);
    bool going = true;

    (void)phase;
    side->result->candidates.items = results;
    side->result->candidates.count = request->candidates.count;
    for (size_t i = 0; going && i < request->candidates.count && server_time_left(side->primary, 0) > 0; i++) {
        play_candidate(side, &request->candidates.items[i], &results[i]);
        going = results[i].outcome != PLAYED_FATAL || recover(side, &results[i]);
    }
    ((Candidates *)side->work_state)->done = true;
    span->end = clock_now();
    return true;
}

static bool is_done(const Side *side, const Phase *phase)
{
    return phase->kind != PHASE_MEASURE || ((const Candidates *)side->work_state)->done;
}

const Work candidates_work = {
    .name = "candidates", .state_size = sizeof(Candidates), .has_untimed_parts = true, .run = run, .is_done = is_done};
