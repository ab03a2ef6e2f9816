#include "harness/load/trial_result.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/load/counting.h"
#include "harness/load/counts.h"
#include "harness/load/execution.h"
#include "harness/load/fairness.h"

#define DRIVER_LINES 3
#define SERVER_LINES 6

G_STATIC_ASSERT((int)TRIAL_OK == (int)RUN_OK && (int)TRIAL_NOT_STARTED == (int)RUN_NOT_STARTED);

static void append_last(GString *out, const char *text, int count)
{
    g_autoptr(GRegex) noise = g_regex_new(
        "^((progress: |\\[ \\d+s \\] |pgbench \\(|pgbench: setting random seed).*)?\\n", G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *safe = text_printable(or_empty(text)),
                    *rest = g_regex_replace_literal(noise, safe, -1, 0, "", 0, NULL);
    g_autofree char *last = text_last_lines(rest, count);

    if (*g_strchomp(last))
        g_string_append_printf(out, "%s%s", out->len ? "\n" : "", last);
}

char *trial_result_last_lines(const Logs *logs)
{
    GString *text = g_string_new(NULL);

    append_last(text, logs->errors, DRIVER_LINES);
    if (!text->len) /* some drivers print their errors on standard output */
        append_last(text, logs->output, DRIVER_LINES);
    append_last(text, logs->server_log, SERVER_LINES);
    append_last(text, logs->replica_log, SERVER_LINES);
    return g_string_free(text, FALSE);
}

static const char *first_sentence(Arena *arena, const char *text)
{
    g_autofree char *safe = text_printable(text);
    const char *stop = strstr(g_strstrip(g_strdelimit(safe, "\n", ' ')), ". ");

    return arena_take(arena, g_strndup(safe, stop ? (gsize)(stop - safe) : strlen(safe)));
}

static const char *explain_failure(Arena *arena, const Load *load, const SideResult *side)
{
    const char *origin, *refusal = actions_failure(arena, load, side->failure, &origin);
    const char *replica = strstr(or_empty(side->logs.replica_log), "ERROR: ");

    if (!refusal)
        return arena_take(arena, trial_result_last_lines(&side->logs));
    g_autofree char *cause = text_printable(or_empty(replica));

    return arena_printf(arena, "%s%s%.*s", refusal, replica ? "\nThe replica says: " : "", (int)strcspn(cause, "\n"),
                        cause);
}

static GPtrArray *outputs_of(Arena *arena, const SideResult *side)
{
    /* A driver's own summary of an endless run includes the time for which it was stopped. */
    const char *const all[][2] = {{"stdout", side->loop ? NULL : side->logs.output},
                                  {"stderr", side->logs.errors},
                                  {"server_log", side->logs.server_log},
                                  {"replica_log", side->logs.replica_log},
                                  {"turns", side->loop && side->turns ? side->loop->turns : NULL},
                                  {"background", side->background}};
    GPtrArray *outputs = arena_list(arena);

    for (size_t i = 0; i < G_N_ELEMENTS(all); i++) {
        if (*or_empty(all[i][1]))
            pairs_set(arena, outputs, all[i][0], all[i][1]);
    }
    return outputs;
}

/* An event that never happened counts as one in the whole trial, since zero has no ratio. */
static void add_probe(Trial *trial, const ProbeResult *probe)
{
    const char *name = or_empty(probe->name);
    Metric counter =
        g_str_has_prefix(name, PROTOCOL_COUNTER) ? metric_find(name + strlen(PROTOCOL_COUNTER)) : N_METRICS;

    if (counter < N_METRICS)
        trial->values[counter] = (double)MAX(probe->value, 1) / (double)trial->transactions;
    else
        trial_add_probe(trial, name, (double)probe->value);
}

TrialResult trial_result_read(Arena *arena, const Workload *workload, const SideResult *side, const TrialOrder *order)
{
    TrialResult result = {.trial = trial_empty(), .outputs = outputs_of(arena, side), .progress = arena_list(arena)};
    Load load = order_load(order, workload);
    Trial *trial = &result.trial;

    trial->probes = counts_read(arena, "").probes;
    trial->status = (TrialStatus)side->status;
    if (!workload->kind->engine->read(arena, &load, side, &result) ||
        (order->method.counted && !counting_read(side, trial))) {
        if (trial_is_ok(trial))
            trial->status = TRIAL_ABORTED;
        if (!trial->error)
            trial->error = explain_failure(arena, &load, side);
        return result;
    }
    if (side->turns)
        fairness_add_probes(trial, side->turns);
    trial->settings = side->settings;
    trial->profile = side->profile;
    if (side->profile_error)
        trial->error = first_sentence(arena, side->profile_error);
    for (size_t i = 0; i < side->probes.count; i++)
        add_probe(trial, &side->probes.items[i]);
    return result;
}
