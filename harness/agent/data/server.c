#include "harness/agent/data/server.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "harness/agent/build/prefix.h"
#include "harness/agent/data/valgrind.h"
#include "harness/agent/os/file_list.h"
#include "harness/agent/os/host_drivers.h"
#include "harness/agent/os/pids.h"
#include "harness/agent/session/cache.h"

/* Huge shared_buffers can take minutes to map. */
#define START_SECONDS 300
#define CRASH_SECONDS 30
#define QUERY_SECONDS 30
#define DEFAULT_LIMIT 60

static bool check_install(const char *install, Fault *fault)
{
    return (file_list_verify(install) && prefix_is_unchanged(install)) ||
           fault_set(fault, "build %s is damaged, or no longer in the cache", path_name(install));
}

/* Its libraries get an alias that has the build's key as its name. */
static bool find_install(const Server *server, const char *key, const char *field, Path *install, Fault *fault)
{
    if (!job_check_id(key, field, fault))
        return false;
    *install = cache_use(server->job->work, "installs", key);
    return check_install(install->text, fault) &&
           job_alias(server->job, JOIN(install->text, "lib"), key, &(Path){""}, fault);
}

double server_limit(const Server *server)
{
    return server->request->limit > 0 ? (double)server->request->limit : DEFAULT_LIMIT;
}

double server_time_left(const Server *server, double spent)
{
    double left = server_limit(server) - spent, in_all = server->deadline - clock_now();

    if (server->deadline > 0 && in_all < left)
        left = in_all;
    return left > 0 ? left : 0;
}

bool server_prepare(Server *server, Job *job, const ServerRequest *request, const char *name, Fault *fault)
{
    *server = (Server){.job = job,
                       .request = request,
                       .port = 5432,
                       .scratch = path_format("%s/%s", job->scratch.text, name),
                       .folder = path_format("%s/tmp/run-%s", job->work, name)};
    server->log = path_format("%s/server.log", server->folder.text);
    if (!find_install(server, request->server, "server", &server->install, fault) ||
        !find_install(server, request->client, "client", &server->client, fault))
        return false;
    server->program = path_format("%s/bin/postgres", server->install.text);
    server->drivers = server_writable(server, "drivers");
    return folder_make_empty(server->folder.text, fault) &&
           folder_remove(path_parent(server->drivers.text).text, fault) && folder_make(server->drivers.text, fault) &&
           folder_make(server_counts_folder(server).text, fault) &&
           folder_make(server_socket_folder(server).text, fault);
}

Path server_writable(const Server *server, const char *name)
{
    return job_writable(server->job, path_format("%s/%s", path_name(server->folder.text), name).text);
}

static const Server *primary_of(const Server *server)
{
    return server->primary ? server->primary : server;
}

/* To connect to a socket takes no right to write beside it. */
Confinement server_confinement(const Server *server, const char *writable)
{
    Confinement sandbox = job_confinement(server->job, server->request->connections);

    for (const char *const *install = ARGV(server->install.text, server->client.text); *install; install++) {
        Path prefix = file_first_line(JOIN(*install, "prefix"));

        sandbox_show(&sandbox, *install);
        if (prefix.text[0])
            sandbox_show(&sandbox, prefix.text);
    }
    for (size_t i = 0; server->inputs && i < server->inputs->count; i++)
        sandbox_show(&sandbox, server->inputs->items[i]);
    sandbox_show(&sandbox, server->folder.text);
    sandbox_show(&sandbox, server->drivers.text);
    sandbox_show(&sandbox, path_parent(path_parent(server->program.text).text).text);
    sandbox_alias(&sandbox, JOIN(server->install.text, "lib"),
                  JOIN(server->job->scratch.text, server->request->server));
    if (strcmp(server->request->client, server->request->server) != 0)
        sandbox_alias(&sandbox, JOIN(server->client.text, "lib"),
                      JOIN(server->job->scratch.text, server->request->client));
    sandbox_show(&sandbox, server->scratch.text);
    sandbox_show(&sandbox, primary_of(server)->scratch.text);
    if (server->request->covered || server->request->counted)
        sandbox_lend(&sandbox, server_counts_folder(server).text);
    if (writable)
        sandbox_lend(&sandbox, writable);
    return sandbox;
}

Path server_counts_folder(const Server *server)
{
    return server_writable(primary_of(server), "counts");
}

static Words environment(const Server *server, const char *install)
{
    const char *inherited = getenv("LD_LIBRARY_PATH");
    Words env = {0};

    words_add_format(&env, "LD_LIBRARY_PATH=%s/%s%s%s", server->job->scratch.text, path_name(install),
                     inherited ? ":" : "", inherited ? inherited : "");
    words_add_format(&env, "PGHOST=%s", server_socket_folder(primary_of(server)).text);
    words_add_format(&env, "PGPORT=%d", server->port);
    words_add(&env, "PGUSER=postgres");
    words_add(&env, "PGDATABASE=postgres");
    /* For pg_upgrade. Its own folder's path may be too long for a socket. */
    words_add_format(&env, "PGBINOLD=%s/bin", install);
    words_add(&env, "PGSOCKETDIR=/tmp");
    words_add_texts(&env, server->request->client_env, NULL);
    /* Otherwise a coverage build would write its counts into its build tree. */
    words_add_format(&env, "GCOV_PREFIX=%s",
                     server->request->covered ? server_counts_folder(server).text : "/dev/null");
    words_add(&env, "GCOV_ERROR_FILE=/dev/null");
    if (server->request->counted)
        words_add(&env, VALGRIND_ENVIRONMENT);
    return env;
}

/* The postmaster writes its state into its pid file. A standby's says "ready" once it takes queries. */
static bool is_ready(const Server *server)
{
    Buffer text = {0};

    file_read_open(beneath_open(server->data.text, "postmaster.pid", O_RDONLY), 8192, &text);
    bool ready = strstr(buffer_text(&text), "\nready") != NULL;

    buffer_clear(&text);
    return ready;
}

static void add_settings(Words *argv, const char *const *settings)
{
    for (; settings && *settings; settings++) {
        words_add(argv, "-c");
        words_add(argv, *settings);
    }
}

/* initdb lists the settings of its release in that file, as comments. */
static void add_known_settings(Words *argv, const Server *server)
{
    Texts settings = server->request->known_settings;
    Buffer file = {0};

    if (settings.count)
        file_read_open(beneath_open(server->data.text, "postgresql.conf", O_RDONLY), (size_t)1 << 20, &file);
    for (size_t i = 0; i < settings.count; i++) {
        const char *setting = settings.items[i];

        if (strstr(buffer_text(&file), path_format("\n#%.*s =", (int)strcspn(setting, "="), setting).text))
            add_settings(argv, ARGV(setting));
    }
    buffer_clear(&file);
}

bool server_start(Server *server, const char *const *settings)
{
    Words argv = {0}, env = environment(server, server->install.text);
    Confinement sandbox = server_confinement(server, server->data.text);
    Path sockets = server_socket_folder(server);

    if (server->request->total_limit > 0 && server->deadline <= 0)
        server->deadline = clock_now() + (double)server->request->total_limit;
    sandbox_lend(&sandbox, sockets.text);
    words_add_texts(&argv, server->request->server_prefix, NULL);
    if (server->request->counted)
        valgrind_add_for_server(&argv, server_counts_folder(server).text);
    words_add(&argv, server->program.text);
    words_add(&argv, "-D");
    words_add(&argv, server->data.text);
    add_known_settings(&argv, server);
    words_add_texts(&argv, server->request->settings, "-c");
    add_settings(&argv, settings);
    words_add_texts(&argv, server->own_settings, "-c");
    add_settings(&argv,
                 ARGV(path_format("listen_addresses=%s", server->request->listen ? server->request->listen : "").text,
                      path_format("port=%d", server->port).text, "restart_after_crash=off", "logging_collector=off",
                      path_format("unix_socket_directories=%s", sockets.text).text));
    server->pid = process_start(&sandbox, &(Command){.argv = (const char *const *)argv.items,
                                                     .env = &env,
                                                     .folder = server->folder.text,
                                                     .out = server->log.text,
                                                     .ties.death_signal = SIGQUIT});
    sandbox_clear(&sandbox);
    words_clear(&argv);
    words_clear(&env);

    bool ready = false;

    /* The time to recover is measured by this wait, so it looks often. */
    for (double end = clock_now() + START_SECONDS + (double)server->request->limit;
         server_is_alive(server) && clock_now() < end && !(ready = is_ready(server));)
        clock_sleep(0.0005);
    server->postmaster = process_inner(server->pid);
    return ready;
}

Path server_socket_folder(const Server *server)
{
    return path_format("%s/socket", server->scratch.text);
}

Path server_socket(const Server *server)
{
    return path_format("%s/.s.PGSQL.%d", server_socket_folder(server).text, server->port);
}

pid_t server_process(const Server *server, pid_t own_id)
{
    Pids children = {0};
    pid_t found = 0;

    if (server->postmaster == server->pid)
        return own_id;
    pids_add_children(&children, server->postmaster);
    for (size_t i = 0; !found && i < children.count; i++) {
        if (process_own_id(children.items[i]) == own_id)
            found = children.items[i];
    }
    pids_clear(&children);
    return found;
}

bool server_is_alive(Server *server)
{
    if (server->pid != 0 && process_wait(server->pid, 0) != PROCESS_RUNNING)
        server->pid = server->postmaster = 0;
    return server->pid != 0;
}

bool server_has_crashed(const Server *server)
{
    Buffer log = {0};

    file_read(server->log.text, (size_t)1 << 20, &log);
    bool crashed = strstr(buffer_text(&log), "terminating any other active server processes") != NULL;

    buffer_clear(&log);
    return crashed;
}

/* What outlasts SIGQUIT is the supervisor's to kill. */
void server_stop(Server *server)
{
    if (server_is_alive(server) && kill(server->postmaster, SIGQUIT) == 0)
        process_wait(server->pid, 2);
    server->pid = server->postmaster = 0;
}

/* The postmaster outlives its children, and kills those that stay for 5 seconds. */
bool server_crash(Server *server)
{
    bool ended = server_is_alive(server) && kill(server->postmaster, SIGQUIT) == 0 &&
                 process_wait(server->pid, CRASH_SECONDS) != PROCESS_RUNNING;

    server->pid = server->postmaster = 0;
    return ended;
}

/* `command` says where the program runs, which is all that it may write to in a sandbox, and where its output goes. */
static pid_t spawn(const Server *server, const char *install, const char *name, const Words *more, Command command)
{
    const char *const *argv = command.argv;
    const HostDriver *driver = host_driver_find(argv[0]);
    Words words = {0}, env = environment(server, install);
    Path err = path_format("%s/%s.err", server->folder.text, name);

    words_add_texts(&words, server->request->driver_prefix, NULL);
    if (server->request->counted && strcmp(command.folder, server_program_folder(server).text) == 0)
        valgrind_add_for_program(&words, server_counts_folder(server).text);
    if (driver) {
        words_add(&words, argv[0]);
        words_add(&words, path_format("%s%s", driver->socket_option, server_socket_folder(server).text).text);
    } else {
        words_add(&words, path_format("%s/bin/%s", install, argv[0]).text);
    }
    words_add_all(&words, argv + 1);
    for (size_t i = 0; more && i < more->count; i++)
        words_add(&words, more->items[i]);
    command.argv = (const char *const *)words.items;
    command.env = &env;
    command.err = err.text;
    Confinement sandbox = server_confinement(server, command.folder);

    /* initdb makes the data. */
    if (strcmp(name, "initdb") == 0)
        sandbox_lend(&sandbox, server->data.text);
    pid_t pid = process_start(&sandbox, &command);

    sandbox_clear(&sandbox);
    words_clear(&words);
    words_clear(&env);
    return pid;
}

pid_t server_spawn_tied(const Server *server, const char *install, const char *name, const char *const *argv,
                        const Words *more, Ties ties)
{
    Path out = path_format("%s/%s.out", server->folder.text, name);

    return spawn(server, install, name, more,
                 (Command){.argv = argv, .folder = server->drivers.text, .out = out.text, .ties = ties});
}

Path server_program_folder(const Server *server)
{
    return server_writable(server, "program");
}

pid_t server_spawn_program(const Server *server, const char *name, const char *const *argv, Ties ties, int gate,
                           int output)
{
    Path folder = server_program_folder(server);

    return spawn(server, server->install.text, name, NULL,
                 (Command){.argv = argv, .folder = folder.text, .ties = ties, .pipe = output, .gate = gate});
}

pid_t server_spawn(const Server *server, const char *install, const char *name, const char *const *argv,
                   const Words *more)
{
    return server_spawn_tied(server, install, name, argv, more, (Ties){.death_signal = SIGKILL});
}

int server_run(const Server *server, const char *install, const char *name, const char *const *argv, const Words *more,
               double seconds)
{
    return process_finish(server_spawn(server, install, name, argv, more), seconds);
}

const char *server_read(const Server *server, const char *file, size_t limit)
{
    return job_keep_file(server->job, JOIN(server->folder.text, file), limit);
}

const char *server_query(const Server *server, const char *name, const char *sql)
{
    if (server_run(server, server->client.text, name, ARGV("psql", "-X", "-A", "-t", "-c", sql), NULL, QUERY_SECONDS) !=
        0)
        return NULL;
    return server_read(server, path_format("%s.out", name).text, (size_t)256 << 10);
}

bool server_report(const Server *server, bool failed, const char *step, Logs *logs, Fault *fault)
{
    Path err = path_format("%s.err", step);

    if (!file_exists(server->log.text) && !file_exists(JOIN(server->folder.text, err.text)))
        return fault_set(fault, "files were removed from %s while it was in use", server->folder.text);
    if (failed && !job_reclaim(server->job, fault))
        return false;
    /* On a full disk pgbench succeeds, with its output cut short. */
    if (!job_check_host(server->job, failed ? server->log.text : "/dev/null", fault))
        return false;
    if (failed && !(job_check_host(server->job, JOIN(server->folder.text, err.text), fault) &&
                    check_install(server->install.text, fault) && check_install(server->client.text, fault)))
        return false;
    logs->step = step;
    logs->output = server_read(server, path_format("%s.out", step).text, (size_t)(server->terse ? 16 : 256) << 10);
    logs->errors = server_read(server, err.text, (size_t)(server->terse ? 16 : 1024) << 10);
    logs->server_log = server_read(server, "server.log", failed ? 32768 : 4096);
    return true;
}
