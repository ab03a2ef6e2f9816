/* The data job: makes the master of a data set. */
#include "harness/agent/session/job.h"

#include <signal.h>
#include <string.h>

#include "harness/agent/data/restore.h"
#include "harness/agent/data/server.h"
#include "harness/agent/data/setup_inputs.h"
#include "harness/agent/os/host_drivers.h"
#include "harness/agent/session/cache.h"
#include "harness/agent/session/deadline.h"

/* Runs one of the client's programs, which may work for long in silence. */
static bool run_step(Server *server, const char *name, const char *const *argv, const Words *more)
{
    job_note(server->job, name);
    return deadline_wait(server->job, server_spawn(server, server->client.text, name, argv, more), NULL) == 0;
}

/*
 * initdb finds its own real path, and starts the server through a shell, with that path in double quotes. So where a
 * shell would expand the install's path, initdb runs from a copy in the job's private folder.
 */
static bool place_initdb(const Server *server, Path *install, Fault *fault)
{
    *install = server->install;
    if (!strpbrk(install->text, "$`\"\\"))
        return true;
    *install = path_format("%s/initdb/%s", server->job->scratch.text, path_name(server->install.text));
    return folder_make(JOIN(install->text, "bin"), fault) &&
           file_copy(JOIN(server->install.text, "bin/initdb"), JOIN(install->text, "bin/initdb"), false, fault) &&
           file_copy(JOIN(server->install.text, "bin/postgres"), JOIN(install->text, "bin/postgres"), false, fault) &&
           folder_alias(JOIN(server->install.text, "lib"), JOIN(install->text, "lib"), fault) &&
           folder_alias(JOIN(server->install.text, "share"), JOIN(install->text, "share"), fault);
}

/* The seed makes random() give the same rows on every host, and for variants that cannot share data. */
static bool run_setup(Server *server)
{
    Words variables = {0};

    words_add_fields(&variables, server->job->request, "variable", "-v");
    bool ok = run_step(server, "setup",
                       ARGV("psql", "-X", "-q", "-v", "ON_ERROR_STOP=1", "-c", "SELECT setseed(0)", "-f", "setup.sql"),
                       &variables);

    words_clear(&variables);
    return ok;
}

/* Returns the name of the step that failed, or NULL. */
static const char *fill(Server *server, const char *initdb_install)
{
    const Message *request = server->job->request;
    const char *scale = message_get(request, "scale", NULL);
    Words options = {0};

    words_add_fields(&options, request, "initdb_option", NULL);
    job_note(server->job, "initdb");
    pid_t initdb = server_spawn(server, initdb_install, "initdb",
                                ARGV("initdb", "-D", server->data.text, "-U", "postgres", "--auth=trust", "--no-sync",
                                     "--encoding=UTF8", "--locale=C"),
                                &options);

    words_clear(&options);
    if (deadline_wait(server->job, initdb, JOIN(server->folder.text, "initdb.out")) != 0)
        return "initdb";
    /* Without recycling, the last checkpoint removes the spare WAL files, and no restore has to copy them. */
    if (!server_start(server, ARGV("fsync=off", "wal_recycle=off", "autovacuum=off", "synchronous_standby_names=")))
        return "start";
    if (scale && !run_step(server, "load", ARGV("pgbench", "-i", "-q", "-s", scale), NULL))
        return "load";
    for (const HostDriver *driver = host_drivers; driver->program; driver++) {
        words_add_fields(&options, request, driver->setup_field, NULL);
        bool loaded = !options.count || run_step(server, "load", ARGV(driver->program), &options);

        words_clear(&options);
        if (!loaded)
            return "load";
    }
    if (message_find(request, "setup", NULL) && !run_setup(server))
        return "setup";
    /* Otherwise every trial would set the same hint bits again, and race autovacuum for its statistics. */
    if (message_get_int(request, "vacuum", 0) &&
        !run_step(server, "vacuum", ARGV("psql", "-X", "-q", "-c", "VACUUM (ANALYZE)"), NULL))
        return "vacuum";
    if (!server_is_alive(server) || kill(server->postmaster, SIGINT) != 0)
        return "stop";
    int status = deadline_wait(server->job, server->pid, NULL);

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
static bool describe(Job *job, const char *data_set, const char *status, Fault *fault)
{
    long long bytes = 0, with_copies = 0;

    if (!folder_walk(JOIN(data_set, "master"), add_size, &bytes, fault) ||
        !folder_walk(data_set, add_size, &with_copies, fault))
        return false;
    message_add(&job->result, "status", status);
    message_add_int(&job->result, "data_mb", (bytes >> 20) + 1);
    message_add_int(&job->result, "room_mb", folder_free_mb(job->work) + ((with_copies - bytes) >> 20));
    return true;
}

bool job_data(Job *job, Fault *fault)
{
    const char *key = job_id_field(job, "data", fault);
    const Field *setup = message_find(job->request, "setup", NULL);
    Server server;
    Path initdb_install;

    if (!key)
        return false;
    Path data_set = cache_use(job->work, "data", key), partial = path_format("%s/tmp/data", job->work);
    Digest inputs = setup_inputs_digest(job->request);

    if (restore_master_is_whole(data_set.text) &&
        strcmp(file_first_line(JOIN(data_set.text, "inputs")).text, inputs.hex) == 0) {
        return describe(job, data_set.text, "cached", fault);
    }
    if (!server_prepare(&server, job, fault) || !place_initdb(&server, &initdb_install, fault) ||
        !folder_remove(data_set.text, fault) || !folder_make_empty(partial.text, fault) ||
        !file_write(JOIN(partial.text, "inputs"), inputs.hex, strlen(inputs.hex), fault) ||
        (setup && !file_write(JOIN(server.folder.text, "setup.sql"), setup->value.data, setup->value.size, fault)))
        return false;
    server.data = path_format("%s/master", partial.text);
    if (!folder_make(server.data.text, fault))
        return false;
    const char *failed_step = fill(&server, initdb_install.text);

    if (failed_step) {
        bool ok = server_report(&server, "failed", failed_step, fault);

        if (server_has_crashed(&server))
            message_add(&job->result, "crashed", "1");
        server_stop(&server);
        return folder_remove(partial.text, fault) && ok;
    }
    return restore_seal(partial.text, fault) && file_rename(partial.text, data_set.text, fault) &&
           describe(job, data_set.text, "ok", fault);
}
