#include "harness/runner/request.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/load/counting.h"
#include "harness/load/execution.h"
#include "harness/load/load.h"
#include "harness/load/probes.h"
#include "harness/load/replica.h"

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

G_STATIC_ASSERT((int)PREWARM_BUFFERS == (int)CACHED_IN_BUFFERS && (int)PREWARM_NONE == (int)CACHED_NOWHERE);

const char *request_file_text(Arena *arena, const InputFile *file)
{
    gsize size;
    const char *bytes = g_bytes_get_data(file->content, &size);

    return size ? arena_take(arena, g_strndup(bytes, size)) : "";
}

void request_set_settings(Arena *arena, ServerRequest *request, const GPtrArray *settings)
{
    GPtrArray *texts = arena_list(arena);

    EACH (Pair, setting, settings)
        g_ptr_array_add(texts, (void *)arena_printf(arena, "%s=%s", setting->name, setting->value));
    request->settings = texts_of(texts);
    request->connections = g_ascii_strtoll(pairs_get(settings, "max_connections"), NULL, 10);
}

/* The server takes any name with a dot, even a misspelt one. Asks which of these (char) have no effect. */
static const char *unread_query(Arena *arena, const Workload *workload, const GPtrArray *names)
{
    g_autoptr(GString) sql = g_string_new(unread_sql);
    GPtrArray *custom = arena_list(arena);

    EACH (char, name, names) {
        if (strchr(name, '.') && !load_may_read_setting(workload, name))
            g_ptr_array_add(custom, name);
    }
    g_string_replace(sql, "NAMES", sql_literal(arena, arena_take(arena, text_join(custom, " "))), 1);
    return custom->len ? arena_printf(arena, ";\n%s", sql->str) : "";
}

/* Asks which of the request's own settings and the varied ones a session does not have, and with `all` for every one.
 */
static const char *settings_query(Arena *arena, const Workload *workload, Texts settings, bool all)
{
    g_autoptr(GString) sql = g_string_new(all ? settings_sql : "");
    GPtrArray *given = arena_list(arena);

    g_string_append(sql, "WITH asked (name, value) AS (VALUES (NULL::text, NULL::text)");
    for (size_t i = 0; i < settings.count; i++) {
        g_auto(GStrv) halves = g_strsplit(settings.items[i], "=", 2);

        g_string_append_printf(sql, ", (%s, %s)", sql_literal(arena, halves[0]), sql_literal(arena, halves[1]));
        g_ptr_array_add(given, arena_copy(arena, halves[0]));
    }
    EACH (char, name, workload->varied_settings) {
        if (!list_contains(given, name))
            g_string_append_printf(sql, ", (%s, NULL)", sql_literal(arena, name));
    }
    return arena_printf(arena, "%s)\n%s%s", sql->str, overrides_sql, all ? unread_query(arena, workload, given) : "");
}

static void add_profile(SideRequest *side, const TrialOrder *order)
{
    int busy = MIN(order->cell->clients, order->host_threads), seconds = (int)ceil(order->method.duration);

    side->profiled = true;
    side->profile_hz = CLAMP(PROFILE_SAMPLES / seconds / busy, LEAST_PROFILE_HZ, MOST_PROFILE_HZ);
    side->profile_samples = PROFILE_SAMPLES;
}

void request_add_load(Arena *arena, SideRequest *side, const TrialOrder *order, const Variant *variant,
                      bool with_settings)
{
    const Matrix *matrix = order->matrix;
    const Workload *workload = workload_for(arena, matrix_workload(matrix, order->cell->workload), variant->spec);
    bool probed = order->aim == AIM_PILOT || (matrix->probes && !variant->spec->bare);
    GPtrArray *scripts = arena_list(arena);
    Load load = order_load(order, workload);

    side->label = variant->index;
    side->cached = workload->cold ? CACHED_NOWHERE : (Cached)matrix->prewarm;
    side->layout = matrix->layouts ? LAYOUT_SHUFFLED : order->method.padded ? LAYOUT_PADDED : LAYOUT_NONE;
    side->link_limit = order->aim == AIM_PILOT ? PILOT_LINK_SECONDS : 0;
    side->spare_wal_mb = order->method.spare_wal_mb;
    side->common.server_prefix = texts_of(load_prefix(arena, workload->cpus.server, workload->numa.server));
    side->common.driver_prefix = texts_of(load_prefix(arena, workload->cpus.driver, workload->numa.driver));
    EACH (InputFile, script, load_scripts(arena, workload))
        g_ptr_array_add(scripts, (void *)request_file_text(arena, script));
    side->scripts = texts_of(scripts);
    replica_add_instances(arena, workload, side);
    actions_request(arena, &load, side);
    workload->kind->engine->add_load(arena, order, workload, probed, side);
    if (order->aim == AIM_PROFILE)
        add_profile(side, order);
    if (order->method.counted)
        counting_add_request(arena, order, side);
    side->with_call_graph = order->method.counted && (with_settings || order->aim == AIM_COUNT);
    /* Every request has max_connections, which no session can change. */
    if (with_settings || (variant->point != NO_POINT && side->common.settings.count > 1))
        side->settings_sql = settings_query(arena, workload, side->common.settings, with_settings);
}

void request_add_survey(SideRequest *side, const TrialOrder *order, const SurveyRequest *survey)
{
    side->survey = *survey;
    side->common.covered = order->aim == AIM_COVERAGE;
    if (!survey->candidates.count)
        return;
    side->work = "candidates";
    side->actions.count = 0;
    side->probed = side->with_call_graph = false;
}

/* A driver that times itself counts in whole seconds. */
static long long milliseconds(const Method *method, double seconds)
{
    return lround(1000 * (method->kind == METHOD_SELF_TIMED ? ceil(seconds) : seconds));
}

static int sample_interval_ms(const TrialOrder *order)
{
    if (order->aim == AIM_TRACE)
        return 5;
    return order->cell->clients > MANY_CLIENTS ? 1000 : 200;
}

BlockRequest request_block(Arena *arena, const TrialOrder *order, const char *phases)
{
    const Method *method = &order->method;
    const char *list = arena_printf(arena, "restore %sstart connect %s%sstop", method->counted ? "" : "flush ", phases,
                                    *phases ? " " : "");
    char **steps = arena_own(arena, g_strsplit(list, " ", -1), (GDestroyNotify)g_strfreev);
    long long slices = method->duration < 2 ? SHORT_TRIAL_SLICES : lround(method->duration);

    return (BlockRequest){.steps = {.items = (const char *const *)steps, .count = g_strv_length(steps)},
                          .seed = order->seed,
                          .turn_ms = lround(1000 * method->turn),
                          .warmup_ms = milliseconds(method, method->warmup),
                          .measure_ms = milliseconds(method, method->duration),
                          .sample_ms = sample_interval_ms(order),
                          .slices = order->aim == AIM_PILOT ? PILOT_SLICES : slices};
}
