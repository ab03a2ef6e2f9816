#include "harness/matrix/flags.h"

#include <string.h>

static Flag *complete(Arena *arena, const FieldSpec *field, FlagScope scope, const char *key)
{
    Flag *flag = ARENA_NEW(arena, Flag, 1);

    *flag = *field->flag;
    flag->name = flag->name ? flag->name : field->name;
    flag->help = flag->help ? flag->help : field->help;
    if (!flag->choices && field->choices)
        flag->choices = arena_take(arena, g_strjoinv(" ", (char **)field->choices));
    flag->scope = scope;
    flag->key = key;
    flag->is_path = field->type == FIELD_PATH || field->type == FIELD_FILE || field->type == FIELD_FILES ||
                    field->type == FIELD_FOLDERS;
    flag->is_sql = field->type == FIELD_SQL || field->type == FIELD_SQLS;
    return flag;
}

static void collect(Arena *arena, const Section *section, FlagScope outer, const char *prefix, GPtrArray *flags)
{
    for (const FieldSpec *field = section->fields; field->name; field++) {
        FlagScope scope = field->scope ? field->scope : outer;
        const char *key = arena_printf(arena, "%s%s", prefix, field->name);

        if (field->flag)
            g_ptr_array_add(flags, complete(arena, field, scope, key));
        if (field->type == FIELD_SECTION)
            collect(arena, field->section, scope, arena_printf(arena, "%s.", key), flags);
        else if (field->scope)
            collect(arena, field->section, scope, "", flags);
    }
}

GPtrArray *matrix_flags(Arena *arena)
{
    GPtrArray *flags = arena_list(arena);

    collect(arena, &matrix_section, FLAG_OF_MATRIX, "", flags);
    return flags;
}

GPtrArray *flags_select(Arena *arena, const GPtrArray *flags, unsigned scopes, const char *order)
{
    g_auto(GStrv) names = g_strsplit(order, " ", -1);
    GPtrArray *selected = arena_list(arena);

    for (char **name = names; *name; name++) {
        EACH (Flag, flag, flags) {
            const char *place = g_strv_contains((const char *const *)names, flag->name) ? flag->name : "*";

            if (strcmp(place, *name) == 0 && (!scopes || (flag->scope & scopes)))
                g_ptr_array_add(selected, flag);
        }
    }
    return selected;
}
