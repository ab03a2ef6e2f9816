#include "harness/runner/preflight.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/load/load.h"
#include "harness/protocol/message.h"

#define MEGABYTE (1024.0 * 1024)
#define BYTES_PER_SCALE (15 * MEGABYTE)

/* Slots that a client cannot have: superuser_reserved_connections, and the probes. */
#define SPARE_CONNECTIONS 5

/* Beside its clients' sockets, pgbench has its standard files and a log for each thread. */
#define SPARE_FILES 3

const char *const build_tools[] = {"cc", "make", "bison", "flex", "perl", "tar", "gzip", NULL};

enum { DEBIAN, FEDORA, SUSE, ALPINE, N_SYSTEMS };

static int system_of(const GPtrArray *facts)
{
    static const char *const patterns[] = {"debian|ubuntu", "fedora|rhel|centos|amzn", "suse", "alpine"};
    g_autofree char *names = g_strjoin(" ", pairs_get(facts, "distribution") ? pairs_get(facts, "distribution") : "",
                                       pairs_get(facts, "distribution_like"), NULL);
    int system = 0;

    while (system < N_SYSTEMS && !g_regex_match_simple(patterns[system], names, 0, 0))
        system++;
    return system;
}

static const char *package_of(const char *tool, int system)
{
    static const char *const packages[][1 + N_SYSTEMS] = {
        {"cc", "build-essential", "gcc", "gcc", "build-base"},
        {"bwrap", "bubblewrap", "bubblewrap", "bubblewrap", "bubblewrap"},
        {"ninja", "ninja-build", "ninja-build", "ninja", "ninja"},
        {"perf", "linux-perf", "perf", "perf", "perf"},
        {"taskset", "util-linux", "util-linux", "util-linux", "util-linux"},
    };

    for (size_t i = 0; system < N_SYSTEMS && i < G_N_ELEMENTS(packages); i++) {
        if (strcmp(packages[i][0], tool) == 0)
            return packages[i][1 + system];
    }
    return tool;
}

/* Elsewhere than on Red Hat's systems, the package "perl" has them all. */
static void add_perl_modules(const GPtrArray *facts, int system, GString *line, GPtrArray *missing)
{
    const char *lacking = pairs_get(facts, "perl_lacks");

    if (!lacking)
        return;
    g_autofree char *name = g_strdup_printf("perl's modules %s", lacking);
    g_autoptr(GString) packages = g_string_new(" ");

    g_string_append(packages, lacking);
    g_string_replace(packages, " ", " perl-", 0);
    g_string_replace(packages, "::", "-", 0);
    g_string_append(line, system == FEDORA ? packages->str : " perl");
    g_ptr_array_add(missing, (void *)g_intern_string(name));
}

static bool has_tool(const char *const *present, const char *tool)
{
    static const struct {
        const char *tool, *stand_in;
    } stand_ins[] = {{"make", "gmake"}, {"mold", "ld.lld"}};

    for (size_t i = 0; i < G_N_ELEMENTS(stand_ins); i++) {
        if (strcmp(tool, stand_ins[i].tool) == 0 && g_strv_contains(present, stand_ins[i].stand_in))
            return true;
    }
    return g_strv_contains(present, tool);
}

char *preflight_install_line(const GPtrArray *facts, const char *const *tools, GPtrArray *missing)
{
    static const char *const commands[] = {"sudo apt-get install", "sudo dnf install", "sudo zypper install",
                                           "sudo apk add", "install"};
    g_auto(GStrv) present = g_strsplit(pairs_get(facts, "tools") ? pairs_get(facts, "tools") : "", " ", -1);
    int system = system_of(facts);
    g_autoptr(GString) line = g_string_new(commands[system]);

    for (; *tools; tools++) {
        if (strcmp(*tools, "perl") == 0)
            add_perl_modules(facts, system, line, missing);
        if (has_tool((const char *const *)present, *tools))
            continue;
        g_ptr_array_add(missing, (void *)*tools);
        g_string_append_printf(line, " %s", package_of(*tools, system));
    }
    return missing->len ? g_strdup(line->str) : NULL;
}

static void need(GPtrArray *tools, const char *tool, bool condition)
{
    if (condition && !g_ptr_array_find_with_equal_func(tools, tool, g_str_equal, NULL))
        g_ptr_array_add(tools, (void *)tool);
}

static bool check_tools(const Matrix *matrix, const GPtrArray *facts, GError **error)
{
    g_autoptr(GPtrArray) tools = g_ptr_array_new(), missing = g_ptr_array_new();

    need(tools, "perf", matrix->profile);
    need(tools, "valgrind", matrix_counts(matrix) || matrix->searches);
    need(tools, "mold", matrix->layouts);
    need(tools, "bwrap", matrix->sandbox);
    EACH (VariantSpec, variant, matrix->variants) {
        for (const char *const *tool = build_tools; *tool; tool++)
            need(tools, *tool, !variant->installed);
        need(tools, "make", variant->is_extension || variant->extensions->len);
        need(tools, "meson", build_uses_meson(&variant->build));
        need(tools, "ninja", build_uses_meson(&variant->build));
    }
    EACH (Workload, workload, matrix->workloads) {
        need(tools, workload->driver->tool, workload->driver->tool);
        need(tools, "taskset", workload->cpus.server || workload->cpus.driver);
        need(tools, "numactl", workload->numa.server || workload->numa.driver);
    }
    g_ptr_array_add(tools, NULL);
    g_autofree char *line = preflight_install_line(facts, (const char *const *)tools->pdata, missing);
    g_autofree char *names = text_join(missing, ", ");

    return !line || error_set(error, ERROR_FAILED, "the host lacks %s\nhint: There, run: %s%s", names, line,
                              strstr(names, "bwrap") ? "\n" PROTOCOL_SANDBOX_HINTS : "");
}

static bool check_place(const Workload *workload, const char *cpus, const char *nodes, const GPtrArray *facts,
                        GError **error)
{
    const char *has = pairs_get(facts, cpus ? "cpus" : "numa_nodes");

    if (load_threads(facts, cpus, nodes) > 0)
        return true;
    return error_at(error, workload->origin,
                    "workload \"%s\" is pinned to %s %s, which %s does not have\ndetail: %s %s.", workload->name,
                    cpus ? "CPUs" : "NUMA nodes", cpus ? cpus : nodes,
                    pairs_get(facts, "hostname") ? pairs_get(facts, "hostname") : "the host",
                    cpus ? "Its CPUs are" : "Its number of nodes is", has ? has : "unknown");
}

static bool check_cold(const Matrix *matrix, const Workload *workload, const GPtrArray *facts, GError **error)
{
    const char *why = pairs_get(facts, "keeps_cache");

    if (!why || !(workload->cold || matrix->prewarm == PREWARM_NONE))
        return true;
    return error_at(error, workload->origin,
                    "workload \"%s\" cannot start cold in %s\ndetail: The data would stay in memory, since "
                    "%s.\n" PROTOCOL_COLD_HINT,
                    workload->family, or_empty(pairs_get(facts, "work")), why);
}

static bool check_counters(const Matrix *matrix, const GPtrArray *facts, GError **error)
{
    if (metric_info[metric_find(matrix->metric)].needs != NEEDS_HARDWARE_COUNTERS ||
        g_strcmp0(pairs_get(facts, "hardware_counters"), "no") != 0)
        return true;
    return error_set(error, ERROR_FAILED,
                     "metric %s needs hardware counters, which the host lacks or forbids\nhint: Most virtual machines "
                     "have none. The metric instructions needs none.",
                     matrix->metric);
}

bool preflight_matrix(const Matrix *matrix, const GPtrArray *facts, GError **error)
{
    EACH (Workload, workload, matrix->workloads) {
        if (!check_place(workload, workload->cpus.server, workload->numa.server, facts, error) ||
            !check_place(workload, workload->cpus.driver, workload->numa.driver, facts, error) ||
            !check_cold(matrix, workload, facts, error))
            return false;
    }
    return check_tools(matrix, facts, error) && check_counters(matrix, facts, error);
}

static bool check_connections(const Experiment *experiment, const Cell *cell, GError **error)
{
    const Workload *workload = experiment_workload(experiment, cell);
    int needed = cell->clients + workload->background.clients + SPARE_CONNECTIONS;
    g_autoptr(Arena) arena = arena_new();

    EACH (Variant, variant, experiment->variants) {
        const char *text = pairs_get(experiment_settings(arena, experiment, cell, variant), "max_connections");
        gint64 allowed;

        if (parse_integer(text, &allowed) && allowed < needed)
            return error_at(error, variant->spec->origin,
                            "max_connections is %s in variant \"%s\", and %d clients need %d\nhint: Leave it out, and "
                            "it is set to fit.",
                            text, variant->name, cell->clients, needed);
    }
    return true;
}

bool preflight_cells(const Experiment *experiment, const GPtrArray *cells, const GPtrArray *facts, GError **error)
{
    double files = facts_number(facts, "open_files");

    EACH (Cell, cell, cells) {
        int needed = cell->clients + cell->threads + SPARE_FILES;

        if (files >= 0 && files < needed)
            return error_set(error, ERROR_FAILED,
                             "%d clients need %d open files, and the limit is %.0f\nhint: Raise the hard limit "
                             "\"nofile\" in /etc/security/limits.conf.",
                             cell->clients, needed, files);
        if (!check_connections(experiment, cell, error))
            return false;
    }
    return true;
}

/* The largest data set, and its live copy. A disk that fills later is a fault that `resume` recovers from. */
double preflight_disk_needed(const GPtrArray *cells)
{
    int scale = 0;

    EACH (Cell, cell, cells)
        scale = MAX(scale, cell->scale);
    return 2 * scale * BYTES_PER_SCALE;
}

bool preflight_disk(const GPtrArray *facts, double needed, double cached, GError **error)
{
    double available = facts_number(facts, "disk_free_mb") * MEGABYTE;

    return available < 0 || available + cached >= needed ||
           error_set(
               error, ERROR_FAILED,
               "the data needs %s of disk, and %s has %s free\nhint: Lower the scale, or give the host a \"work\" "
               "folder on a larger disk.",
               format_size(needed).text, pairs_get(facts, "work"), format_size(available).text);
}
