/*
 * Counts the instructions of the timed actions, on a server that runs under callgrind (see data/valgrind.h).
 *
 * A process writes out its counts when it ends, and a session also when it is told to close a prepared statement. So
 * the session gets such a mark before the work and after it, and the files that appear in between are the work's: the
 * session's, and those of every process that has started since, such as a parallel worker or a program's backend.
 */
#include "harness/agent/instrument/instrument.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/agent/data/valgrind.h"
#include "harness/agent/instrument/inclusive.h"

#define LARGEST_FILE ((size_t)64 << 20)

/* The results of a block's sides share one message. */
#define LARGEST_GRAPH (PROTOCOL_MAX_FRAME / PROTOCOL_MAX_SIDES * 3 / 4)

/* In seconds. A process that began with the work is mostly about to end with it. */
#define POLL 0.002
#define TIME_TO_END 10.0

typedef struct {
    CallGraph graph;
    Pids earlier, ignored; /* the processes from before the work, and their own ids but for the session's */
    bool marked;           /* a file of the session's was taken */
    long long execution;   /* from 0 */
    long long sums[PROTOCOL_MOST_COUNTS];
} Counting;

static bool is_wanted(const SideRequest *request)
{
    return request->common.counted;
}

static void fail(Side *side, const char *why)
{
    if (!side->result->count_error)
        side->result->count_error = why;
}

/* A file that is still being written stays. */
static void take_file(Side *side, Counting *counting, const char *folder, const char *name, int sign)
{
    bool of_server = text_starts_with(name, VALGRIND_SERVER);
    pid_t pid = of_server ? (pid_t)strtol(name + strlen(VALGRIND_SERVER), NULL, 10) : 0;
    Buffer text = {0};

    file_read_open(beneath_open(folder, name, O_RDONLY), LARGEST_FILE, &text);
    if (call_graph_is_whole(buffer_text(&text))) {
        if (sign && !pids_contain(&counting->ignored, pid) && !call_graph_add(&counting->graph, text.data, sign))
            fail(side, "callgrind wrote a file that cannot be read");
        counting->marked |= pid == side->actions.session.backend;
        unlink(JOIN(folder, name));
    }
    buffer_clear(&text);
}

/* Adds the files that are there to the graph, with this sign. With 0 they are dropped. */
static void take_files(Side *side, Counting *counting, int sign)
{
    Path folder = server_counts_folder(side->primary);
    DIR *listing = opendir(folder.text);

    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        take_file(side, counting, folder.text, entry->d_name, sign);
    if (listing)
        closedir(listing);
}

static bool has_ended(pid_t pid)
{
    char state = process_state(pid, NULL);

    return !state || state == 'Z';
}

static bool is_done_in_session(const Side *side)
{
    const ActionRequest *first = actions_next(&side->actions, LIST_TIMED, NULL);

    return side->candidate || (first->verb != VERB_PROGRAM && first->verb != VERB_CLIENT);
}

/* The session has written its file by the time that it answers. */
static void mark(Side *side, Counting *counting, int sign)
{
    Wire *session = &side->actions.session;

    take_files(side, counting, sign);
    if (!is_done_in_session(side))
        return;
    counting->marked = false;
    wire_compose(session, WIRE_CLOSE, "pgjoust_mark", "");
    wire_wait(session, server_limit(side->primary));
    take_files(side, counting, sign);
    if (!counting->marked)
        fail(side, "the session wrote no counts; its server may lack symbols, or be built with link-time optimisation");
}

static void add_to_execution(Counting *counting, long long total_before)
{
    if (counting->execution < PROTOCOL_MOST_COUNTS)
        counting->sums[counting->execution] += counting->graph.total - total_before;
}

/*
 * What lies between two marks that follow each other is the cost of a mark itself, and is taken off. A candidate does
 * without that, since a mark takes longer than most candidates.
 */
static void start_work(Side *side, void *state, double seconds)
{
    Counting *counting = state;
    long long before = counting->graph.total;

    (void)seconds;
    counting->execution = side->result->executions;
    pids_clear(&counting->earlier);
    pids_clear(&counting->ignored);
    pids_add_children(&counting->earlier, side->primary->postmaster);
    for (size_t i = 0; i < counting->earlier.count; i++) {
        pid_t own_id = process_own_id(counting->earlier.items[i]);

        if (own_id != side->actions.session.backend || !is_done_in_session(side))
            pids_add(&counting->ignored, own_id);
    }
    mark(side, counting, 0);
    if (is_done_in_session(side) && !side->candidate)
        mark(side, counting, -1);
    add_to_execution(counting, before);
}

static void await_newcomers(const Side *side, const Counting *counting)
{
    double end = clock_now() + TIME_TO_END;
    Pids all = {0};

    pids_add_children(&all, side->primary->postmaster);
    for (size_t i = 0; i < all.count; i++) {
        while (!pids_contain(&counting->earlier, all.items[i]) && !has_ended(all.items[i]) && clock_now() < end)
            clock_sleep(POLL);
    }
    pids_clear(&all);
}

static void describe_candidate(Side *side, CallGraph *graph)
{
    const SurveyRequest *survey = &side->request->survey;

    side->candidate->total = graph->total;
    side->candidate->inside = inclusive_cost(graph, survey->changed_functions, (Texts){0});
    side->candidate->around = inclusive_cost(graph, survey->changed_functions, survey->calling_functions);
    call_graph_clear(graph);
}

static void end_work(Side *side, void *state, double seconds)
{
    Counting *counting = state;
    long long before = counting->graph.total;

    (void)seconds;
    await_newcomers(side, counting);
    mark(side, counting, !side->candidate && side->actions.action->deducted ? -1 : 1);
    if (side->candidate)
        describe_candidate(side, &counting->graph);
    else
        add_to_execution(counting, before);
}

static void end_trial(Side *side, void *state, double seconds)
{
    Counting *counting = state;
    Buffer text = {0};

    (void)seconds;
    side->result->instructions = counting->graph.total;
    for (long long i = 0; i <= counting->execution && i < PROTOCOL_MOST_COUNTS; i++)
        side_add_probe(side, job_keep(side->job, path_format(PROTOCOL_COUNT "%lld", i + 1).text), counting->sums[i]);
    if (side->request->with_call_graph) {
        call_graph_write(&counting->graph, LARGEST_GRAPH, &text);
        side->result->call_graph = job_keep(side->job, text.data);
    }
    buffer_clear(&text);
    call_graph_clear(&counting->graph);
    pids_clear(&counting->earlier);
    pids_clear(&counting->ignored);
}

const Instrument callgrind_instrument = {
    .is_wanted = is_wanted,
    .state_size = sizeof(Counting),
    .hooks = {[MOMENT_WORK_START] = start_work, [MOMENT_WORK_END] = end_work, [MOMENT_TRIAL_END] = end_trial}};
