/* What the agent is to do in and around an execution. agent/measure/actions.h explains the verbs. */
#pragma once

#include "harness/load/driver.h"
#include "harness/load/sql_shape.h"

typedef struct {
    ActionList list;
    ActionVerb verb;
    GPtrArray *words;        /* char: the SQL, or a program and its arguments */
    int answer;              /* the number under which its result is compared, or 0 */
    bool deducted;           /* as in an ActionRequest */
    const InputFile *rows;   /* of a COPY FROM STDIN, or NULL */
    const InputFile *source; /* if the user wrote the SQL: where, */
    int line;                /* on which line, */
    int prefix;              /* and how many characters pgjoust has put before it */
} Action;

/* Actions in the making. */
typedef struct Actions {
    Arena *arena;
    GPtrArray *all; /* Action */
} Actions;

/* `sql` may be NULL. */
Action *actions_add(const Actions *actions, ActionList list, ActionVerb verb, const char *sql);

/* Adds one of the user's statements, after `prefix`. */
Action *actions_add_statement(const Actions *actions, ActionList list, ActionVerb verb, const char *prefix,
                              const InputFile *source, const SqlStatement *statement);

/* The SqlStatements of a checked workload's statement or reset. */
GPtrArray *actions_statements(Arena *arena, const Workload *workload, const InputFile *file);

/* The SqlShape of each of a checked workload's statements. A FETCH, an EXECUTE or an EXPLAIN ANALYZE has that of its
 * query. */
GPtrArray *actions_shapes(Arena *arena, const Workload *workload);
