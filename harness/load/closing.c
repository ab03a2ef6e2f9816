#include "harness/load/closing.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/load/replica.h"

/* The file of that name. */
extern const char varied_sql[];

static void add_varied(const Actions *actions, const Workload *workload)
{
    Arena *arena = actions->arena;
    GPtrArray *names = arena_list(arena);
    g_autoptr(GString) sql = g_string_new(varied_sql);

    /* pgjoust itself sets synchronous_commit to wait for a replica. */
    EACH (char, name, workload->varied_settings) {
        if (!replica_is_timed(workload) || strcmp(name, "synchronous_commit") != 0)
            g_ptr_array_add(names, name);
    }
    g_string_replace(sql, "NAMES", sql_literal(arena, arena_take(arena, text_join(names, " "))), 1);
    if (names->len)
        actions_add(actions, LIST_CLOSING, VERB_SQL, arena_copy(arena, sql->str));
}

void closing_add(const Actions *actions, const Workload *workload)
{
    /* Only a statement runs in the agent's own session, and a crash ends that. */
    if (workload->statement && !workload->recovery)
        add_varied(actions, workload);
    replica_add_closing(actions, workload);
}
