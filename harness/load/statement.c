/* SQL that the agent times in one session. */
#include "harness/load/action.h"

#include <string.h>

static bool has_plan(const SqlStatement *statement)
{
    static const char *const keywords[] = {"SELECT", "WITH",   "VALUES", "TABLE",   "(", "INSERT",
                                           "UPDATE", "DELETE", "MERGE",  "EXECUTE", NULL};

    return g_strv_contains(keywords, statement->keyword);
}

/* An EXPLAIN gives way to the statement that it explains. */
static SqlStatement looked_through(Arena *arena, const SqlStatement *statement)
{
    const char *plain = sql_shape(arena, statement->text).plain;
    const GPtrArray *inner = plain ? sql_split(arena, "", plain, NULL, NULL) : NULL;
    SqlStatement explained = *(inner && inner->len == 1 ? (const SqlStatement *)list_at(inner, 0) : statement);

    explained.line = statement->line;
    return explained;
}

/* One that is only explained is not run, and so has nothing to analyze. */
static bool can_analyze(Arena *arena, const SqlStatement *statement)
{
    return has_plan(statement) || sql_shape(arena, statement->text).analyzes;
}

static void add_analyzed(const Actions *actions, ActionList list, const char *explain, const InputFile *file,
                         const SqlStatement *statement)
{
    SqlStatement explained = looked_through(actions->arena, statement);

    if (can_analyze(actions->arena, statement))
        actions_add_statement(actions, list, VERB_ASK, explain, file, &explained);
    else
        actions_add_statement(actions, list, VERB_SQL, "", file, statement);
}

static bool check(const Workload *workload, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    bool planned = false;

    EACH (SqlStatement, statement, actions_statements(arena, workload, workload->statement))
        planned |= can_analyze(arena, statement);
    return planned || !workload->planning ||
           error_at(error, workload->statement->origin,
                    "planning is timed by EXPLAIN, and workload \"%s\" has no query for that", workload->name);
}

static void add_plan(const Actions *actions, const InputFile *file, const SqlStatement *statement,
                     const SqlShape *shape)
{
    SqlStatement explained = looked_through(actions->arena, statement);

    if (shape->plain || has_plan(statement))
        actions_add_statement(actions, LIST_TIMED, VERB_PLAN, "EXPLAIN (COSTS OFF) ", file, &explained);
}

/* The forms of a query that tell a wrong result from one in which ties have fallen another way. */
static void add_other_forms(const Actions *actions, const SqlShape *shape, int number)
{
    if (shape->widened)
        actions_add(actions, LIST_TIES, VERB_WIDEN, shape->widened)->answer = number;
    if (!shape->ordered)
        return;
    Action *action = actions_add(actions, LIST_TIES, VERB_BREAK_TIES, shape->through_keys);

    g_ptr_array_add(action->words, (void *)shape->after_keys);
    if (shape->heading)
        g_ptr_array_add(action->words, (void *)shape->heading);
    action->answer = number;
}

static void add_traced_work(const Actions *actions, const Workload *workload)
{
    EACH (SqlStatement, statement, actions_statements(actions->arena, workload, workload->statement))
        add_analyzed(actions, LIST_TIMED, "EXPLAIN (ANALYZE, BUFFERS, COSTS OFF) ", workload->statement, statement);
}

/*
 * EXPLAIN fills the session's caches. So where the first execution is the one that is measured, a plan is asked for
 * only after its statement. What an EXPLAIN of the user's prints is no result, since it has times and costs. So
 * the query within an EXPLAIN ANALYZE is also run by itself, untimed.
 */
static void add_work(const Actions *actions, const Load *load, ActionList list)
{
    const Workload *workload = load->workload;
    const InputFile *file = workload->statement;
    bool timed = list == LIST_TIMED && !load->bare;
    const GPtrArray *shapes = actions_shapes(actions->arena, workload);
    int number = 0;

    if (load->traced) {
        add_traced_work(actions, workload);
        return;
    }
    EACH (SqlStatement, statement, actions_statements(actions->arena, workload, file)) {
        const SqlShape *shape = list_at(shapes, number);

        number++;
        if (timed && !workload->fresh)
            add_plan(actions, file, statement, shape);
        actions_add_statement(actions, list, VERB_STATEMENT, "", file, statement)->answer = shape->plain ? 0 : number;
        if (timed && workload->fresh)
            add_plan(actions, file, statement, shape);
        if (timed && workload->planning)
            add_analyzed(actions, LIST_EXPLAINED, "EXPLAIN (ANALYZE, TIMING OFF, COSTS OFF) ", file, statement);
        if (timed && !workload->fresh && shape->analyzes && sql_only_reads(shape->query)) {
            SqlStatement query = looked_through(actions->arena, statement);

            actions_add_statement(actions, LIST_TIMED, VERB_PLAN, "", file, &query)->answer = number;
        }
        add_other_forms(actions, shape, number);
    }
}

const Driver statement_driver = {
    .name = "statement",
    .check = check,
    .scale = driver_given_scale,
    .tables_mb = pgbench_tables_mb,
    .add_work = add_work,
};
