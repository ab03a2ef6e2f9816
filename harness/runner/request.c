#include "harness/runner/request.h"

#include <math.h>
#include <string.h>

#include "harness/load/execution.h"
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

/* A padded link that takes longer, as with link-time optimisation, would cost more than the trial. */
#define PILOT_LINK_SECONDS 10

#define PILOT_SLICES 20
#define SHORT_TRIAL_SLICES 5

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
    message_add(request, "connections", pairs_get(settings, "max_connections"));
}

void request_add_sandbox(Message *request, const Matrix *matrix, const char *realm)
{
    const SandboxLimits *limits = &matrix->sandbox_limits;

    if (!realm)
        return;
    message_add(request, "sandbox", realm);
    if (limits->memory > 0)
        message_add_int(request, "memory_limit", (long long)limits->memory);
    if (limits->disk > 0)
        message_add_int(request, "disk_limit", (long long)limits->disk);
    if (limits->processes > 0)
        message_add_int(request, "process_limit", limits->processes);
}

/* Asks which of the request's own settings a session does not have, and with `all` for every setting. */
static void add_settings_query(Arena *arena, Message *request, bool all)
{
    g_autoptr(GString) sql = g_string_new(all ? settings_sql : "");

    g_string_append(sql, "WITH asked (name, value) AS (VALUES (NULL::text, NULL::text)");
    for (const Field *field = NULL; (field = message_find(request, "setting", field));) {
        g_auto(GStrv) halves = g_strsplit(field->value.data, "=", 2);

        g_string_append_printf(sql, ", (%s, %s)", sql_literal(arena, halves[0]), sql_literal(arena, halves[1]));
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

static int sample_ms(const TrialOrder *order)
{
    return order->cell->clients > MANY_CLIENTS ? 1000 : 200;
}

/* In a block job the agent asks for each sample, so that none falls between turns. */
static void add_probes(Arena *arena, Message *request, const TrialOrder *order)
{
    message_add(request, "snapshot_sql", snapshot_sql);
    if (order->method.kind == METHOD_TIMED) {
        message_add(request, "sample_sql", arena_printf(arena, "%s\\watch %g\n", sample_sql, sample_ms(order) / 1e3));
        return;
    }
    message_add(request, "sample_sql", arena_printf(arena, "%s\\g\n", sample_sql));
    message_add(request, "resample_sql", "\\g\n");
}

static void add_timed_load(Arena *arena, Message *request, const TrialOrder *order, const Workload *workload,
                           bool probed)
{
    const Matrix *matrix = order->matrix;
    bool log = probed || metric_info[metric_find(matrix->metric)].needs == NEEDS_LATENCY_LOG;
    /* With the warm-up's seed, the measurement would ask again for the rows that were just cached or inserted. */
    Load warmup = {workload, order->cell, (int)ceil(order->method.warmup), order->seed ^ 0x2AAAAAAA, .for_agent = true};
    Load measure = {workload, order->cell, (int)ceil(order->method.duration), order->seed, log, .for_agent = true};

    if (warmup.seconds) {
        request_add_words(request, "warmup_arg", workload->driver->arguments(arena, &warmup));
        request_add_words(request, "warmup_background_arg", pgbench_background_arguments(arena, &warmup));
        message_add_int(request, "warmup_limit", (long long)ceil(warmup.seconds + matrix->timeout));
    }
    request_add_words(request, "measure_arg", workload->driver->arguments(arena, &measure));
    request_add_words(request, "background_arg", pgbench_background_arguments(arena, &measure));
    message_add_int(request, "measure_limit", (long long)ceil(measure.seconds + matrix->timeout));
    if (order->profile)
        add_profile(request, order, measure.seconds);
}

/* Colocated, the clients are shared out among drivers of one thread, one on each CPU. */
static void add_endless_load(Arena *arena, Message *request, const TrialOrder *order, const Workload *workload)
{
    const Driver *driver = workload->driver;
    int clients = order->cell->clients, loads = order->method.colocated ? MIN(clients, order->host_threads) : 1;

    if (driver->endless_script)
        message_add(request, "script", driver->endless_script(arena, workload));
    message_add_int(request, "loads", loads);
    message_add_int(request, "load_limit", (long long)ceil(order->matrix->timeout));
    message_add_int(request, "load_alarm", driver->ends_on_alarm);
    message_add_int(request, "spare_wal_mb", order->method.spare_wal_mb);
    for (int i = 0; i < loads; i++) {
        Cell share = *order->cell;
        Load load = {workload, &share, LOAD_ENDLESS, order->seed ^ i << 12, .for_agent = true, .number = i};

        if (order->method.colocated) {
            share.clients = clients / loads + (i < clients % loads);
            share.threads = 1;
            message_add_int(request, arena_printf(arena, "load_%d_cpu", i), i);
        }
        message_add_int(request, arena_printf(arena, "load_%d_clients", i), share.clients);
        request_add_words(request, arena_printf(arena, "load_%d_arg", i), driver->arguments(arena, &load));
    }
}

static void add_executions(Message *request, const TrialOrder *order)
{
    message_add_int(request, "action_limit", order->method.limit);
    message_add_int(request, "spare_wal_mb", order->method.spare_wal_mb);
    if (order->profile)
        add_profile(request, order, (int)ceil(order->method.duration));
}

void request_add_load(Message *request, const TrialOrder *order, const Variant *variant, bool with_settings)
{
    const Matrix *matrix = order->matrix;
    g_autoptr(Arena) arena = arena_new();
    const Workload *workload = workload_for(arena, named_find(matrix->workloads, order->cell->workload), variant->spec);
    bool probed = !workload->executed && (order->pilot || (matrix->probes && !variant->spec->bare));

    message_add(request, "prewarm", workload->cold ? "none" : node_get(matrix->document, "prewarm")->text);
    if (matrix->layouts || order->method.padded)
        message_add_int(request, matrix->layouts ? "layout" : "padding", order->seed);
    if (order->pilot)
        message_add_int(request, "link_limit", PILOT_LINK_SECONDS);
    message_add(request, "driver", workload->driver->name);
    request_add_words(request, "server_prefix", load_prefix(arena, workload->cpus.server, workload->numa.server));
    request_add_words(request, "driver_prefix", load_prefix(arena, workload->cpus.driver, workload->numa.driver));
    EACH (InputFile, script, load_scripts(arena, workload))
        request_add_file(request, "script", script);
    actions_request(request, &(Load){workload, order->cell, .seed = order->seed, .for_agent = true});
    if (workload->executed)
        add_executions(request, order);
    else if (order->method.kind == METHOD_TIMED)
        add_timed_load(arena, request, order, workload, probed);
    else
        add_endless_load(arena, request, order, workload);
    if (with_settings || (variant->point != NO_POINT && has_own_settings(request)))
        add_settings_query(arena, request, with_settings);
    if (probed && !order->profile)
        add_probes(arena, request, order);
}

static const char *verbs_of(const TrialOrder *order)
{
    const Workload *workload = named_find(order->matrix->workloads, order->cell->workload);

    if (!workload->executed)
        return "connect warmup watch measure";
    if (order->profile)
        return "record execute";
    if (workload->fresh)
        return "execute watch";
    return workload->planning ? "rehearse execute explain watch" : "rehearse execute watch";
}

void request_begin_block(Message *request, const TrialOrder *order, int instances)
{
    const Method *method = &order->method;
    g_autofree char *list = g_strdup_printf("restore flush start %s stop", verbs_of(order));
    g_auto(GStrv) verbs = g_strsplit(list, " ", -1);
    g_autoptr(GString) all = g_string_new(NULL);

    for (int i = 0; i < instances; i++)
        g_string_append_printf(all, " %d", i);
    for (char **verb = verbs; *verb; verb++) {
        g_autofree char *step = g_strconcat(*verb, all->str, NULL);

        message_add(request, "step", step);
    }
    message_add_int(request, "executions", method->executions);
    message_add_int(request, "sliced", method->sliced);
    message_add_int(request, "cpu", method->colocated ? order->seed % order->host_threads : -1);
    message_add_int(request, "seed", order->seed);
    message_add_int(request, "turn_ms", lround(1000 * method->turn));
    message_add_int(request, "warmup_ms", lround(1000 * method->warmup));
    message_add_int(request, "measure_ms", lround(1000 * method->duration));
    message_add_int(request, "sample_ms", sample_ms(order));
    message_add_int(request, "slices",
                    order->pilot           ? PILOT_SLICES
                    : method->duration < 2 ? SHORT_TRIAL_SLICES
                                           : lround(method->duration));
}
