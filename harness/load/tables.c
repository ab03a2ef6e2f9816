#include "harness/load/tables.h"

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

void tables_add_listing(const Actions *actions, ActionList list, const Workload *workload)
{
    if (!workload->statement)
        add(actions, list, VERB_SQL, AWAIT_PROGRAM);
    add(actions, list, VERB_SQL, FLUSH);
    add(actions, list, VERB_LIST, LIST);
}
