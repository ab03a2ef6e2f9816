/* pgbench, from the baseline's or the variant's own build. */
#include "harness/load/load.h"

#include <math.h>

#include "harness/load/action.h"

#define DEFAULT_SCALE 10
#define DEFAULT_TRANSACTIONS 10000
#define MB_FOR_EACH_SCALE 15.0

/* pgbench's clock runs on while it is stopped, so this is far beyond any block. */
#define ENDLESS_SECONDS 100000000

static int scale_of(const Workload *workload, int most_clients)
{
    if (workload->scale || (workload->setup && !workload_uses(workload, NULL)))
        return workload->scale;
    return workload_uses(workload, "tpcb-like") ? MAX(most_clients, DEFAULT_SCALE) : DEFAULT_SCALE;
}

double pgbench_tables_mb(const Workload *workload, const Cell *cell)
{
    (void)workload;
    return MB_FOR_EACH_SCALE * cell->scale;
}

static const char *script_name(Arena *arena, const Load *load, const InputFile *file)
{
    guint place = 0;

    g_ptr_array_find(load_scripts(arena, load->workload), file, &place);
    return load->for_agent ? arena_printf(arena, "script-%u.sql", place + 1)
                           : arena_take(arena, g_path_get_basename(file->path));
}

/* Without -n it would vacuum first, and without -s a script's :scale would be 1. */
static Words pgbench_line(Arena *arena, const Load *load, int clients, int threads, double rate, bool own_scripts)
{
    Words line = {arena, arena_list(arena)};

    words_add(&line, "-n");
    words_add(&line, "-c%d", clients);
    words_add(&line, "-j%d", threads);
    if (load->transactions)
        words_add(&line, "-t%d", load->transactions);
    else if (!load->workload->kind->per_second)
        words_add(&line, "-t%d", load->workload->transactions ? load->workload->transactions : DEFAULT_TRANSACTIONS);
    else if (load->seconds)
        words_add(&line, "-T%d", load->seconds == LOAD_ENDLESS ? ENDLESS_SECONDS : load->seconds);
    if (rate > 0)
        words_add(&line, "-R%.15g", rate);
    if (own_scripts && load->cell->scale)
        words_add(&line, "-s%d", load->cell->scale);
    if (load->workload->driver == &pgbench_driver) {
        EACH (Pair, variable, load->workload->variables)
            words_add(&line, "-D%s=%s", variable->name, variable->value);
    }
    if (load->seed >= 0)
        words_add(&line, "--random-seed=%d", load->seed);
    return line;
}

static GPtrArray *arguments(Arena *arena, const Load *load)
{
    const Workload *workload = load->workload;

    Words line = pgbench_line(arena, load, load->cell->clients, load->cell->threads, workload->rate,
                              !workload_uses(workload, NULL));

    if (load->seconds > 0)
        words_add(&line, "-P1");
    words_add(&line, "--protocol=%s", workload->protocol);
    if (workload->connect)
        words_add(&line, "-C");
    if (workload->max_tries)
        words_add(&line, "--max-tries=%d", workload->max_tries);
    if (load->seconds == LOAD_ENDLESS) {
        words_add(&line, "-l");
        /* pgbench adds its process id, but in a sandbox every driver has the same. */
        words_add(&line, "--log-prefix=txlog.%d", load->number);
    } else if (load->log) {
        words_add(&line, "-l");
        words_add(&line, "--sampling-rate=%g", workload->sample);
    }
    EACH (Script, script, workload->scripts) {
        words_add(&line, "--%s=%s%s", script->builtin ? "builtin" : "file",
                  script->builtin ? script->builtin : script_name(arena, load, script->file),
                  workload->scripts->len > 1 ? arena_printf(arena, "@%d", script->weight) : "");
    }
    EACH (char, word, workload->arguments)
        words_add(&line, "%s", word);
    return line.list;
}

static void add_work(const Actions *actions, const Load *load, ActionList list)
{
    Action *action = actions_add(actions, list, VERB_CLIENT, "pgbench");

    g_ptr_array_extend(action->words, arguments(actions->arena, load), NULL, NULL);
}

/* These would change what the log holds, how long the load runs, or which server it meets. */
static bool check(const Workload *workload, GError **error)
{
    static const char controlled[] =
        "^(-[nrv]*[bcCdfhijlMpPRtTU]|--(ag|bu|cl|conn|db|fi|ho|ini|jo|log|po|pro|rat|sa|sho|ti|tr|us)|[^-]|--?$)";

    EACH (char, word, workload->arguments) {
        if (g_regex_match_simple(controlled, word, G_REGEX_RAW, 0))
            return error_at(error, workload->origin,
                            "\"%s\" cannot be passed to pgbench\ndetail: pgjoust sets the server, the scripts, the "
                            "clients, the rate, the length and the log, from the workload's own keys.\nhint: Write an "
                            "option and its value as one word, such as --latency-limit=5.",
                            word);
    }
    return true;
}

GPtrArray *pgbench_background_arguments(Arena *arena, const Load *load)
{
    const Background *background = &load->workload->background;

    if (!background->script)
        return arena_list(arena);
    Words line = pgbench_line(arena, load, background->clients, MIN(background->clients, load->cell->threads),
                              background->rate, true);

    words_add(&line, "--file=%s", script_name(arena, load, background->script));
    return line.list;
}

/*
 * The mean latency that follows from the counts, or NAN. Without a rate limit, each client is always in a transaction.
 * pgbench prints a deviation if it timed each good transaction, and otherwise divides the length of the whole run.
 */
static double counted_latency(DriverOutput *output, const LoadSummary *summary)
{
    double good = (double)summary->transactions, failed = (double)summary->failed;
    double clients = driver_figure(output, "^number of clients: " NUMBER "$", NAN);
    bool timed = driver_says(output, "^latency stddev ");
    double tps = timed ? summary->tps : driver_figure(output, "^tps = " NUMBER " \\(including ", summary->tps);

    if (driver_says(output, "^rate limit schedule lag:") || (timed && !metric_failures_are_few(good, failed)))
        return NAN;
    return 1000 * clients / tps * (failed > 0 ? good / (good + failed) : 1);
}

static bool parse(const char *text, LoadSummary *summary)
{
    DriverOutput output = {.text = text};
    double latency = driver_figure(&output, "^latency average = " NUMBER " ms", NAN);
    double connecting = driver_figure(&output, "^initial connection time = " NUMBER " ms$", NAN) / 1000;
    double duration = driver_figure(&output, "^duration: " NUMBER " s$", NAN);

    /* Up to release 13 there is a second line of tps, "including connections establishing". */
    summary->tps = driver_figure(&output, "^tps = " NUMBER " \\((?:without|excluding|including reconnection) ", NAN);
    summary->transactions =
        (gint64)driver_figure(&output, "^number of transactions actually processed: " NUMBER "$", 0);
    summary->failed = (gint64)driver_figure(&output, "^number of failed transactions: " NUMBER " ", 0);
    summary->retried = (gint64)driver_figure(&output, "^number of transactions retried: " NUMBER " ", 0);
    summary->retries = (gint64)driver_figure(&output, "^total number of retries: " NUMBER "$", 0);
    summary->latency = metric_latency(latency > 0 ? latency : NAN, LATENCY_STEP, counted_latency(&output, summary));
    summary->p95 = NAN;
    summary->connect_share = duration > 0 && connecting > 0 ? MIN(connecting / duration, 1) : NAN;
    return !output.repeated && summary->tps > 0 && summary->transactions > 0 &&
           !driver_says(&output, "Run was aborted|[Cc]lient \\d.* aborted");
}

const Driver pgbench_driver = {
    .name = "pgbench",
    .ends_on_alarm = true,
    .scale = scale_of,
    .tables_mb = pgbench_tables_mb,
    .check = check,
    .arguments = arguments,
    .add_work = add_work,
    .parse = parse,
    .progress = "^progress: " NUMBER " s, " NUMBER " tps(?:, lat " NUMBER " ms)?",
};
