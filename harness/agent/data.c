#include "harness/agent/data.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "harness/agent/cache.h"
#include "harness/agent/server.h"

#define MASTER_TIME 946684800

static bool backdate(const Entry *entry, void *context, Fault *fault)
{
    const struct timespec times[] = {{MASTER_TIME, 0}, {MASTER_TIME, 0}};

    (void)context;
    if (S_ISLNK(entry->stat.st_mode))
        return fault_set(fault, "the data has a tablespace or a link outside its folder, which cannot be restored: %s",
                         entry->name);
    return utimensat(AT_FDCWD, entry->path, times, 0) == 0 || fault_errno(fault, "could not date %s", entry->path);
}

static void flush(const char *folder)
{
#ifdef PLATFORM_LINUX
    int fd = open(folder, O_RDONLY | O_CLOEXEC);

    if (fd >= 0) {
        syncfs(fd);
        close(fd);
    }
#else
    (void)folder;
    sync();
#endif
}

static bool remove_if_touched(const Entry *entry, void *master, Fault *fault)
{
    struct stat original;
    bool intact =
        lstat(JOIN((const char *)master, entry->name), &original) == 0 &&
        (S_ISDIR(original.st_mode) ? S_ISDIR(entry->stat.st_mode)
                                   : entry->stat.st_mtime == MASTER_TIME && entry->stat.st_size == original.st_size);

    return intact || folder_remove(entry->path, fault);
}

static bool copy_if_missing(const Entry *entry, void *live, Fault *fault)
{
    Path to = path_format("%s/%s", (const char *)live, entry->name);

    if (file_exists(to.text))
        return true;
    return S_ISDIR(entry->stat.st_mode) ? folder_make(to.text, fault) : file_copy(entry->path, to.text, true, fault);
}

bool data_restore(const char *data_set, Fault *fault)
{
    Path master = path_format("%s/master", data_set), live = path_format("%s/live", data_set);

    if (!folder_make(live.text, fault) || !folder_walk(live.text, remove_if_touched, master.text, fault) ||
        !folder_walk(master.text, copy_if_missing, live.text, fault))
        return false;
    flush(live.text);
    return true;
}

static bool set_file_cached(const Entry *entry, void *cached, Fault *fault)
{
    static char chunk[1 << 20];

    if (!S_ISREG(entry->stat.st_mode))
        return true;
    int fd = open(entry->path, O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        return fault_errno(fault, "could not open %s", entry->path);
    while (*(bool *)cached && read(fd, chunk, sizeof chunk) > 0)
        continue;
#ifdef POSIX_FADV_DONTNEED
    if (!*(bool *)cached)
        posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
#endif
    close(fd);
    return true;
}

bool data_set_cached(const char *cluster, bool cached, Fault *fault)
{
    return folder_walk(cluster, set_file_cached, &cached, fault);
}

/* Returns the name of the step that failed, or NULL. */
static const char *fill(Server *server)
{
    const Message *request = server->job->request;
    const char *scale = message_get(request, "scale", NULL), *client = server->client.text;
    Words options = {0};

    words_add_fields(&options, request, "initdb_option", NULL);
    job_note(server->job, "initdb");
    int status = server_run(server, server->install.text, "initdb",
                            ARGV("initdb", "-D", server->data.text, "-U", "postgres", "--auth=trust", "--no-sync",
                                 "--encoding=UTF8", "--locale=C"),
                            &options, PROCESS_FOREVER);

    words_clear(&options);
    if (status != 0)
        return "initdb";
    /* Without recycling, the last checkpoint removes the spare WAL files, and no restore has to copy them. */
    if (!server_start(server, ARGV("fsync=off", "wal_recycle=off", "autovacuum=off")))
        return "start";
    job_note(server->job, "load");
    if (scale &&
        server_run(server, client, "load", ARGV("pgbench", "-i", "-q", "-s", scale), NULL, PROCESS_FOREVER) != 0)
        return "load";
    words_add_fields(&options, request, "sysbench_arg", NULL);
    status = options.count ? server_run(server, client, "load", ARGV("sysbench"), &options, PROCESS_FOREVER) : 0;
    words_clear(&options);
    if (status != 0)
        return "load";
    /* The seed makes random() give the same rows on every host, and for variants that cannot share data. */
    if (message_find(request, "setup", NULL) &&
        server_run(server, client, "setup",
                   ARGV("psql", "-X", "-q", "-v", "ON_ERROR_STOP=1", "-c", "SELECT setseed(0)", "-f", "setup.sql"),
                   NULL, PROCESS_FOREVER) != 0)
        return "setup";
    /* Otherwise every trial would set the same hint bits again, and race autovacuum for its statistics. */
    if (message_get_int(request, "vacuum", 0) &&
        server_run(server, client, "vacuum", ARGV("psql", "-X", "-q", "-c", "VACUUM (ANALYZE)"), NULL,
                   PROCESS_FOREVER) != 0)
        return "vacuum";
    return server_stop(server, SIGINT) ? NULL : "stop";
}

bool job_data(Job *job, Fault *fault)
{
    const char *key = job_id_field(job, "data", fault);
    const Field *setup = message_find(job->request, "setup", NULL);
    Server server;

    if (!key)
        return false;
    Path data_set = cache_use(job->work, "data", key), partial = path_format("%s/tmp/data", job->work);

    if (file_exists(data_set.text)) {
        message_add(&job->result, "status", "cached");
        return true;
    }
    if (!server_prepare(&server, job, fault) || !folder_make_empty(partial.text, fault) ||
        (setup && !file_write(JOIN(server.folder.text, "setup.sql"), setup->value.data, setup->value.size, fault)))
        return false;
    server.data = path_format("%s/master", partial.text);

    const char *failed_step = fill(&server);

    if (failed_step) {
        bool ok = server_report(&server, "failed", failed_step, fault);

        server_stop(&server, SIGQUIT);
        return folder_remove(partial.text, fault) && ok;
    }
    if (!folder_walk(server.data.text, backdate, NULL, fault))
        return false;
    flush(partial.text);
    message_add(&job->result, "status", "ok");
    return file_rename(partial.text, data_set.text, fault);
}
