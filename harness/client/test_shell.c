/*
 * Lets the tests in harness/test call client.h. Its argument is a host, as JSON. Each line of input is a call, such as
 * ["forget", "job-1"], and gets one line of JSON: {"value": ...} or {"error": ..., "code": ...}, after any {"notice"}.
 */
#include <jansson.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "harness/base/files.h"
#include "harness/base/text.h"
#include "harness/client/client.h"

static void print(json_t *line)
{
    json_dumpf(line, stdout, 0);
    puts("");
    fflush(stdout);
    json_decref(line);
}

static void on_notice(void *context, NoticeKind kind, const char *text)
{
    (void)context;
    if (kind != NOTICE_STATUS)
        print(json_pack("{ss}", "notice", text));
}

static void on_interrupt(int signal_number)
{
    (void)signal_number;
    interrupt_request(); /* NOLINT(bugprone-signal-handler): it only sets a flag */
}

static const char *text_at(const json_t *array, size_t i)
{
    return json_string_value(json_array_get(array, i));
}

static const char *text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static GPtrArray *words_of(Arena *arena, const json_t *object, const char *key)
{
    GPtrArray *words = arena_list(arena);

    for (size_t i = 0; text_at(json_object_get(object, key), i); i++)
        g_ptr_array_add(words, arena_copy(arena, text_at(json_object_get(object, key), i)));
    return words;
}

/* ["run", ID, KIND, NAME, VALUE, ...] or ["find", ID] */
static json_t *job(Client *client, const json_t *call, GError **error)
{
    g_auto(Message) request = {0}, result = {0};
    json_t *fields = json_object();

    for (size_t i = 3; text_at(call, i); i += 2)
        message_add(&request, text_at(call, i), text_at(call, i + 1));
    if (text_at(call, 2))
        client_run_job(client, text_at(call, 1), text_at(call, 2), &request, "job", &result, error);
    else
        client_find_job(client, text_at(call, 1), &result, error);
    for (size_t i = 0; i < result.count; i++) {
        g_autofree char *value = text_printable(result.fields[i].value.data);

        json_object_set_new(fields, result.fields[i].name.data, json_string(value));
    }
    return fields;
}

static json_t *perform(Client **client, const ClientOptions *options, const json_t *call, GError **error)
{
    const char *name = text_at(call, 0);

    if (strcmp(name, "close") == 0 || strcmp(name, "connect") == 0)
        g_clear_pointer(client, client_close);
    if (strcmp(name, "connect") == 0 && (*client = client_connect(options, error))) {
        json_t *facts = json_object();

        EACH (Pair, fact, client_facts(*client))
            json_object_set_new(facts, fact->name, json_string(fact->value));
        return facts;
    }
    if (strcmp(name, "upload") == 0) {
        g_autoptr(GBytes) content = files_read(text_at(call, 1), error);
        g_autofree char *id = content ? client_upload(*client, content, error) : NULL;

        return json_string(id);
    }
    if (strcmp(name, "run") == 0 || strcmp(name, "find") == 0)
        return job(*client, call, error);
    if (strcmp(name, "lock") == 0)
        client_lock(*client, text_at(call, 1), text_at(call, 2), error);
    if (strcmp(name, "forget") == 0)
        client_forget_job(*client, text_at(call, 1), error);
    return strcmp(name, "sent") == 0 ? json_integer(client_bytes_sent(*client)) : NULL;
}

int main(int argc, char **argv)
{
    static const char *const codes[] = {"input", "failed", "transient", "interrupted"};
    json_auto_t *spec = json_loads(argv[argc - 1], 0, NULL);
    g_autoptr(Arena) arena = arena_new();
    Host host = {.work = text_of(spec, "work"),
                 .token_file = text_of(spec, "token_file"),
                 .ca_file = text_of(spec, "ca_file"),
                 .pin = text_of(spec, "pin"),
                 .ssh = words_of(arena, spec, "ssh"),
                 .srun = words_of(arena, spec, "srun"),
                 .stall = json_number_value(json_object_get(spec, "stall"))};
    Notifier notifier = {.notice = on_notice};
    ClientOptions options = {.host = &host, .url = text_of(spec, "url"), .label = "host", .notifier = &notifier};
    g_autoptr(Client) client = NULL;

    signal(SIGINT, on_interrupt);
    for (json_t *call; (call = json_loadf(stdin, JSON_DISABLE_EOF_CHECK, NULL)); json_decref(call)) {
        g_autoptr(GError) error = NULL;
        json_auto_t *value = perform(&client, &options, call, &error);

        print(error ? json_pack("{ssss}", "error", error->message, "code", codes[error->code])
                    : json_pack("{sO?}", "value", value));
    }
    return 0;
}
