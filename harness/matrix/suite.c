/* Reads a workload's SQL. One with several queries is a suite, and gives way to a workload for each. */
#include "harness/matrix/script_rows.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/matrix/edit.h"
#include "harness/matrix/matrix.h"

static const char *stem_of(Arena *arena, const InputFile *file, const char *fallback)
{
    char *name = arena_take(arena, g_path_get_basename(file->path ? file->path : fallback));
    char *dot = strrchr(name, '.');

    if (dot && dot > name && matrix_is_sql_file(name))
        *dot = '\0';
    return arena_take(arena, g_strdelimit(text_printable(name), "\n\t", ' '));
}

/* `taken` has the names so far. */
static const char *name_row(const SqlReading *reading, const InputFile *file, const ScriptRow *row, bool alone,
                            GHashTable *taken)
{
    Arena *arena = reading->binder->arena;
    const char *name = stem_of(arena, alone ? file : row->first->file, reading->workload->name);

    if (!alone)
        name = arena_printf(arena, "%s:%d", name, row->first->line);
    const char *unique = name;

    for (int i = 2; !g_hash_table_add(taken, (void *)unique); i++)
        unique = arena_printf(arena, "%s-%d", name, i);
    return unique;
}

/* A session or a reset has all its statements. */
static bool read_whole(SqlReading *reading, InputFile **file, GError **error)
{
    Arena *arena = reading->binder->arena;
    const GPtrArray *steps = *file ? query_script_read(reading, *file, error) : NULL;

    if (!steps)
        return !*file;
    InputFile *joined = joined_new(arena, *file);

    g_ptr_array_add(reading->included, (void *)or_empty(joined->path));
    EACH (ScriptStep, step, steps) {
        if (!step_add(arena, joined, step, error))
            return false;
    }
    *file = joined_finish(arena, joined);
    return true;
}

/* A folder of queries may also hold its set-up, and files that others include. */
static bool is_query_file(const SqlReading *reading, const InputFile *file)
{
    return !file->path || reading->workload->statements->len == 1 || !list_contains(reading->included, file->path);
}

/* A stored matrix has the key unless that makes no difference. Earlier releases timed all. */
static TimedPart default_timed_part(const SqlReading *reading)
{
    const Workload *workload = reading->workload;

    if (workload->library || reading->binder->stored)
        return TIMED_ALL;
    return workload->statements->len > 1 || ((InputFile *)list_at(workload->statements, 0))->path ? TIMED_EACH
                                                                                                  : TIMED_TOGETHER;
}

/* The document keeps how the SQL was read, since the default depends on where that is from. */
static bool add_rows_of(const SqlReading *reading, const InputFile *file, const GPtrArray *steps, GHashTable *taken,
                        GError **error)
{
    Workload *workload = reading->workload;
    bool is_whole = true;
    const GPtrArray *rows = script_rows(reading, steps, workload->timed, &is_whole, error);

    if (rows && reading->binder->stored && !workload->library && !node_get(reading->node, "timed"))
        script_rows(reading, steps, TIMED_EACH, &is_whole, NULL);
    if ((!is_whole || workload->rows->len) && !node_get(reading->node, "timed"))
        matrix_put_text(reading->binder->arena, reading->node, "timed", reading->node->origin,
                        timed_names[workload->timed]);
    EACH (ScriptRow, row, rows) {
        row->name = name_row(reading, file, row, rows->len == 1, taken);
        g_ptr_array_add(workload->rows, row);
    }
    return rows;
}

static bool keep_only(const SqlReading *reading, GError **error)
{
    Workload *workload = reading->workload;
    GPtrArray *kept = arena_list(reading->binder->arena), *names = arena_list(reading->binder->arena);

    EACH (ScriptRow, row, workload->only->len ? workload->rows : NULL) {
        g_ptr_array_add(names, (void *)row->name);
        if (list_contains(workload->only, row->name))
            g_ptr_array_add(kept, row);
    }
    EACH (char, name, workload->only) {
        if (!list_contains(names, name))
            return error_at(error, node_get(reading->node, "only")->origin,
                            "workload \"%s\" has no query \"%s\"\nhint: Its first is \"%s\".", workload->name, name,
                            (char *)list_at(names, 0));
    }
    workload->rows = kept->len ? kept : workload->rows;
    return true;
}

static void take_row(Workload *workload, const ScriptRow *row)
{
    workload->setup = row->setup;
    workload->session = row->session;
    workload->statement = row->statement;
    workload->making = row->making;
    workload->leaves_dead_rows = row->leaves_dead_rows;
    workload->makes_in_session = row->makes_in_session;
    workload->fresh |= row->fresh;
    workload->planning &= !row->fresh;
}

/* Until a suite is expanded, its statement has the SQL of all its rows, so that its variables can be told. */
static void join_rows(Arena *arena, Workload *workload)
{
    InputFile *all = joined_new(arena, list_at(workload->statements, 0));
    const InputFile *last = NULL;
    int common = workload->setup ? list_length(workload->setup->parts) : 0;

    EACH (ScriptRow, row, workload->rows) {
        for (int i = common; row->setup && row->setup != last && i < list_length(row->setup->parts); i++)
            joined_add(arena, all, ((InputPart *)list_at(row->setup->parts, i))->text, row->first->file, 1);
        last = row->setup;
        if (row->session)
            joined_add_all(arena, all, row->session);
        joined_add_all(arena, all, row->statement);
    }
    workload->statement = joined_finish(arena, all);
}

static bool read_statements(SqlReading *reading, GError **error)
{
    Arena *arena = reading->binder->arena;
    Workload *workload = reading->workload;
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) steps = g_hash_table_new(NULL, NULL);

    if (!node_get(reading->node, "timed"))
        workload->timed = default_timed_part(reading);
    EACH (InputFile, file, workload->statements) {
        GPtrArray *own = is_query_file(reading, file) ? query_script_read(reading, file, error) : arena_list(arena);

        if (!own)
            return false;
        g_hash_table_insert(steps, file, own);
    }
    workload->only_included = arena_list(arena);
    EACH (InputFile, file, workload->statements) {
        if (!is_query_file(reading, file))
            g_ptr_array_add(workload->only_included, (void *)stem_of(arena, file, ""));
        else if (!add_rows_of(reading, file, g_hash_table_lookup(steps, file), taken, error))
            return false;
    }
    if (!workload->rows->len)
        return error_at(error, workload->origin, "each file of workload \"%s\" is a set-up, or is included",
                        workload->name);
    bool is_suite = workload->rows->len > 1;

    if (!keep_only(reading, error))
        return false;
    if (is_suite) {
        join_rows(arena, workload);
        return true;
    }
    take_row(workload, g_ptr_array_steal_index(workload->rows, 0));
    return true;
}

static GPtrArray *given_variables(Arena *arena, const Matrix *matrix, const Workload *workload)
{
    GPtrArray *names = arena_list(arena);

    EACH (Pair, variable, workload->variables)
        g_ptr_array_add(names, (void *)variable->name);
    EACH (VariedValues, varied, workload->varied)
        g_ptr_array_add(names, (void *)or_empty(varied->over));
    EACH (VariantSpec, variant, matrix->variants) {
        EACH (Pair, variable, variant->variables)
            g_ptr_array_add(names, (void *)variable->name);
    }
    return names;
}

bool read_sql(Binder *binder, const Matrix *matrix, Workload *workload, Node *node, GError **error)
{
    Arena *arena = binder->arena;
    SqlReading reading = {.binder = binder,
                          .workload = workload,
                          .node = node,
                          .variables = given_variables(arena, matrix, workload),
                          .included = arena_list(arena)};

    EACH (InputFile, file, workload->setups)
        g_ptr_array_add(reading.included, (void *)or_empty(file->path));
    workload->rows = arena_list(arena);
    return join_setups(&reading, error) && read_whole(&reading, &workload->reset, error) &&
           read_whole(&reading, &workload->session, error) &&
           (!workload->statements->len || read_statements(&reading, error));
}

/* A row is named by its query alone where that cannot be another suite's. */
static const char *row_name(Arena *arena, const Workload *suite, const ScriptRow *row)
{
    const char *values = suite->name + strlen(suite->family);
    bool is_plain = strcmp(suite->family, PLAIN_SUITE) == 0 ||
                    g_str_has_prefix(row->name, arena_printf(arena, "%s:", suite->family));

    return arena_printf(arena, "%s%s%s%s", is_plain ? "" : suite->family, is_plain ? "" : "/", row->name, values);
}

static Workload *workload_of_row(Arena *arena, const Matrix *matrix, const Workload *suite, const ScriptRow *row)
{
    Workload *workload = ARENA_NEW(arena, Workload, 1);

    *workload = *suite;
    take_row(workload, row);
    workload->name = row_name(arena, suite, row);
    workload->query = row->name;
    workload->suite = suite->name;
    workload->suite_size = list_length(suite->rows);
    workload->is_relied_on = row->is_relied_on;
    if (!node_get(node_get(node_get(matrix->document, "workloads"), suite->family), "vacuum"))
        workload->vacuum = !needs_dead_rows(arena, workload);
    if (row->only_reads && !suite->reset && !suite->fresh && !suite->replica)
        workload->shared_servers = arena_printf(arena, "%s\n%s", suite->name, row->setup ? row->setup->sha256 : "");
    return workload;
}

bool expand_suites(const Binder *binder, Matrix *matrix, GError **error)
{
    Arena *arena = binder->arena;
    GPtrArray *expanded = arena_list(arena);

    EACH (Workload, workload, matrix->workloads) {
        if (expanded->len + MAX(workload->rows->len, 1) > MAX_ROWS && !binder->stored)
            return error_at(error, workload->origin, "the queries and sweeps give more than %d rows", MAX_ROWS);
        if (!workload->rows->len)
            g_ptr_array_add(expanded, workload);
        EACH (ScriptRow, row, workload->rows)
            g_ptr_array_add(expanded, workload_of_row(arena, matrix, workload, row));
    }
    matrix->workloads = expanded;
    matrix->workloads_by_name = arena_map(arena);
    EACH (Workload, workload, expanded) {
        if (!g_hash_table_insert(matrix->workloads_by_name, (void *)workload->name, workload) && !binder->stored)
            return error_at(error, workload->origin,
                            "two rows have the name \"%s\"\nhint: Rename a file or a workload.", workload->name);
    }
    return true;
}
