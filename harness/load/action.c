#include "harness/load/action.h"

#include <string.h>

#include "harness/load/sql_source.h"

Action *actions_add(const Actions *actions, ActionList list, ActionVerb verb, const char *sql)
{
    Action *action = ARENA_NEW(actions->arena, Action, 1);

    *action = (Action){
        .list = list, .verb = verb, .words = sql ? arena_list_of(actions->arena, sql) : arena_list(actions->arena)};
    g_ptr_array_add(actions->all, action);
    return action;
}

Action *actions_add_statement(const Actions *actions, ActionList list, ActionVerb verb, const char *prefix,
                              const InputFile *source, const SqlStatement *statement)
{
    Action *action = actions_add(actions, list, verb, arena_printf(actions->arena, "%s%s", prefix, statement->text));

    action->source = source;
    action->line = statement->line;
    action->rows = statement->rows;
    action->prefix = (int)strlen(prefix);
    return action;
}

GPtrArray *actions_statements(Arena *arena, const Workload *workload, const InputFile *file)
{
    const char *text = file ? input_text(arena, file) : NULL;
    GPtrArray *statements = text ? sql_split(arena, file->origin, text, workload->variables, NULL) : NULL;

    EACH (SqlStatement, statement, statements)
        statement->rows = file->parts ? input_part(file, statement->line)->rows : NULL;
    return statements ? statements : arena_list(arena);
}

static SqlShape shape_of(Arena *arena, const GPtrArray *earlier, const SqlStatement *statement)
{
    SqlShape own = sql_shape(arena, sql_source(arena, earlier, statement));
    const GPtrArray *inner = own.analyzes ? sql_split(arena, "", own.plain, NULL, NULL) : NULL;

    if (!inner || inner->len != 1)
        return own;
    SqlShape shape = sql_shape(arena, sql_source(arena, earlier, list_at(inner, 0)));

    shape.plain = own.plain;
    shape.analyzes = true;
    return shape;
}

GPtrArray *actions_shapes(Arena *arena, const Workload *workload)
{
    GPtrArray *earlier = actions_statements(arena, workload, workload->session), *shapes = arena_list(arena);

    g_ptr_array_extend(earlier, actions_statements(arena, workload, workload->reset), NULL, NULL);
    EACH (SqlStatement, statement, actions_statements(arena, workload, workload->statement)) {
        SqlShape *shape = ARENA_NEW(arena, SqlShape, 1);

        *shape = shape_of(arena, earlier, statement);
        g_ptr_array_add(shapes, shape);
        g_ptr_array_add(earlier, statement);
    }
    return shapes;
}
