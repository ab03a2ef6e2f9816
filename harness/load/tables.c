#include "harness/load/tables.h"

#include "harness/load/sql_token.h"

/* The file of that name, and its statements. */
extern const char tables_sql[];
enum { OPENING, AWAIT_PROGRAM, FLUSH, LIST };

static void add(const Actions *actions, ActionList list, ActionVerb verb, int place)
{
    const SqlStatement *statement = list_at(sql_split(actions->arena, "", tables_sql, NULL, NULL), place);

    actions_add(actions, list, verb, statement->text);
}

void tables_add_opening(const Actions *actions)
{
    add(actions, LIST_OPENING, VERB_SQL, OPENING);
}

/* Whether the statements are one transaction, which may write and is then rolled back. */
static bool undoes_itself(const GPtrArray *statements)
{
    int last = list_length(statements) - 1, place = 0;
    bool writes = false;

    EACH (SqlStatement, statement, statements) {
        Token first = token_first(statement->text);
        bool undoes = TOKEN_IS(first, "ROLLBACK", "ABORT") && !*TOKEN_FIND(first, "TO").start;

        if ((place == 0) != TOKEN_IS(first, "BEGIN", "START") || (place == last) != undoes ||
            TOKEN_IS(first, "COMMIT", "END"))
            return false;
        writes |= place > 0 && place < last && !TOKEN_IS(first, "SELECT", "SET", "DECLARE", "FETCH", "CLOSE");
        place++;
    }
    return writes;
}

/* Such work leaves nothing to read. So it is run once more without its end, and the agent rolls it back later. */
static void add_unfinished_work(const Actions *actions, const Workload *workload)
{
    GPtrArray *statements = actions_statements(actions->arena, workload, workload->statement);

    if (!undoes_itself(statements))
        return;
    g_ptr_array_remove_index(statements, statements->len - 1);
    EACH (SqlStatement, statement, actions_statements(actions->arena, workload, workload->reset))
        actions_add_statement(actions, LIST_TABLES, VERB_RESET, "", workload->reset, statement);
    EACH (SqlStatement, statement, statements)
        actions_add_statement(actions, LIST_TABLES, VERB_SQL, "", workload->statement, statement);
}

void tables_add_listing(const Actions *actions, ActionList list, const Workload *workload)
{
    if (!workload->statement)
        add(actions, list, VERB_SQL, AWAIT_PROGRAM);
    else if (list == LIST_TABLES && workload->replica == REPLICA_NONE)
        add_unfinished_work(actions, workload);
    add(actions, list, VERB_SQL, FLUSH);
    add(actions, list, VERB_LIST, LIST);
}
