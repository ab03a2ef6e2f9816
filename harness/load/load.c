#include "harness/load/load.h"
#include "harness/base/text.h"
#include "harness/model/look_plan.h"

#include <math.h>
#include <string.h>

#define EMPTY_CLUSTER_MB 40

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

void load_add_cells(Experiment *experiment, const Machine *machine)
{
    EACH (Workload, workload, experiment->matrix->workloads) {
        int server = load_threads(machine->facts, workload->cpus.server, workload->numa.server), most = 0;
        int threads = workload->threads ? workload->threads
                                        : load_threads(machine->facts, workload->cpus.driver, workload->numa.driver);
        g_autoptr(GArray) counts = g_array_new(FALSE, FALSE, sizeof(int));

        EACH (char, entry, experiment->matrix->clients) {
            int clients = workload->kind->has_clients ? clients_resolve(entry, server) : 1;

            if (!list_has(counts, clients))
                g_array_append_val(counts, clients);
            most = MAX(most, clients);
        }
        for (guint i = 0; i < counts->len; i++) {
            Cell *cell = experiment_add_cell(experiment);
            int clients = g_array_index(counts, int, i);

            *cell = (Cell){.index = cell->index,
                           .host = machine->host,
                           .workload = workload->name,
                           .clients = clients,
                           .threads = workload->driver->thread_per_client ? clients : MIN(clients, threads),
                           .scale = workload->driver->scale ? workload->driver->scale(workload, most) : 0,
                           .first_looks = look_plan_new(experiment, false)};
        }
    }
}

bool load_sql_matches(const Workload *workload, const char *pattern)
{
    g_autoptr(Arena) arena = arena_new();
    GPtrArray *texts = arena_list(arena);

    if (workload->statement)
        g_ptr_array_add(texts, (void *)or_empty(input_text(arena, workload->statement)));
    if (workload->session)
        g_ptr_array_add(texts, (void *)or_empty(input_text(arena, workload->session)));
    if (workload->setup)
        g_ptr_array_add(texts, (void *)or_empty(input_text(arena, workload->setup)));
    EACH (char, word, workload->command)
        g_ptr_array_add(texts, word);
    EACH (char, text, texts) {
        if (g_regex_match_simple(pattern, text, G_REGEX_CASELESS | G_REGEX_RAW, 0))
            return true;
    }
    return false;
}

/* What a command runs is not known. */
bool load_may_read_setting(const Workload *workload, const char *name)
{
    g_autoptr(Arena) arena = arena_new();
    InputFile *files[] = {workload->session, workload->reset, workload->statement};
    GPtrArray *work = load_scripts(arena, workload);
    const char *named = arena_printf(arena, "\\Q%s\\E\\b", name);
    const char *pattern = arena_printf(arena, "%s|\\bLOAD\\s+[':]|\\bCREATE\\s+EXTENSION\\b", named);

    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        if (files[i])
            g_ptr_array_add(work, files[i]);
    }
    EACH (InputFile, file, work) {
        if (g_regex_match_simple(pattern, or_empty(input_text(arena, file)), G_REGEX_CASELESS | G_REGEX_RAW, 0))
            return true;
    }
    return workload->command->len || load_sql_matches(workload, named);
}

bool load_latency_is_rounded(const Trial *trial)
{
    double steps = trial->values[METRIC_LATENCY] / LATENCY_STEP;

    return trial->transactions > 0 && fabs(steps - round(steps)) < 1e-9;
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

GPtrArray *load_copied_rows(Arena *arena, const Workload *workload)
{
    const InputFile *files[] = {workload->session, workload->reset, workload->statement};
    GPtrArray *rows = arena_list(arena);

    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        EACH (InputPart, part, files[i] ? files[i]->parts : NULL) {
            if (part->rows)
                g_ptr_array_add(rows, (void *)part->rows);
        }
    }
    return rows;
}

double load_data_mb(const Workload *workload, const Cell *cell)
{
    return EMPTY_CLUSTER_MB + workload->driver->tables_mb(workload, cell);
}

const char *load_why_self_timed(const Workload *workload)
{
    if (!workload->kind->per_second)
        return NULL;
    return workload->rate > 0            ? "a rate limit goes by the clock"
           : workload->background.script ? "it has background sessions"
           : workload->connect           ? "each transaction connects anew"
                                         : NULL;
}

bool load_scripts_match(const Workload *workload, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);

    EACH (Script, script, workload->scripts) {
        gsize size = 0;
        const char *text = script->file ? g_bytes_get_data(script->file->content, &size) : NULL;

        if (text && g_regex_match_full(regex, text, (gssize)size, 0, 0, NULL, NULL))
            return true;
    }
    return false;
}

const char *load_why_not_colocated(const Workload *workload)
{
    if (workload->cpus.server || workload->cpus.driver || workload->numa.server || workload->numa.driver)
        return "it is pinned already";
    /* Each pgbench numbers its clients from 0. */
    return load_scripts_match(workload, "\\bclient_id\\b") ? "a script uses client_id" : NULL;
}

GPtrArray *load_prefix(Arena *arena, const char *cpus, const char *nodes)
{
    Words line = {arena, arena_list(arena)};

    if (cpus) {
        words_add(&line, "taskset");
        words_add(&line, "-c");
        words_add(&line, "%s", cpus);
    } else if (nodes) {
        words_add(&line, "numactl");
        words_add(&line, "--cpunodebind=%s", nodes);
        words_add(&line, "--membind=%s", nodes);
    }
    return line.list;
}
