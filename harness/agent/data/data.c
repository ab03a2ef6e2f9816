/* The data job: makes the master of a data set. */
#include "harness/agent/session/job.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "harness/agent/data/restore.h"
#include "harness/agent/data/server.h"
#include "harness/agent/data/setup_inputs.h"
#include "harness/agent/session/cache.h"
#include "harness/agent/session/deadline.h"
#include "harness/agent/session/errand.h"

/* The script `after_setup` writes this file, and the data set keeps a copy. */
#define AFTER_SETUP_OUTPUT "after_setup.out"
#define LONGEST_OUTPUT ((size_t)4 << 20)

static int wait_for_step(const Server *server, pid_t pid, const char *log)
{
    return deadline_wait(server->job, pid, log, &((DataResult *)server->job->result)->hang);
}

/* Runs one of the client's programs, which may work for long in silence. */
static bool run_step(Server *server, const char *name, const char *const *argv, const Words *more)
{
    job_note(server->job, name);
    return wait_for_step(server, server_spawn(server, server->client.text, name, argv, more), NULL) == 0;
}

/*
 * initdb finds its own real path, and starts the server through a shell, with that path in double quotes. So where a
 * shell would expand the install's path, initdb runs from a copy in the job's private folder.
 */
static bool place_initdb(const Server *server, Path *install, Fault *fault)
{
    *install = server->install;
    if (!strpbrk(install->text, "$`\"\\") || access(JOIN(install->text, "bin/initdb"), X_OK) != 0)
        return true;
    *install = path_format("%s/initdb/%s", server->scratch.text, path_name(server->install.text));
    return folder_make(JOIN(install->text, "bin"), fault) &&
           file_copy(JOIN(server->install.text, "bin/initdb"), JOIN(install->text, "bin/initdb"), false, fault) &&
           file_copy(JOIN(server->install.text, "bin/postgres"), JOIN(install->text, "bin/postgres"), false, fault) &&
           folder_alias(JOIN(server->install.text, "lib"), JOIN(install->text, "lib"), fault) &&
           folder_alias(JOIN(server->install.text, "share"), JOIN(install->text, "share"), fault);
}

/* The seed makes random() give the same rows on every host, and for variants that cannot share data. */
static bool run_setup(Server *server, const DataRequest *request)
{
    Words variables = {0};

    words_add_texts(&variables, request->variables, "-v");
    bool ok = run_step(server, "setup",
                       ARGV("psql", "-X", "-q", "-v", "ON_ERROR_STOP=1", "-c", "SELECT setseed(0)", "-f", "setup.sql",
                            "-f", "after_setup.sql"),
                       &variables);

    words_clear(&variables);
    return ok;
}

/* Returns the name of the step that failed, or NULL. */
static const char *fill(Server *server, const char *initdb_install)
{
    const DataRequest *request = server->job->request;
    Words options = {0};

    words_add_texts(&options, request->initdb_options, NULL);
    job_note(server->job, "initdb");
    pid_t initdb = server_spawn(server, initdb_install, "initdb",
                                ARGV("initdb", "-D", server->data.text, "-U", "postgres", "--auth=trust", "--no-sync",
                                     "--encoding=UTF8", "--locale=C"),
                                &options);

    words_clear(&options);
    if (wait_for_step(server, initdb, JOIN(server->folder.text, "initdb.out")) != 0)
        return "initdb";
    /* Without recycling, the last checkpoint removes the spare WAL files, and no restore has to copy them. */
    if (!server_start(server, ARGV("fsync=off", "wal_recycle=off", "autovacuum=off", "synchronous_standby_names=")))
        return "start";
    if (request->scale &&
        !run_step(server, "load", ARGV("pgbench", "-i", "-q", "-s", path_format("%lld", request->scale).text), NULL))
        return "load";
    words_add_texts(&options, request->loader, NULL);
    bool loaded = !options.count || run_step(server, "load", (const char *const *)options.items, NULL);

    words_clear(&options);
    if (!loaded)
        return "load";
    if (request->setup && !run_setup(server, request))
        return "setup";
    /* Otherwise every trial would set the same hint bits again, and race autovacuum for its statistics. */
    if (request->vacuum &&
        !run_step(server, "vacuum",
                  ARGV("psql", "-X", "-q", "-c", "SET statement_timeout = 0", "-c", "VACUUM (ANALYZE)"), NULL))
        return "vacuum";
    if (!server_is_alive(server) || kill(server->postmaster, SIGINT) != 0)
        return "stop";
    int status = wait_for_step(server, server->pid, NULL);

    server->pid = 0;
    return status == 0 ? NULL : "stop";
}

static bool add_size(const Entry *entry, void *bytes, Fault *fault)
{
    (void)fault;
    *(long long *)bytes += entry->stat.st_size;
    return true;
}

/* The client decides by the sizes how many copies can be in use at once. */
static bool describe(Job *job, const char *data_set, Made status, Fault *fault)
{
    long long bytes = 0, with_copies = 0;

    if (!folder_walk(JOIN(data_set, "master"), add_size, &bytes, fault) ||
        !folder_walk(data_set, add_size, &with_copies, fault))
        return false;
    *(DataResult *)job->result =
        (DataResult){.status = status,
                     .data_mb = (bytes >> 20) + 1,
                     .room_mb = folder_free_mb(job->work) + ((with_copies - bytes) >> 20),
                     .after_setup = job_keep_file(job, JOIN(data_set, AFTER_SETUP_OUTPUT), LONGEST_OUTPUT)};
    return true;
}

/* Data that cannot leave its sandbox is the variant's failure. */
static bool keep(Server *server, const char *partial, const char **failed_step, Fault *fault)
{
    ErrandEnd end = errand_fetch(server->job, server->data.text, JOIN(partial, "master"), fault);

    if (end != ERRAND_FAILED)
        return end == ERRAND_DONE;
    Path cause = path_format("error: the data cannot be kept: %s\n", fault->text);

    *failed_step = "keep";
    return file_write(JOIN(server->folder.text, "keep.err"), cause.text, strlen(cause.text), fault);
}

static bool write_script(const Server *server, const char *name, const char *text, Fault *fault)
{
    return file_write(JOIN(server->drivers.text, name), text, text ? strlen(text) : 0, fault);
}

static bool place_inputs(const Server *server, Texts blobs, Fault *fault)
{
    const char *work = server->job->work;

    for (size_t i = 0; i < blobs.count; i++) {
        if (!cache_check_blob(work, blobs.items[i], fault) ||
            !file_copy(cache_use(work, "blobs", blobs.items[i]).text,
                       path_format("%s/" PROTOCOL_INPUT "%zu", server->drivers.text, i + 1).text, false, fault))
            return false;
    }
    return true;
}

static bool keep_output(const Server *server, const char *partial, Fault *fault)
{
    Buffer text = {0};

    file_read_open(beneath_open(server->drivers.text, AFTER_SETUP_OUTPUT, O_RDONLY), LONGEST_OUTPUT, &text);
    bool ok = file_write(JOIN(partial, AFTER_SETUP_OUTPUT), text.data, text.size, fault);

    buffer_clear(&text);
    return ok;
}

static bool make_data(Job *job, const char *data_set, const Digest *inputs, const Words *files, Fault *fault)
{
    const DataRequest *request = job->request;
    DataResult *result = job->result;
    Path partial = path_format("%s/tmp/data", job->work), initdb_install;
    Server server;

    if (!server_prepare(&server, job, &request->common, "data", fault) ||
        !place_initdb(&server, &initdb_install, fault) || !folder_remove(data_set, fault) ||
        !folder_make_empty(partial.text, fault) ||
        !file_write(JOIN(partial.text, "inputs"), inputs->hex, strlen(inputs->hex), fault) ||
        !write_script(&server, "setup.sql", request->setup, fault) ||
        !write_script(&server, "after_setup.sql", request->after_setup, fault) ||
        !place_inputs(&server, request->inputs, fault))
        return false;
    server.inputs = files;
    server.data = server_writable(&server, "data");
    if (!folder_make(server.data.text, fault))
        return false;
    const char *failed_step = fill(&server, initdb_install.text);

    if (!failed_step && !keep(&server, partial.text, &failed_step, fault))
        return false;
    if (failed_step) {
        bool ok = server_report(&server, true, failed_step, &result->logs, fault);

        result->crashed = server_has_crashed(&server);
        server_stop(&server);
        return folder_remove(server.data.text, fault) && folder_remove(partial.text, fault) && ok;
    }
    return folder_remove(server.data.text, fault) && keep_output(&server, partial.text, fault) &&
           restore_seal(partial.text, fault) && file_rename(partial.text, data_set, fault) &&
           describe(job, data_set, MADE_OK, fault);
}

bool job_data(Job *job, Fault *fault)
{
    const DataRequest *request = job->request;
    Words files = {0};

    if (!job_check_id(request->common.data, "data", fault))
        return false;
    Path data_set = cache_use(job->work, "data", request->common.data);
    Digest inputs = setup_inputs_digest(request, &files);
    bool cached = restore_master_is_whole(data_set.text) &&
                  strcmp(file_first_line(JOIN(data_set.text, "inputs")).text, inputs.hex) == 0;
    bool ok = cached ? describe(job, data_set.text, MADE_CACHED, fault)
                     : make_data(job, data_set.text, &inputs, &files, fault);

    words_clear(&files);
    return ok;
}
