/* SQL that the agent times in one session. */
#include "harness/load/action.h"

#include <string.h>

static bool has_plan(const SqlStatement *statement)
{
    static const char *const keywords[] = {"SELECT", "WITH",   "VALUES", "TABLE",   "(", "INSERT",
                                           "UPDATE", "DELETE", "MERGE",  "EXECUTE", NULL};

    return g_strv_contains(keywords, statement->keyword);
}

static bool check(const Workload *workload, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    bool planned = false;

    EACH (SqlStatement, statement, actions_statements(arena, workload, workload->statement))
        planned |= has_plan(statement);
    return planned || !workload->planning ||
           error_at(error, workload->statement->origin,
                    "planning is timed by EXPLAIN, and workload \"%s\" has no query for that", workload->name);
}

static void add_work(const Actions *actions, const Load *load, ActionList list)
{
    const Workload *workload = load->workload;
    const InputFile *file = workload->statement;
    bool timed = list == LIST_TIMED;

    EACH (SqlStatement, statement, actions_statements(actions->arena, workload, file)) {
        bool planned = has_plan(statement);

        if (timed && planned)
            actions_add_statement(actions, list, VERB_PLAN, "EXPLAIN (COSTS OFF) ", file, statement);
        actions_add_statement(actions, list, timed ? VERB_STATEMENT : VERB_SQL, "", file, statement);
        if (timed && workload->planning)
            actions_add_statement(actions, LIST_EXPLAINED, planned ? VERB_ASK : VERB_SQL,
                                  planned ? "EXPLAIN (ANALYZE, TIMING OFF, COSTS OFF) " : "", file, statement);
    }
}

const Driver statement_driver = {
    .name = "statement",
    .check = check,
    .scale = driver_given_scale,
    .tables_mb = pgbench_tables_mb,
    .add_work = add_work,
};
