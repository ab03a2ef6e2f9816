#include "harness/runner/request.h"

#include <math.h>

#include "harness/model/load.h"

extern const char sample_sql[], settings_sql[], snapshot_sql[];

/* Enough to tell a share to within a point, and few enough to unwind in seconds. */
#define PROFILE_SAMPLES 10000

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
                    probed || (metric >= METRIC_P50 && metric <= METRIC_P99),
                    true};

    message_add(request, "prewarm", matrix->prewarm);
    if (matrix->layouts)
        message_add_int(request, "layout", order->seed);
    message_add(request, "driver", load_driver(workload));
    request_add_words(request, "server_prefix", load_prefix(arena, workload->cpus.server, workload->numa.server));
    request_add_words(request, "driver_prefix", load_prefix(arena, workload->cpus.driver, workload->numa.driver));
    EACH (InputFile, script, load_scripts(arena, workload))
        request_add_file(request, "script", script);
    if (warmup.seconds) {
        request_add_words(request, "warmup_arg", load_arguments(arena, &warmup));
        request_add_words(request, "warmup_background_arg", load_background_arguments(arena, &warmup));
        message_add_int(request, "warmup_limit", (long long)ceil(matrix->warmup + matrix->timeout));
    }
    request_add_words(request, "measure_arg", load_arguments(arena, &measure));
    request_add_words(request, "background_arg", load_background_arguments(arena, &measure));
    message_add_int(request, "measure_limit", (long long)ceil(matrix->duration + matrix->timeout));
    if (order->with_settings)
        message_add(request, "settings_sql", settings_sql);
    if (order->profile)
        message_add_int(
            request, "profile_hz",
            CLAMP(PROFILE_SAMPLES / measure.seconds / MIN(order->cell->clients, order->host_threads), 1, 997));
    else if (probed)
        add_probes(arena, request, order);
}
