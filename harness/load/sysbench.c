/* sysbench 1.0, as the host has it installed. */
#include "harness/load/load.h"

#include <math.h>
#include <string.h>

#include "harness/base/units.h"

/* The last digit of a latency that it prints, in milliseconds. */
#define PRINTED_STEP 0.01

#define BYTES_FOR_EACH_ROW 250

/* The file of that name. */
extern const char sysbench_log_lua[];

static Words sysbench_line(Arena *arena, const Workload *workload, const char *test)
{
    Words line = {arena, arena_list(arena)};

    words_add(&line, "%s", test);
    words_add(&line, "--db-driver=pgsql");
    words_add(&line, "--pgsql-user=postgres");
    words_add(&line, "--pgsql-db=postgres");
    EACH (Pair, variable, workload->variables)
        words_add(&line, "--%s=%s", variable->name, variable->value);
    return line;
}

static double option(const Workload *workload, const char *name, double fallback)
{
    const char *text = pairs_get(workload->variables, name);
    double value;

    return text && parse_number(text, &value) ? value : fallback;
}

static double tables_mb(const Workload *workload, const Cell *cell)
{
    (void)cell;
    return option(workload, "tables", 1) * option(workload, "table-size", option(workload, "table_size", 10000)) *
           BYTES_FOR_EACH_ROW / (1 << 20);
}

static GPtrArray *setup_arguments(Arena *arena, const Workload *workload)
{
    Words line = sysbench_line(arena, workload, workload->test);

    words_add(&line, "--rand-seed=1");
    words_add(&line, "prepare");
    return line.list;
}

static GPtrArray *arguments(Arena *arena, const Load *load)
{
    bool endless = load->seconds == LOAD_ENDLESS;
    const char *script = arena_printf(arena, "./script-%u.sql", load_scripts(arena, load->workload)->len + 1);
    Words line = sysbench_line(arena, load->workload, endless ? script : load->workload->test);

    words_add(&line, "--threads=%d", load->cell->clients);
    if (load->seconds)
        words_add(&line, "--time=%d", endless ? 0 : load->seconds);
    if (!endless)
        words_add(&line, "--report-interval=1");
    if (load->workload->rate > 0)
        words_add(&line, "--rate=%.0f", MAX(load->workload->rate, 1));
    if (load->seed >= 0)
        words_add(&line, "--rand-seed=%d", MAX(load->seed, 1)); /* 0 means the time */
    words_add(&line, "run");
    return line.list;
}

/* check() has seen to it that the test's name is a plain word. */
static const char *endless_script(Arena *arena, const Workload *workload)
{
    return arena_printf(arena, "require(\"%s\")\n%s", workload->test, sysbench_log_lua);
}

static bool check(const Workload *workload, GError **error)
{
    static const char *const reserved = "^(pgsql[-_].*|db[-_]driver|threads|time|events|rate|report[-_].*|percentile)$";

    if (!g_regex_match_simple("^[a-z][a-z0-9_]*$", workload->test, G_REGEX_DOLLAR_ENDONLY, 0))
        return error_at(error, workload->origin, "\"%s\" is not the name of a sysbench test", workload->test);
    if (workload->scale || workload->threads || workload->max_tries || workload->connect ||
        strcmp(workload->protocol, "simple") != 0)
        return error_at(error, workload->origin,
                        "sysbench takes no \"scale\", \"threads\", \"protocol\", \"max_tries\" or \"connect\"\nhint: "
                        "Give its own options as \"variables\", such as {tables: 4, table-size: 100000}.");
    EACH (Pair, pair, workload->variables) {
        if (g_regex_match_simple(reserved, pair->name, 0, 0))
            return error_at(error, pair->origin, "sysbench option \"%s\" is controlled by pgjoust", pair->name);
    }
    return true;
}

static bool parse(const char *text, LoadSummary *summary)
{
    DriverOutput output = {.text = text};
    double transactions = driver_figure(&output, "^ +transactions: +" NUMBER " +\\(", 0);
    double mean = driver_figure(&output, "^ +avg: +" NUMBER "$", NAN);
    double sum = driver_figure(&output, "^ +sum: +" NUMBER "$", NAN);
    double p95 = driver_figure(&output, "^ +95th percentile: +" NUMBER "$", NAN);

    *summary = (LoadSummary){
        .tps = driver_figure(&output, "^ +transactions: +\\d+ +\\(" NUMBER " per sec", NAN),
        .latency = metric_latency(mean > 0 ? mean : NAN, PRINTED_STEP, sum / transactions),
        .p95 = p95 > 0 ? p95 : NAN,
        .transactions = (gint64)transactions,
        .connect_share = NAN,
    };
    summary->retried = (gint64)driver_figure(&output, "^ +ignored errors: +" NUMBER " ", 0);
    return !output.repeated && summary->tps > 0 && transactions > 0 && !driver_says(&output, "^FATAL:");
}

const Driver sysbench_driver = {
    .name = "sysbench",
    .tool = "sysbench",
    .thread_per_client = true,
    .lacks = {[METRIC_P50] = true, [METRIC_P99] = true},
    .check = check,
    .tables_mb = tables_mb,
    .setup_arguments = setup_arguments,
    .arguments = arguments,
    .endless_script = endless_script,
    .parse = parse,
    /* The latency in this line is a percentile, and not the mean. */
    .progress = "^\\[ " NUMBER "s \\] thds: \\d+ tps: " NUMBER " ",
};
