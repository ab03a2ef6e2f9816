#include "harness/model/load.h"

#include <math.h>
#include <string.h>

#define DEFAULT_SCALE 10

static bool list_has(const GArray *numbers, int number)
{
    for (guint i = 0; i < numbers->len; i++) {
        if (g_array_index(numbers, int, i) == number)
            return true;
    }
    return false;
}

int load_threads(const GPtrArray *facts, const char *cpus, const char *nodes)
{
    g_autoptr(GArray) listed = cpus || nodes ? cpu_list_parse(cpus ? cpus : nodes) : NULL;
    g_autoptr(GArray) allowed = pairs_get(facts, "cpus") ? cpu_list_parse(pairs_get(facts, "cpus")) : NULL;
    int threads = 0;

    if (!listed)
        return MAX((int)facts_number(facts, "threads"), 1);
    for (guint i = 0; i < listed->len; i++) {
        int number = g_array_index(listed, int, i);
        g_autofree char *fact = g_strdup_printf("numa_cpus_%d", number);
        g_autoptr(GArray) node = pairs_get(facts, fact) ? cpu_list_parse(pairs_get(facts, fact)) : NULL;

        if (cpus ? !allowed || !list_has(allowed, number) : !node)
            return 0;
        threads += cpus ? 1 : (int)node->len;
    }
    return facts_number(facts, "cpu_quota_percent") > 0 ? MIN(threads, (int)facts_number(facts, "threads")) : threads;
}

static int scale_of(const Workload *workload, int most_clients)
{
    if (workload->scale || workload->sysbench || (workload->setup && !workload_uses(workload, NULL)))
        return workload->scale;
    return workload_uses(workload, "tpcb-like") ? MAX(most_clients, DEFAULT_SCALE) : DEFAULT_SCALE;
}

void load_add_cells(Experiment *experiment, const Machine *machine)
{
    EACH (Workload, workload, experiment->matrix->workloads) {
        int server = load_threads(machine->facts, workload->cpus.server, workload->numa.server), most = 0;
        int threads = workload->threads ? workload->threads
                                        : load_threads(machine->facts, workload->cpus.driver, workload->numa.driver);
        g_autoptr(GArray) counts = g_array_new(FALSE, FALSE, sizeof(int));

        EACH (char, entry, experiment->matrix->clients) {
            int clients = clients_resolve(entry, server);

            if (!list_has(counts, clients))
                g_array_append_val(counts, clients);
            most = MAX(most, clients);
        }
        for (guint i = 0; i < counts->len; i++) {
            Cell *cell = experiment_add_cell(experiment);
            int clients = g_array_index(counts, int, i);

            *cell = (Cell){cell->index,
                           machine->host,
                           workload->name,
                           clients,
                           workload->sysbench ? clients : MIN(clients, threads),
                           scale_of(workload, most)};
        }
    }
}

typedef struct {
    Arena *arena;
    GPtrArray *list;
} Line;

static void add(Line *line, const char *format, ...) G_GNUC_PRINTF(2, 3);

static void add(Line *line, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_ptr_array_add(line->list, arena_take(line->arena, g_strdup_vprintf(format, arguments)));
    va_end(arguments);
}

GPtrArray *load_prefix(Arena *arena, const char *cpus, const char *nodes)
{
    Line line = {arena, arena_list(arena)};

    if (cpus) {
        add(&line, "taskset");
        add(&line, "-c");
        add(&line, "%s", cpus);
    } else if (nodes) {
        add(&line, "numactl");
        add(&line, "--cpunodebind=%s", nodes);
        add(&line, "--membind=%s", nodes);
    }
    return line.list;
}

const char *load_driver(const Workload *workload)
{
    return workload->sysbench ? "sysbench" : "pgbench";
}

bool load_latency_is_rounded(const Trial *trial)
{
    double steps = trial->values[METRIC_LATENCY] / LATENCY_STEP;

    return trial->transactions > 0 && fabs(steps - round(steps)) < 1e-9;
}

void load_refine_latencies(const Experiment *experiment)
{
    EACH (Trial, trial, experiment->trials) {
        if (!load_latency_is_rounded(trial))
            continue;
        const Cell *cell = experiment_cell_of(experiment, trial);
        const Workload *workload = named_find(experiment->matrix->workloads, cell->workload);

        if (workload && !workload->sysbench && workload->rate <= 0 &&
            metric_failures_are_few((double)trial->transactions, (double)trial->failed))
            trial->values[METRIC_LATENCY] = metric_latency(trial->values[METRIC_LATENCY], LATENCY_STEP,
                                                           1000 * cell->clients / trial->values[METRIC_TPS]);
    }
}

GPtrArray *load_scripts(Arena *arena, const Workload *workload)
{
    GPtrArray *files = arena_list(arena);

    EACH (Script, script, workload->scripts) {
        if (script->file)
            g_ptr_array_add(files, script->file);
    }
    if (workload->background.script)
        g_ptr_array_add(files, workload->background.script);
    return files;
}

static const char *script_name(Arena *arena, const Load *load, const InputFile *file)
{
    guint place = 0;

    g_ptr_array_find(load_scripts(arena, load->workload), file, &place);
    return load->for_agent ? arena_printf(arena, "script-%u.sql", place + 1)
                           : arena_take(arena, g_path_get_basename(file->path));
}

static Line sysbench_line(Arena *arena, const Workload *workload)
{
    Line line = {arena, arena_list(arena)};

    add(&line, "%s", workload->sysbench);
    add(&line, "--db-driver=pgsql");
    add(&line, "--pgsql-user=postgres");
    add(&line, "--pgsql-db=postgres");
    EACH (Pair, variable, workload->variables)
        add(&line, "--%s=%s", variable->name, variable->value);
    return line;
}

GPtrArray *load_prepare_arguments(Arena *arena, const Workload *workload)
{
    if (!workload->sysbench)
        return arena_list(arena);
    Line line = sysbench_line(arena, workload);

    add(&line, "--rand-seed=1");
    add(&line, "prepare");
    return line.list;
}

static GPtrArray *sysbench_arguments(Arena *arena, const Load *load)
{
    Line line = sysbench_line(arena, load->workload);

    add(&line, "--threads=%d", load->cell->clients);
    add(&line, "--time=%d", load->seconds);
    add(&line, "--report-interval=1");
    if (load->workload->rate > 0)
        add(&line, "--rate=%.0f", MAX(load->workload->rate, 1));
    if (load->seed >= 0)
        add(&line, "--rand-seed=%d", MAX(load->seed, 1)); /* 0 means the time */
    add(&line, "run");
    return line.list;
}

/* Without -n it would vacuum first, and without -s a script's :scale would be 1. */
static Line pgbench_line(Arena *arena, const Load *load, int clients, int threads, double rate, bool own_scripts)
{
    Line line = {arena, arena_list(arena)};

    add(&line, "-n");
    add(&line, "-c%d", clients);
    add(&line, "-j%d", threads);
    add(&line, "-T%d", load->seconds);
    if (rate > 0)
        add(&line, "-R%.15g", rate);
    if (own_scripts && load->cell->scale)
        add(&line, "-s%d", load->cell->scale);
    EACH (Pair, variable, load->workload->sysbench ? NULL : load->workload->variables)
        add(&line, "-D%s=%s", variable->name, variable->value);
    if (load->seed >= 0)
        add(&line, "--random-seed=%d", load->seed);
    return line;
}

GPtrArray *load_arguments(Arena *arena, const Load *load)
{
    const Workload *workload = load->workload;

    if (workload->sysbench)
        return sysbench_arguments(arena, load);
    Line line = pgbench_line(arena, load, load->cell->clients, load->cell->threads, workload->rate,
                             !workload_uses(workload, NULL));

    add(&line, "-P1");
    add(&line, "--protocol=%s", workload->protocol);
    if (workload->connect)
        add(&line, "-C");
    if (workload->max_tries)
        add(&line, "--max-tries=%d", workload->max_tries);
    if (load->log) {
        add(&line, "-l");
        add(&line, "--sampling-rate=%g", workload->sample);
    }
    EACH (Script, script, workload->scripts) {
        add(&line, "--%s=%s%s", script->builtin ? "builtin" : "file",
            script->builtin ? script->builtin : script_name(arena, load, script->file),
            workload->scripts->len > 1 ? arena_printf(arena, "@%d", script->weight) : "");
    }
    return line.list;
}

GPtrArray *load_background_arguments(Arena *arena, const Load *load)
{
    const Background *background = &load->workload->background;

    if (!background->script)
        return arena_list(arena);
    Line line = pgbench_line(arena, load, background->clients, MIN(background->clients, load->cell->threads),
                             background->rate, true);

    add(&line, "--file=%s", script_name(arena, load, background->script));
    return line.list;
}
