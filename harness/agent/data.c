/* The data job: makes the master of a data set. */
#include "harness/agent/job.h"

#include <signal.h>

#include "harness/agent/cache.h"
#include "harness/agent/restore.h"
#include "harness/agent/server.h"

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
    if (!restore_seal(server.data.text, fault))
        return false;
    message_add(&job->result, "status", "ok");
    return file_rename(partial.text, data_set.text, fault);
}
