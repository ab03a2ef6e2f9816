/* The rules between a matrix's fields. */
#include "harness/matrix/bind.h"

#include <string.h>

#include "harness/load/driver.h"
#include "harness/matrix/matrix.h"
#include "harness/model/metric.h"

const char *origin_of(const Matrix *matrix, const char *key)
{
    const Node *node = node_get(matrix->document, key);

    return node ? node->origin : matrix->origin;
}

bool check_settings(const Binder *binder, GPtrArray *settings, GError **error)
{
    static const char *const reserved[] = {"listen_addresses",
                                           "port",
                                           "unix_socket_directories",
                                           "data_directory",
                                           "config_file",
                                           "hba_file",
                                           "restart_after_crash",
                                           "logging_collector",
                                           "log_destination",
                                           "lc_messages",
                                           NULL};

    EACH (Pair, pair, settings)
        pair->name = arena_take(binder->arena, g_strdelimit(g_ascii_strdown(pair->name, -1), "-", '_'));
    if (binder->stored)
        return true;
    EACH (Pair, pair, settings) {
        if (!g_regex_match_simple("^[a-z_][a-z0-9_.]*$", pair->name, G_REGEX_DOLLAR_ENDONLY, 0))
            return error_at(error, pair->origin, "\"%s\" is not the name of a setting", pair->name);
        if (g_strv_contains(reserved, pair->name))
            return error_at(error, pair->origin, "setting \"%s\" is controlled by pgjoust", pair->name);
        if (named_find(settings, pair->name) != pair)
            return error_at(error, pair->origin, "setting \"%s\" is repeated", pair->name);
    }
    return true;
}

static bool check_variant(const Binder *binder, const Matrix *matrix, VariantSpec *variant, GError **error)
{
    const BuildOptions *shared = &matrix->build;
    BuildOptions *build = &variant->build;
    const char *shared_system = shared->system ? shared->system : "make";
    GPtrArray *options = arena_list(binder->arena);

    build->system = build->system ? build->system : shared_system;
    build->cc = build->cc ? build->cc : shared->cc;
    build->cflags = build->cflags ? build->cflags : shared->cflags;
    if (strcmp(build->system, shared_system) == 0)
        g_ptr_array_extend(options, shared->options, NULL, NULL);
    g_ptr_array_extend(options, build->options, NULL, NULL);
    build->options = options;
    if (binder->stored)
        return check_settings(binder, variant->settings, error);
    if (build->cc && strchr(build->cc, ' '))
        return error_at(
            error, build->origin,
            "\"cc\" must be one program, not \"%s\"\nhint: Put flags in \"cflags\". ccache is used if the host has it.",
            build->cc);
    EACH (char, option, options) {
        if (g_regex_match_simple("^(--|-D)(prefix|exec-prefix|bindir|libdir|datadir|datarootdir)\\b", option, 0, 0))
            return error_at(error, build->origin, "build option \"%s\" is controlled by pgjoust", option);
    }
    return check_settings(binder, variant->settings, error);
}

static bool check_placement(const Placement *placement, GError **error)
{
    const char *const lists[] = {placement->server, placement->driver};

    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_autoptr(GArray) numbers = lists[i] ? cpu_list_parse(lists[i]) : NULL;

        if (lists[i] && !numbers)
            return error_at(error, placement->origin, "\"%s\" is no list such as 0-3,8", lists[i]);
    }
    return true;
}

static bool refuse_mixed_load(const Workload *workload, GError **error)
{
    error_at(error, workload->origin, "workload \"%s\" needs exactly one of \"builtin\", \"script\", \"scripts\"",
             workload->name);
    for (const Driver *const *driver = drivers; *driver; driver++) {
        if (*driver != &pgbench_driver)
            error_append(error, "%s \"%s\"", driver[1] ? "," : " and", (*driver)->name);
    }
    return false;
}

static bool check_load(const Workload *workload, GError **error)
{
    const Background *background = &workload->background;

    if (!!workload->builtin + !!workload->script + !!workload->scripts->len + !!workload->test != 1)
        return refuse_mixed_load(workload, error);
    if (!background->script && (background->clients || background->rate > 0))
        return error_at(error, background->origin, "\"background\" needs a \"script\"");
    if ((workload->cpus.server && workload->numa.server) || (workload->cpus.driver && workload->numa.driver))
        return error_at(error, workload->numa.origin, "a program is pinned by \"cpus\" or by \"numa\", not by both");
    return check_placement(&workload->cpus, error) && check_placement(&workload->numa, error) &&
           (!workload->driver->check || workload->driver->check(workload, error));
}

static bool check_workload(const Binder *binder, Workload *workload, GError **error)
{
    const Background *background = &workload->background;

    if (!binder->stored && !check_load(workload, error))
        return false;
    workload->background.clients = background->script ? MAX(background->clients, 1) : 0;
    if (!workload->scripts->len && !workload->test) {
        Script *script = ARENA_NEW(binder->arena, Script, 1);

        *script = (Script){workload->origin, workload->builtin, workload->script, 1};
        g_ptr_array_add(workload->scripts, script);
    }
    EACH (Script, script, workload->scripts) {
        if (!script->builtin == !script->file)
            return error_at(error, script->origin, "each of \"scripts\" needs either \"builtin\" or \"script\"");
        if (!binder->stored && script->file && !g_bytes_get_size(script->file->content))
            return error_at(error, script->file->origin, "script %s is empty", script->file->path);
    }
    return check_settings(binder, workload->settings, error);
}

static bool check_host(const Host *host, GHashTable *seen, GError **error)
{
    EACH (char, url, host->urls) {
        g_autoptr(GError) cause = NULL;
        g_auto(Address) address = {0};

        if (!address_parse(url, &address, &cause))
            return error_at(error, host->origin, "%s", cause->message);
        /* Several allocations of one partition are different machines. */
        if (address.transport != TRANSPORT_SLURM && !g_hash_table_add(seen, g_strconcat(url, " ", host->work, NULL)))
            return error_at(error, host->origin, "host %s is named twice", url);
    }
    return true;
}

static bool check_clients(const Matrix *matrix, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

    EACH (char, entry, matrix->clients) {
        if (!clients_resolve(entry, 1))
            return error_at(error, origin_of(matrix, "clients"),
                            "\"%s\" is no client count\nhint: Give a list of whole numbers from 1 to 100000, or of "
                            "multiples of the hardware threads: [8, 0.5x, 4x].",
                            entry);
        if (!g_hash_table_add(seen, entry))
            return error_at(error, origin_of(matrix, "clients"), "client count %s is repeated", entry);
    }
    return true;
}

/* Better now than after a night of trials that lack it. */
static bool check_metric(const Matrix *matrix, GError **error)
{
    Metric metric = metric_find(matrix->metric);
    bool probed = matrix->probes;

    EACH (VariantSpec, variant, matrix->variants)
        probed &= !variant->bare;
    if (!probed && metric_info[metric].needs == NEEDS_PROBES)
        return error_at(error, origin_of(matrix, "metric"), "metric %s needs the probes", matrix->metric);
    EACH (Workload, workload, matrix->workloads) {
        if (workload->driver->lacks[metric] ||
            (!workload->background.script && metric_info[metric].needs == NEEDS_BACKGROUND))
            return error_at(error, origin_of(matrix, "metric"), "workload \"%s\" does not give metric %s",
                            workload->name, matrix->metric);
    }
    EACH (char, share, matrix->shares) {
        if (!g_regex_match_simple("^\\S+ in \\S+$", share, 0, 0))
            return error_at(error, origin_of(matrix, "shares"), "\"%s\" is not of the form \"F in G\"", share);
    }
    return true;
}

void set_default(Arena *arena, Matrix *matrix, const char *key, const char **field, const char *value)
{
    if (!*field)
        *field = node_put(arena, matrix->document, key, node_new(arena, NODE_SCALAR, matrix->origin, value))->text;
}

bool check_matrix(const Binder *binder, Matrix *matrix, GError **error)
{
    g_autoptr(GHashTable) urls = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool has_rate = false;

    EACH (VariantSpec, variant, matrix->variants) {
        if (!check_variant(binder, matrix, variant, error))
            return false;
    }
    EACH (Workload, workload, matrix->workloads) {
        const Node *node = node_get(node_get(matrix->document, "workloads"), workload->name);

        workload->driver = workload->test ? matrix_driver(node) : &pgbench_driver;
        has_rate |= workload->rate > 0;
        if (!check_workload(binder, workload, error))
            return false;
    }
    EACH (Host, host, matrix->hosts) {
        if (!binder->stored && !check_host(host, urls, error))
            return false;
    }
    set_default(binder->arena, matrix, "name", &matrix->name, "unnamed");
    set_default(binder->arena, matrix, "metric", &matrix->metric, has_rate ? "latency" : "tps");
    return check_settings(binder, matrix->settings, error) &&
           (binder->stored || (check_clients(matrix, error) && check_metric(matrix, error))) &&
           check_timing(binder, matrix, error) && check_constants(binder, matrix, error) &&
           expand_sweeps(binder, matrix, error) && expand_ablation(binder, matrix, error) &&
           expand_reference(binder, matrix, error);
}
