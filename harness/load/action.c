#include "harness/load/action.h"

#include <string.h>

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
    action->prefix = (int)strlen(prefix);
    return action;
}

GPtrArray *actions_statements(Arena *arena, const Workload *workload, const InputFile *file)
{
    const char *text = file ? input_text(arena, file) : NULL;
    GPtrArray *statements = text ? sql_split(arena, file->origin, text, workload->variables, NULL) : NULL;

    return statements ? statements : arena_list(arena);
}
