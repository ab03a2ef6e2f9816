#include "harness/runner/request.h"

#include <math.h>
#include <string.h>

#include "harness/load/load.h"
#include "harness/load/probes.h"
#include "harness/matrix/node.h"

/* Enough to tell a share to within a point, and few enough to unwind in seconds. */
#define PROFILE_SAMPLES 10000

/* At a lower rate perf loses most samples on a large host, so the agent ends the recording early instead. */
#define LEAST_PROFILE_HZ 99
#define MOST_PROFILE_HZ 997

/* pg_stat_activity takes time in proportion to the square of the sessions. */
#define MANY_CLIENTS 200

void request_add_words(Message *request, const char *name, const GPtrArray *words)
{
    EACH (char, word, words)
        message_add(request, name, word);
}

void request_add_file(Message *request, const char *name, const InputFile *file)
{
    message_add_bytes(request, name, g_bytes_get_data(file->content, NULL), g_bytes_get_size(file->content));
}

void request_add_settings(Message *request, const GPtrArray *settings)
{
    EACH (Pair, setting, settings) {
        g_autofree char *text = g_strconcat(setting->name, "=", setting->value, NULL);

        message_add(request, "setting", text);
    }
}

/* The protocol has no bound parameters. An E string means the same whatever standard_conforming_strings is. */
static void append_literal(GString *sql, const char *text, size_t length)
{
    g_string_append(sql, "E'");
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '\'' || text[i] == '\\')
            g_string_append_c(sql, text[i]);
        g_string_append_c(sql, text[i]);
    }
    g_string_append_c(sql, '\'');
}

/* Asks which of the request's own settings a session does not have, and with `all` for every setting. */
static void add_settings_query(Message *request, bool all)
{
    g_autoptr(GString) sql = g_string_new(all ? settings_sql : "");

    g_string_append(sql, "WITH asked (name, value) AS (VALUES (NULL::text, NULL::text)");
    for (const Field *field = NULL; (field = message_find(request, "setting", field));) {
        const char *name = field->value.data, *value = strchr(name, '=') + 1;

        g_string_append(sql, ", (");
        append_literal(sql, name, (size_t)(value - 1 - name));
        g_string_append(sql, ", ");
        append_literal(sql, value, strlen(value));
        g_string_append_c(sql, ')');
    }
    g_string_append_printf(sql, ")\n%s", overrides_sql);
    message_add(request, "settings_sql", sql->str);
}

/* Whether it has any setting besides max_connections, which every request has and no session can change. */
static bool has_own_settings(const Message *request)
{
    const Field *first = message_find(request, "setting", NULL);

    return first && message_find(request, "setting", first);
}

static void add_profile(Message *request, const TrialOrder *order, int seconds)
{
    int busy = MIN(order->cell->clients, order->host_threads);

    message_add_int(request, "profile_hz", CLAMP(PROFILE_SAMPLES / seconds / busy, LEAST_PROFILE_HZ, MOST_PROFILE_HZ));
    message_add_int(request, "profile_samples", PROFILE_SAMPLES);
}

static void add_probes(Arena *arena, Message *request, const TrialOrder *order)
{
    message_add(request, "snapshot_sql", snapshot_sql);
    message_add(request, "sample_sql",
                arena_printf(arena, "%s\\watch %s\n", sample_sql, order->cell->clients > MANY_CLIENTS ? "1" : "0.2"));
}

void request_add_load(Message *request, const TrialOrder *order)
{
    const Matrix *matrix = order->matrix;
    const Workload *workload = named_find(matrix->workloads, order->cell->workload);
    Metric metric = metric_find(matrix->metric);
    bool probed = matrix->probes && !order->variant->spec->bare;
    g_autoptr(Arena) arena = arena_new();
    /* With the warm-up's seed, the measurement would ask again for the rows that were just cached or inserted. */
    Load warmup = {workload, order->cell, (int)matrix->warmup, order->seed ^ 0x2AAAAAAA, false, true};
    Load measure = {workload,
                    order->cell,
                    (int)matrix->duration,
                    order->seed,
                    probed || metric_info[metric].needs == NEEDS_LATENCY_LOG,
                    true};

    message_add(request, "prewarm", node_get(matrix->document, "prewarm")->text);
    if (matrix->layouts)
        message_add_int(request, "layout", order->seed);
    message_add(request, "driver", workload->driver->name);
    request_add_words(request, "server_prefix", load_prefix(arena, workload->cpus.server, workload->numa.server));
    request_add_words(request, "driver_prefix", load_prefix(arena, workload->cpus.driver, workload->numa.driver));
    EACH (InputFile, script, load_scripts(arena, workload))
        request_add_file(request, "script", script);
    if (warmup.seconds) {
        request_add_words(request, "warmup_arg", workload->driver->arguments(arena, &warmup));
        request_add_words(request, "warmup_background_arg", pgbench_background_arguments(arena, &warmup));
        message_add_int(request, "warmup_limit", (long long)ceil(matrix->warmup + matrix->timeout));
    }
    request_add_words(request, "measure_arg", workload->driver->arguments(arena, &measure));
    request_add_words(request, "background_arg", pgbench_background_arguments(arena, &measure));
    message_add_int(request, "measure_limit", (long long)ceil(matrix->duration + matrix->timeout));
    if (order->with_settings || (order->variant->point != NO_POINT && has_own_settings(request)))
        add_settings_query(request, order->with_settings);
    if (order->profile)
        add_profile(request, order, measure.seconds);
    else if (probed)
        add_probes(arena, request, order);
}
