#include "harness/load/execution_result.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/load/counts.h"
#include "harness/load/replica.h"

/* The server may write one record of its own during any execution. */
#define STRAY_WAL 64

/*
 * Any first execution is slower, since it fills the buffers. So it takes this much to call it unlike the rest: in time
 * alone, or in WAL. After a checkpoint, even a change of one row writes a few whole pages.
 */
#define TIME_FACTOR 20
#define TIME_MS 20
#define WAL_FACTOR 10
#define WAL_BYTES 65536

static const char *field(Arena *arena, const Message *result, const char *prefix, const char *name)
{
    return message_get(result, arena_printf(arena, "%s%s", prefix, name), "");
}

static double number(Arena *arena, const Message *result, const char *prefix, const char *name)
{
    const char *text = field(arena, result, prefix, name);

    return *text ? g_ascii_strtod(text, NULL) : NAN;
}

/* How far a counter rose in the execution that has this prefix. */
static double rise(Arena *arena, const Message *result, const char *prefix, const char *name)
{
    Trial before = counts_read(arena, field(arena, result, prefix, "before"));
    Trial after = counts_read(arena, field(arena, result, prefix, "after"));

    return trial_probe(&after, name) - trial_probe(&before, name);
}

static void set_count(Trial *trial, Metric metric, double count)
{
    trial->values[metric] = count == 0 ? METRIC_NONE : count > 0 ? count : NAN;
}

static void add_counts(Arena *arena, const Workload *workload, const Message *result, Trial *trial)
{
    Trial sizes = counts_read(arena, message_get(result, "counted_sizes", ""));
    Trial work = counts_read(arena, message_get(result, "counted_before", ""));
    double wal = rise(arena, result, "counted_", "wal"), buffers = rise(arena, result, "counted_", "buffers");
    double memory = number(arena, result, "counted_", workload->statement ? "backend_kb" : "program_kb");

    set_count(trial, METRIC_SIZE, trial_probe(&sizes, "size") / 1024);
    if (replica_is_timed(workload)) {
        set_count(trial, METRIC_WAL, trial_probe(&work, "work_end") - trial_probe(&work, "work_start"));
        return;
    }
    trial->values[METRIC_MEMORY] = memory > 0 ? memory : NAN;
    set_count(trial, METRIC_WAL, wal <= STRAY_WAL ? 0 : wal);
    /* A program's backend hands in its counts at some time after the program has ended. */
    if (!workload->statement)
        return;
    set_count(trial, METRIC_BUFFERS, buffers);
    set_count(trial, METRIC_READS, buffers - rise(arena, result, "counted_", "hits"));
    set_count(trial, METRIC_TEMP, rise(arena, result, "counted_", "temp"));
}

/* What a statement returns can change with each execution, so variants are compared by their first. */
static void add_answer(Arena *arena, const Message *result, Trial *trial)
{
    const char *first = message_find(result, "first_ns", NULL) ? "first_" : "counted_";

    trial_add_probe(trial, "answer_rows", number(arena, result, first, "rows"));
    trial_add_probe(trial, "answer_set", number(arena, result, first, "set"));
    trial_add_probe(trial, "answer_order", number(arena, result, first, "order"));
    if (message_find(result, "first_ns", NULL)) {
        trial_add_probe(trial, "later_rows", number(arena, result, "counted_", "rows"));
        trial_add_probe(trial, "later_order", number(arena, result, "counted_", "order"));
    }
    if (message_find(result, "settings", NULL)) {
        trial->answer = arena_take(arena, text_printable(field(arena, result, first, "answer")));
        trial->plan = arena_take(arena, text_printable(field(arena, result, first, "plan")));
    }
}

bool execution_result_read(Arena *arena, const Workload *workload, const Message *result, Trial *trial)
{
    double count = number(arena, result, "", "executions"), explained = number(arena, result, "", "explained");
    double milliseconds = number(arena, result, "", "executed_ns") / 1e6 / count;

    if (!(count > 0 && milliseconds > 0))
        return false;
    trial->transactions = message_get_int(result, "executions", 0);
    trial->values[METRIC_TIME] = trial->values[METRIC_LATENCY] = milliseconds;
    trial->values[METRIC_TPS] = 1000 / milliseconds;
    trial->values[METRIC_PLANNING] = number(arena, result, "", "planning_ns") / 1e6 / explained;
    trial->values[METRIC_EXECUTING] = number(arena, result, "", "executing_ns") / 1e6 / explained;
    trial_add_probe(trial, "first_ms", number(arena, result, "first_", "ns") / 1e6);
    trial_add_probe(trial, "first_wal", rise(arena, result, "first_", "wal"));
    add_counts(arena, workload, result, trial);
    if (workload->statement && !replica_is_timed(workload))
        add_answer(arena, result, trial);
    return true;
}

const char *execution_result_used_up(Arena *arena, const Trial *trial)
{
    double first = trial_probe(trial, "first_ms"), later = trial->values[METRIC_TIME];
    double wal = trial_probe(trial, "first_wal"), later_wal = metric_shown(METRIC_WAL, trial->values[METRIC_WAL]);
    double rows = trial_probe(trial, "answer_rows");

    if (rows > 0 && trial_probe(trial, "later_rows") == 0)
        return arena_printf(arena, "%.0f row%s, and then none", rows, plural((gint64)rows));
    if (wal > WAL_BYTES && wal > WAL_FACTOR * later_wal && first > 2 * later)
        return arena_printf(arena, "%.0f bytes of WAL, and then %.0f", wal, later_wal);
    return first > TIME_MS && first > TIME_FACTOR * later ? arena_printf(arena, "%.3g ms, and then %.3g", first, later)
                                                          : NULL;
}
