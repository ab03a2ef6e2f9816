/*
 * Counts how often each line of a coverage build runs in a lone side's turn. Such a server forgets its counts on one
 * signal, and writes them on another. They are cached under the request's `counts_key`.
 */
#include "harness/agent/instrument/instrument.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "harness/agent/build/install.h"
#include "harness/agent/session/cache.h"
#include "harness/agent/session/errand.h"

#define HANDLER_SECONDS 60
#define REST_SECONDS 0.05

#ifdef PLATFORM_LINUX
/* A signal is pending until its handler starts, and blocked until that ends. */
static bool has_handled(pid_t pid, int signal)
{
    char status[4096];

    process_read(pid, "status", status, sizeof status);
    for (const char *const *name = ARGV("\nShdPnd:", "\nSigBlk:"); *name; name++) {
        const char *mask = strstr(status, *name);

        if (mask && !strstr(status, "\nState:\tZ") && strtoull(mask + strlen(*name), NULL, 16) >> (signal - 1) & 1)
            return false;
    }
    return true;
}

/* The handler allocates memory, which is safe only in a process that is not doing so itself. */
static void await_rest(pid_t pid)
{
    char status[4096];

    for (double end = clock_now() + REST_SECONDS; clock_now() < end; clock_sleep(0.002)) {
        process_read(pid, "status", status, sizeof status);
        if (!strstr(status, "\nState:\tR") && !strstr(status, "\nState:\tD"))
            return;
    }
}

static void signal_servers(const Side *side, int offset)
{
    Pids pids = {0};
    double end = clock_now() + HANDLER_SECONDS;

    for (size_t i = 0; i < side->instance_count; i++) {
        pid_t postmaster = side->instances[i].server.postmaster;

        if (postmaster > 0)
            pids_add(&pids, postmaster);
        pids_add_children(&pids, postmaster);
    }
    for (size_t i = 0; i < pids.count; i++) {
        await_rest(pids.items[i]);
        kill(pids.items[i], SIGRTMIN + offset);
    }
    for (size_t i = 0; i < pids.count; i++) {
        while (!has_handled(pids.items[i], SIGRTMIN + offset) && clock_now() < end)
            clock_sleep(0.002);
    }
    pids_clear(&pids);
}
#else
static void signal_servers(const Side *side, int offset)
{
    (void)side, (void)offset;
}
#endif

static bool is_wanted(const SideRequest *request)
{
    return protocol_is_id(request->common.counts_key);
}

/* A process that ends writes its counts by itself, so those from before are removed. */
static void begin(Side *side, void *state, double seconds)
{
    (void)state, (void)seconds;
    signal_servers(side, 0);
    folder_clear(server_counts_folder(side->primary).text, &(Fault){0});
}

typedef struct {
    Path tree, to;
} Collection;

/* A file of counts has the whole path of its object, below the folder for counts. */
static bool collect(const Entry *entry, void *context, Fault *fault)
{
    const Collection *collection = context;
    const char *start = strstr(entry->name, collection->tree.text);

    if (!start || !S_ISREG(entry->stat.st_mode))
        return true;
    Path copy = path_format("%s/%s", collection->to.text, start + strlen(collection->tree.text));

    return folder_make(path_parent(copy.text).text, fault) && file_copy(entry->path, copy.text, false, fault);
}

/* What stands before a source's own path. It ends with a slash, so the rest of a name keeps its parts whole. */
static Path source_mark(const Server *server)
{
    BuildResult info = {.tree_name = ""};

    install_read_info(server->job, server->install.text, &info);
    return path_format("/%s/src/", info.tree_name);
}

/* If this fails, the client finds no counts under the key, and says so. */
static void end(Side *side, void *state, double seconds)
{
    const Server *server = side->primary;
    Collection collection = {source_mark(server), path_format("%s/tmp/coverage", server->job->work)};
    Path entry = cache_use(server->job->work, "coverage", server->request->counts_key),
         size = path_format("%lld", (long long)(seconds * 1e6));
    Path counts = path_format("%s/tmp/counts", server->job->work);
    Fault fault;

    (void)state;
    signal_servers(side, 1);
    if (folder_remove(counts.text, &fault) &&
        errand_fetch(server->job, server_counts_folder(server).text, counts.text, &fault) == ERRAND_DONE &&
        folder_make_empty(collection.to.text, &fault) && folder_walk(counts.text, collect, &collection, &fault) &&
        file_write(JOIN(collection.to.text, "size"), size.text, strlen(size.text), &fault) &&
        folder_remove(entry.text, &fault))
        file_rename(collection.to.text, entry.text, &fault);
}

const Instrument coverage_instrument = {.is_wanted = is_wanted,
                                        .hooks = {[MOMENT_TURN_START] = begin, [MOMENT_TURN_END] = end}};
