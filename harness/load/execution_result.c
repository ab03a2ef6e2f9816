#include "harness/load/execution_result.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/load/answer_text.h"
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

/* Measured executions that take so many times as long as the warm-up's show a growth, and not only noise. */
#define GROWTH_FACTOR 1.3

/* How far a counter rose in an execution. */
static double rise(Arena *arena, const ExecutionResult *execution, const char *name)
{
    Trial before = counts_read(arena, or_empty(execution->before));
    Trial after = counts_read(arena, or_empty(execution->after));

    return trial_probe(&after, name) - trial_probe(&before, name);
}

static void set_count(Trial *trial, Metric metric, double count)
{
    trial->values[metric] = count == 0 ? METRIC_NONE : count > 0 ? count : NAN;
}

static void add_counts(Arena *arena, const Workload *workload, const ExecutionResult *counted, Trial *trial)
{
    Trial sizes = counts_read(arena, or_empty(counted->sizes));
    Trial work = counts_read(arena, or_empty(counted->before));
    double wal = rise(arena, counted, "wal"), buffers = rise(arena, counted, "buffers");
    double memory = (double)(workload->statement ? counted->backend_kb : counted->program_kb);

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
    set_count(trial, METRIC_READS, buffers - rise(arena, counted, "hits"));
    set_count(trial, METRIC_TEMP, rise(arena, counted, "temp"));
    set_count(trial, METRIC_SENT, (double)counted->bytes);
}

static void add_usage(const UsageResult *usage, Trial *trial)
{
    if (!usage || usage->server_cpu_us <= 0)
        return;
    trial->values[METRIC_CPU] = (double)usage->server_cpu_us / 1000 / (double)trial->transactions;
    trial_add_probe(trial, "system_ms", (double)usage->server_system_us / 1000 / (double)trial->transactions);
}

/* For people who query the database. The comparison goes by the digests. */
static const char *first_rows(Arena *arena, const AnswersResult *all)
{
    g_autoptr(GString) rows = g_string_new(NULL);

    for (size_t i = 0; all && i < all->answers.count; i++) {
        const AnswerResult *answer = &all->answers.items[i];

        if (answer->source == FROM_STATEMENT && answer->form == FORM_FIRST)
            g_string_append(rows, or_empty(answer->text));
    }
    return arena_take(arena, text_printable(rows->str));
}

static void add_rows_and_plan(Arena *arena, const SideResult *side, Trial *trial)
{
    const ExecutionResult *first = side->first ? side->first : side->counted;

    trial_add_probe(trial, "answer_rows", (double)first->rows);
    if (side->first)
        trial_add_probe(trial, "later_rows", (double)side->counted->rows);
    if (side->settings) {
        trial->answer = first_rows(arena, side->answers);
        trial->plan = arena_take(arena, text_printable(or_empty(first->plan)));
    }
}

/* For the choice of a number of executions. Only a side that runs alone, as a pilot's does, has true cycles. */
static void add_write_cycle(const SideResult *side, Trial *trial)
{
    double cycle = (double)side->cycle_ns, earlier = (double)side->warmup_cycle_ns;
    double apart = (double)(side->warmups + side->executions) / 2;

    trial_add_probe(trial, "write_cycle", cycle / 1e9);
    if (earlier > 0 && cycle > GROWTH_FACTOR * earlier)
        trial_add_probe(trial, "write_growth", (1 - earlier / cycle) / apart);
}

bool execution_result_read(Arena *arena, const Load *load, const SideResult *side, TrialResult *result)
{
    const Workload *workload = load->workload;
    Trial *trial = &result->trial;

    if (side->status != RUN_OK || !side->counted || side->executions <= 0 || side->executed_ns <= 0)
        return false;
    double milliseconds = (double)side->executed_ns / 1e6 / (double)side->executions;

    trial->transactions = side->executions;
    trial->values[METRIC_TIME] = trial->values[METRIC_LATENCY] = milliseconds;
    trial->values[METRIC_TPS] = 1000 / milliseconds;
    if (side->explained > 0) {
        trial->values[METRIC_PLANNING] = (double)side->planning_ns / 1e6 / (double)side->explained;
        trial->values[METRIC_EXECUTING] = (double)side->executing_ns / 1e6 / (double)side->explained;
    }
    if (side->first) {
        trial_add_probe(trial, "first_ms", (double)side->first->ns / 1e6);
        trial_add_probe(trial, "first_wal", rise(arena, side->first, "wal"));
        if ((*or_empty(side->first->plan) || workload->command->len) && rise(arena, side->first, "xid") == 0)
            trial_add_probe(trial, "only_read", 1);
    }
    add_counts(arena, workload, side->counted, trial);
    add_usage(side->usage, trial);
    counts_add_waits(arena, trial, or_empty(side->samples));
    if (side->trace)
        trial->trace = arena_take(arena, text_printable(side->trace));
    if (workload->statement && !replica_is_timed(workload))
        add_rows_and_plan(arena, side, trial);
    if (side->answers)
        trial->results = answer_text_write(arena, side->answers);
    else if (side->writes)
        add_write_cycle(side, trial);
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

bool execution_result_left_nothing(const Trial *trial)
{
    double wal = trial_probe(trial, "first_wal"), later_wal = metric_shown(METRIC_WAL, trial->values[METRIC_WAL]);
    bool far_quicker = trial_probe(trial, "first_ms") > TIME_FACTOR * trial->values[METRIC_TIME];
    /* With checksums, a query or a dump leaves WAL when it first sets a page's hint bits. That is not its work. */
    bool writes_no_more = later_wal == 0 && isnan(trial_probe(trial, "only_read"));

    return (trial_probe(trial, "answer_rows") > 0 && trial_probe(trial, "later_rows") == 0) ||
           (wal > WAL_BYTES && (writes_no_more || (wal > WAL_FACTOR * later_wal && far_quicker)));
}
