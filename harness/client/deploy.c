#include "harness/client/deploy.h"

#include <math.h>
#include <string.h>
#include <sys/utsname.h>

#include "harness/base/files.h"

#define PROMPT "pgjoust-bootstrap says "
#define COMPILE_SECONDS 300
#define MAX_BANNER ((size_t)1 << 20)

extern const unsigned char agent_program[], agent_source[], agent_bootstrap[];
extern const size_t agent_program_size, agent_source_size;

/* The name has the program's hash, so that several versions of pgjoust can share a host. */
static char *agent_name(void)
{
    g_autofree char *hash = g_compute_checksum_for_data(G_CHECKSUM_SHA256, agent_program, agent_program_size);

    return g_strdup_printf("agent-%.16s", hash);
}

static void add_agent_arguments(GPtrArray *argv, const Host *host)
{
    g_ptr_array_add(argv, g_strdup("stdio"));
    g_ptr_array_add(argv, g_strdup("--idle"));
    g_ptr_array_add(argv, g_strdup_printf("%d", link_idle_seconds(host)));
    if (host->work) {
        g_ptr_array_add(argv, g_strdup("--work"));
        g_ptr_array_add(argv, g_strdup(host->work));
    }
}

static bool install_locally(const char *path, GError **error)
{
    static GMutex mutex;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);
    g_autofree char *present = NULL;
    gsize size;

    if (g_file_get_contents(path, &present, &size, NULL) && size == agent_program_size &&
        memcmp(present, agent_program, size) == 0 && g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
        return true;
    return files_write(path, agent_program, agent_program_size, 0755, error);
}

Link *link_open_local(const ClientOptions *options, const Address *address, GError **error)
{
    g_autofree char *name = agent_name(), *folder = files_cache_path("bin");
    g_autoptr(GPtrArray) argv = g_ptr_array_new_with_free_func(g_free);

    (void)address;
    g_ptr_array_add(argv, g_build_filename(folder, name, "pgjoust-agent", NULL));
    add_agent_arguments(argv, options->host);
    if (!install_locally(argv->pdata[0], error))
        return NULL;
    Stream *stream = stream_start(options, argv, NULL, error);

    return stream_finish_opening(stream, stream != NULL, error);
}

/* A shell may read ahead. So the script ends with the line that runs it, and no more is sent until the script asks. */
static bool send_script(Stream *stream, GError **error)
{
    g_autoptr(GString) script = g_string_new((const char *)agent_bootstrap);
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    struct utsname system;

    uname(&system);
    g_ptr_array_add(words, agent_name());
    g_ptr_array_add(words, g_strdup_printf("%s-%s", system.sysname, system.machine));
    g_ptr_array_add(words, g_strdup_printf("%d", PROTOCOL_VERSION));
    g_ptr_array_add(words, g_strdup_printf("%zu", agent_program_size));
    g_ptr_array_add(words, g_strdup_printf("%zu", agent_source_size));
    add_agent_arguments(words, stream->options.host);
    g_string_append(script, "bootstrap");
    EACH (char, word, words) {
        g_autofree char *quoted = g_shell_quote(word);

        g_string_append_printf(script, " %s", quoted);
    }
    g_string_append_c(script, '\n');
    return stream_send(stream, script->str, script->len, error);
}

/* Takes the script's next word out of the input, and drops any banner before it. NULL if none has come yet. */
static char *take_prompt(Buffer *input)
{
    for (const char *end; input->size && (end = memchr(input->data, '\n', input->size));) {
        g_autofree char *line = g_strndup(input->data, (gsize)(end - input->data));

        buffer_consume(input, (size_t)(end - input->data) + 1);
        if (g_str_has_prefix(line, PROMPT))
            return g_strdup(line + strlen(PROMPT));
    }
    if (input->size > MAX_BANNER)
        buffer_clear(input);
    return NULL;
}

static bool follow_script(Stream *stream, const char *queue, GError **error)
{
    const ClientOptions *options = &stream->options;
    double timeout = options->host->stall;

    for (;;) {
        g_autofree char *word = take_prompt(&stream->input);
        bool ok = true;

        if (word) {
            cancel_set_activity(ACTIVITY_NONE);
            notify_step_end(options->notifier);
            notify(options->notifier, NOTICE_STATUS, "%s: starting the agent", options->label);
            stream->refusals = NULL;
            queue = NULL;
            timeout = options->host->stall;
        }
        if (!word && queue && strstr(child_errors(stream->child), queue)) {
            notify(options->notifier, NOTICE_EVENT, "%s: waiting in Slurm's queue", options->label);
            notify(options->notifier, NOTICE_STATUS, "%s: waiting for a node", options->label);
            cancel_set_activity(ACTIVITY_WAITING);
            queue = NULL;
            timeout = INFINITY;
        } else if (!word) {
            ok = stream_receive(stream, queue ? MAX(timeout, 60) : timeout, error);
        } else if (strcmp(word, "program") == 0) {
            ok = stream_send(stream, agent_program, agent_program_size, error);
        } else if (strcmp(word, "source") == 0) {
            notify(options->notifier, NOTICE_EVENT, "%s: compiling the agent there", options->label);
            timeout = MAX(timeout, COMPILE_SECONDS);
            ok = stream_send(stream, agent_source, agent_source_size, error);
        } else if (strcmp(word, "ready") == 0) {
            return true;
        }
        if (!ok)
            return false;
    }
}

Link *deploy_remote(const ClientOptions *options, GPtrArray *argv, const Refusal *refusals, const char *queue,
                    GError **error)
{
    g_ptr_array_add(argv, "/bin/sh");
    g_ptr_array_add(argv, "-s");
    notify(options->notifier, NOTICE_STATUS, "%s: connecting", options->label);
    Stream *stream = stream_start(options, argv, refusals, error);
    bool ok = stream && send_script(stream, error) && follow_script(stream, queue, error);

    cancel_set_activity(ACTIVITY_NONE);
    notify_step_end(options->notifier);
    return stream_finish_opening(stream, ok, error);
}
