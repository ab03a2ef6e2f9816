/*
 * Counts how often each line of a coverage build runs: in each candidate, or else in a lone side's turn. A process of
 * such a server forgets its counts on one signal, and writes them on another and at its end. See reach/counting.c.in.
 */
#include "harness/agent/instrument/instrument.h"

#include <dirent.h>
#include <fcntl.h>

#include "harness/agent/build/install.h"
#include "harness/agent/lines/table.h"
#include "harness/agent/os/beneath.h"
#include "harness/agent/os/signals.h"
#include "harness/agent/session/errand.h"

#define HANDLER_SECONDS 60

#define LARGEST_COUNTS ((size_t)64 << 20)

/* For all sides of a block together, since their results share one message. */
#define LARGEST_TABLES (PROTOCOL_MAX_FRAME * 7 / 8)

/* The numbers of the real-time signals. */
typedef enum { FORGET, WRITE } Order;

typedef struct {
    LineTable *table;
} Coverage;

/* A candidate is its session's work, and that of the processes which end within it. */
static void give_order(const Side *side, Order order)
{
    pid_t backend = side->candidate ? server_process(side->primary, side->actions.session.backend) : 0;
    pid_t parent = 0;
    Pids pids = {0};

    if (backend > 0 && process_state(backend, &parent) && parent == side->primary->postmaster)
        pids_add(&pids, backend);
    for (size_t i = 0; !side->candidate && i < side->instance_count; i++) {
        pid_t postmaster = side->instances[i].server.postmaster;

        if (postmaster > 0)
            pids_add(&pids, postmaster);
        pids_add_children(&pids, postmaster);
    }
    signals_ask(&pids, (int)order, HANDLER_SECONDS);
    pids_clear(&pids);
}

static bool is_wanted(const SideRequest *request)
{
    return request->common.covered;
}

static void start_trial(Side *side, void *state, double seconds)
{
    const Server *server = side->primary;
    BuildResult info = {.tree_name = ""};

    (void)seconds;
    install_read_info(server->job, server->install.text, &info);
    ((Coverage *)state)->table = line_table_new(JOIN(server->install.text, "coverage"),
                                                path_format("/%s/src/", info.tree_name).text, &side->request->survey);
}

/* A process that ends writes its counts by itself, so those from before are removed. */
static void forget(const Side *side)
{
    give_order(side, FORGET);
    folder_clear(server_counts_folder(side->primary).text, &(Fault){0});
}

static void add_file(LineTable *table, const char *folder, const char *name)
{
    Buffer bytes = {0};

    if (file_read_open(beneath_open(folder, name, O_RDONLY), LARGEST_COUNTS, &bytes))
        line_table_add_counts(table, name, &bytes);
    buffer_clear(&bytes);
}

static void start_candidate(Side *side, void *state, double seconds)
{
    (void)state, (void)seconds;
    if (side->candidate)
        forget(side);
}

static void end_candidate(Side *side, void *state, double seconds)
{
    LineTable *table = ((Coverage *)state)->table;
    Path folder = server_counts_folder(side->primary);

    (void)seconds;
    if (!side->candidate)
        return;
    give_order(side, WRITE);
    DIR *listing = opendir(folder.text);
    long long number = side->candidate - side->result->candidates.items;

    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        add_file(table, folder.text, entry->d_name);
    if (listing)
        closedir(listing);
    side->candidate->total = line_table_end_candidate(table, side->candidate->outcome == PLAYED_OK ? number : -1,
                                                      side->request->survey.candidates.items[number].family);
}

static void start_turn(Side *side, void *state, double seconds)
{
    (void)state, (void)seconds;
    forget(side);
}

typedef struct {
    LineTable *table;
    Path folder;
} Fetched;

/* Programs and libpq write gcc's own files. Each has the whole path of its object, below the folder for counts. */
static bool add_fetched(const Entry *entry, void *context, Fault *fault)
{
    const Fetched *fetched = context;

    (void)fault;
    add_file(fetched->table, fetched->folder.text, entry->name);
    return true;
}

static void end_turn(Side *side, void *state, double seconds)
{
    const Server *server = side->primary;
    Fetched fetched = {.table = ((Coverage *)state)->table, .folder = path_format("%s/counts", server->folder.text)};
    Fault fault;

    if (side->result->candidates.count)
        return;
    give_order(side, WRITE);
    if (!folder_remove(fetched.folder.text, &fault) ||
        errand_fetch(server->job, server_counts_folder(server).text, fetched.folder.text, &fault) != ERRAND_DONE ||
        !folder_walk(fetched.folder.text, add_fetched, &fetched, &fault))
        side->result->count_error = job_keep(side->job, fault.text);
    line_table_end_candidate(fetched.table, 0, 0);
    side->result->lines_us = (long long)(seconds * 1e6);
}

static void end_trial(Side *side, void *state, double seconds)
{
    LineTable *table = ((Coverage *)state)->table;
    Buffer text = {0};

    (void)seconds;
    line_table_write(table, &text);
    if (text.size <= LARGEST_TABLES / side->block->sides.count)
        side->result->lines = job_keep(side->job, text.data);
    else
        side->result->count_error = "the table of lines is too large";
    buffer_clear(&text);
    line_table_free(table);
}

const Instrument coverage_instrument = {.is_wanted = is_wanted,
                                        .state_size = sizeof(Coverage),
                                        .hooks = {[MOMENT_TRIAL_START] = start_trial,
                                                  [MOMENT_TURN_START] = start_turn,
                                                  [MOMENT_WORK_START] = start_candidate,
                                                  [MOMENT_WORK_END] = end_candidate,
                                                  [MOMENT_TURN_END] = end_turn,
                                                  [MOMENT_TRIAL_END] = end_trial}};
