/* The rules for workloads, and for the metric that they must give. */
#include "harness/matrix/bind.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/load/counting.h"
#include "harness/load/replica.h"
#include "harness/matrix/matrix.h"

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

/* The first of these keys that the workload has, or NULL. */
static const Node *find_key(const Node *workload, const char *keys)
{
    g_auto(GStrv) names = g_strsplit(keys, " ", -1);

    EACH (Node, child, workload->children) {
        if (g_strv_contains((const char *const *)names, child->name) && g_strcmp0(child->text, "false") != 0)
            return child;
    }
    return NULL;
}

static bool check_keys(const Matrix *matrix, const Workload *workload, const Node *node, GError **error)
{
    bool replayed = replica_is_timed(workload), pgbench = workload->driver == &pgbench_driver;
    const struct {
        bool refused;
        const char *keys, *purpose;
    } rules[] = {
        {!workload->kind->one_task || replayed, "reset", "a statement or a command that is timed itself"},
        {!workload->command->len || !workload->kind->one_task || replayed, "before", "a command that is timed itself"},
        {!workload->kind->one_task, "cold sizes", "a statement, a command, a replica that catches up, or a recovery"},
        {!workload->statement, "session timed only", "a statement"},
        {!workload->statement || replayed || workload->fresh, "planning", "a statement that is repeated on one server"},
        {!workload->kind->has_clients, "threads rate connect background exceeds_buffers", "a loop of transactions"},
        {!pgbench, "arguments max_tries", "pgbench"},
        {!pgbench || !(replayed || matrix_counts(matrix)), "transactions",
         "pgbench's work before a replica catches up, or before a crash, or that is counted"},
        {!workload->replica, "replication", "a workload with a \"replica\""},
        {workload->replica, "recovery", "a workload without a replica"},
        {workload->kind->one_task && !workload->driver->add_work, "replica recovery",
         "pgbench, a statement or a command"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        const Node *key = rules[i].refused ? find_key(node, rules[i].keys) : NULL;

        if (key)
            return error_at(error, key->origin, "\"%s\" is only for %s", key->name, rules[i].purpose);
    }
    return true;
}

static bool check_load(const Matrix *matrix, const Workload *workload, const Node *node, GError **error)
{
    const Background *background = &workload->background;

    if (!!workload->builtin + !!workload->script + !!workload->scripts->len + !!workload->test + !!workload->statement +
            !!workload->command->len !=
        1)
        return refuse_mixed_load(workload, error);
    if (!background->script && (background->clients || background->rate > 0))
        return error_at(error, background->origin, "\"background\" needs a \"script\"");
    if ((workload->cpus.server && workload->numa.server) || (workload->cpus.driver && workload->numa.driver))
        return error_at(error, workload->numa.origin, "a program is pinned by \"cpus\" or by \"numa\", not by both");
    return check_keys(matrix, workload, node, error) && check_placement(&workload->cpus, error) &&
           check_placement(&workload->numa, error) &&
           (!workload->driver->check || workload->driver->check(workload, error));
}

/* Returns NULL after an error. */
static GPtrArray *split_command(Arena *arena, const Workload *workload, const char *text, GError **error)
{
    g_auto(GStrv) words = NULL;
    GPtrArray *all = arena_list(arena);

    if (!g_shell_parse_argv(text, NULL, &words, NULL)) {
        error_at(error, workload->origin, "the command of workload \"%s\" is empty, or lacks a closing quote",
                 workload->name);
        return NULL;
    }
    for (char **word = words; *word; word++) {
        if (g_regex_match_simple("^(\\||&&|;|[12]?[<>].*)$", *word, G_REGEX_RAW, 0)) {
            error_at(
                error, workload->origin,
                "a command is run without a shell, so it cannot have \"%s\"\nhint: Its output is discarded anyway.",
                *word);
            return NULL;
        }
        g_ptr_array_add(all, arena_copy(arena, *word));
    }
    return all;
}

/* The timed command may be one text, as it is typed. Those before it always are. */
static bool split_commands(Arena *arena, Workload *workload, GError **error)
{
    workload->earlier = arena_list(arena);
    EACH (char, text, workload->before) {
        GPtrArray *words = split_command(arena, workload, text, error);

        if (!words)
            return false;
        g_ptr_array_add(workload->earlier, words);
    }
    if (workload->command->len == 1)
        workload->command = split_command(arena, workload, list_at(workload->command, 0), error);
    return workload->command;
}

bool needs_dead_rows(Arena *arena, const Workload *workload)
{
    EACH (SqlStatement, statement, actions_statements(arena, workload, workload->statement)) {
        if (strcmp(statement->keyword, "VACUUM") == 0)
            return true;
    }
    return workload->leaves_dead_rows ||
           (workload->command->len && strcmp(list_at(workload->command, 0), "vacuumdb") == 0);
}

static Replication default_replication(const Matrix *matrix, const Workload *workload)
{
    const char *name = "synchronous_standby_names";

    if (pairs_get(matrix->settings, name) || pairs_get(workload->settings, name))
        return REPLICATION_SYNCHRONOUS;
    return g_strcmp0(matrix->metric, metric_names[METRIC_LAG]) == 0 ? REPLICATION_STREAMING : REPLICATION_CATCH_UP;
}

/* Fills in what follows from the keys. */
static void derive(Arena *arena, const Matrix *matrix, Workload *workload, const Node *node)
{
    bool resets_data =
        workload->reset && !workload->reset->path && strcmp(node_get(node, "reset")->text, RESET_DATA) == 0;

    workload->driver = matrix_driver(node);
    workload->family = workload->name;
    workload->own_values = arena_list(arena);
    if (workload->replica && !node_get(node, "replication"))
        workload->replication = default_replication(matrix, workload);
    workload->kind = kind_of_work(workload);
    workload->fresh = resets_data || workload->cold || replica_is_timed(workload);
    workload->reset = resets_data ? NULL : workload->reset;
    workload->planning |= workload->statements->len && !workload->fresh && matrix->metric &&
                          metric_info[metric_find(matrix->metric)].needs == NEEDS_PLANNING;
}

static bool check_workload(Binder *binder, const Matrix *matrix, Workload *workload, GError **error)
{
    const Background *background = &workload->background;
    Node *node = node_get(node_get(matrix->document, "workloads"), workload->name);

    if (!split_commands(binder->arena, workload, error))
        return false;
    derive(binder->arena, matrix, workload, node);
    if (!read_sql(binder, matrix, workload, node, error))
        return false;
    if (!node_get(node, "vacuum"))
        workload->vacuum = !needs_dead_rows(binder->arena, workload);
    if (!binder->stored && !check_load(matrix, workload, node, error))
        return false;
    workload->background.clients = background->script ? MAX(background->clients, 1) : 0;
    if (!workload->scripts->len && workload->driver == &pgbench_driver) {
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

bool check_workloads(Binder *binder, Matrix *matrix, GError **error)
{
    EACH (Workload, workload, matrix->workloads) {
        if (!check_workload(binder, matrix, workload, error))
            return false;
    }
    return true;
}

static bool gives(const Workload *workload, Metric metric)
{
    bool replayed = replica_is_timed(workload);

    switch (metric_info[metric].needs) {
    case NEEDS_BACKGROUND:
        return workload->background.script;
    case NEEDS_STREAMING:
        return workload_streams(workload) && workload->kind->per_second;
    case NEEDS_CALLGRIND:
        return true;
    case NEEDS_HARDWARE_COUNTERS:
        return !replayed;
    case NEEDS_KERNEL_COUNTERS:
        return !replayed && !workload->kind->per_second;
    case NEEDS_EXECUTIONS:
        return !workload->kind->per_second && !(replayed && metric == METRIC_MEMORY);
    case NEEDS_STATEMENT:
        return workload->statement && !replayed;
    case NEEDS_PLANNING:
        return workload->planning;
    case NEEDS_SIZES:
        return workload->sizes->len;
    default:
        return workload->kind->per_second
                   ? !workload->driver->lacks[metric]
                   : metric == METRIC_TPS || metric == METRIC_LATENCY || (metric == METRIC_CPU && !replayed);
    }
}

static bool needs_probes(Metric metric)
{
    MetricNeed needs = metric_info[metric].needs;

    return needs == NEEDS_PROBES || needs == NEEDS_HARDWARE_COUNTERS || needs == NEEDS_KERNEL_COUNTERS ||
           metric == METRIC_LAG;
}

/* Clients that contend would spin and wait by chance. */
static bool check_countable(const Matrix *matrix, GError **error)
{
    g_autofree char *clients = text_join(matrix->clients, ",");
    const char *origin = origin_of(matrix, "metric");

    if (strcmp(clients, "1") != 0 && strcmp(clients, "1x,4x") != 0)
        return error_at(error, origin_of(matrix, "clients"),
                        "instructions are counted for one client\nhint: Leave the client counts out. Contention shows "
                        "only in time.");
    if (matrix->profile)
        return error_at(error, origin,
                        "a profile is of time, and does not go with counting instructions\nhint: "
                        "\"pgjoust explain\" gives the instructions by function.");
    EACH (Host, host, matrix->hosts) {
        if (host->drivers->len)
            return error_at(error, origin, "instructions cannot be counted with the load on another host");
    }
    EACH (Workload, workload, matrix->workloads) {
        if (counting_why_not(workload))
            return error_at(error, origin, "the instructions of workload \"%s\" cannot be counted, since %s",
                            workload->name, counting_why_not(workload));
    }
    return true;
}

/* Better now than after a night of trials that lack it. */
bool check_metric(const Binder *binder, Matrix *matrix, GError **error)
{
    const WorkKind *first = ((Workload *)list_at(matrix->workloads, 0))->kind;
    bool probed = matrix->probes, has_rate = false, all_alike = true;

    EACH (Workload, workload, matrix->workloads) {
        has_rate |= workload->rate > 0;
        all_alike &= workload->kind == first;
    }
    set_default(binder->arena, matrix, "metric", &matrix->metric,
                has_rate ? "latency" : metric_names[all_alike ? first->usual_metric : METRIC_TPS]);
    Metric metric = metric_find(matrix->metric);

    if (metric == METRIC_INSTRUCTIONS && !binder->stored && !check_countable(matrix, error))
        return false;
    if (metric == METRIC_INSTRUCTIONS)
        matrix->clients = arena_list_of(binder->arena, "1");
    if (binder->stored)
        return true;
    EACH (VariantSpec, variant, matrix->variants)
        probed &= !variant->bare;
    if (!probed && needs_probes(metric))
        return error_at(error, origin_of(matrix, "metric"), "metric %s needs the probes", matrix->metric);
    EACH (Workload, workload, matrix->workloads) {
        if (!gives(workload, metric))
            return error_at(error, origin_of(matrix, "metric"), "workload \"%s\" does not give metric %s",
                            workload->name, matrix->metric);
    }
    return true;
}
