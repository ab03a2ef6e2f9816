#include "harness/cli/form.h"

#include <string.h>

#include "harness/matrix/matrix.h"

Form form_new(const Call *call, ExperimentKind kind)
{
    Design *design = ARENA_NEW(call->arena, Design, 1);

    design->kind = kind;
    return (Form){.call = call,
                  .arena = call->arena,
                  .design = design,
                  .document = node_new(call->arena, NODE_MAP, call->command->name, NULL)};
}

Node *form_scalar(const Form *form, const char *flag, const char *text)
{
    return node_new(form->arena, NODE_SCALAR, arena_printf(form->arena, "--%s", flag), text);
}

Node *form_container(const Form *form, NodeKind kind, const char *flag)
{
    return node_new(form->arena, kind, arena_printf(form->arena, "--%s", flag), NULL);
}

void form_put(const Form *form, const char *key, const char *flag, const char *text)
{
    if (text)
        matrix_put(form->arena, form->document, key, form_scalar(form, flag, text));
}

const char *form_unused_name(const Form *form, const Node *map, const char *wish)
{
    char *name = g_strcanon(arena_copy(form->arena, wish), G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "._+-", '_');
    const char *unique = name;

    for (int i = 2; node_get(map, unique); i++)
        unique = arena_printf(form->arena, "%s-%d", name, i);
    return unique;
}

Node *form_entry(const Form *form, const char *key, const char *name)
{
    const Node *map = node_get(form->document, key);

    return map && map->kind == NODE_MAP ? node_get(map, name) : NULL;
}

bool form_is_file(const Form *form, const char *value)
{
    return !matrix_is_url(value) && g_file_test(matrix_absolute(form->arena, value), G_FILE_TEST_EXISTS);
}

Node *form_sql(const Form *form, const char *flag, const char *value)
{
    bool is_file = strcmp(value, "data") != 0 && form_is_file(form, value);

    return form_scalar(form, flag, is_file ? matrix_absolute(form->arena, value) : value);
}

GPtrArray *form_given(const Form *form, unsigned scopes, const char *order)
{
    GPtrArray *given = arena_list(form->arena);

    EACH (Flag, flag, flags_select(form->arena, all_flags(form->arena), scopes, order)) {
        if (call_flag(form->call, flag->name))
            g_ptr_array_add(given, flag);
    }
    return given;
}

static Node *one_value(const Form *form, const Flag *flag, const char *text)
{
    if (flag->is_sql)
        return form_sql(form, flag->name, text);
    return form_scalar(form, flag->name, flag->is_path ? matrix_absolute(form->arena, text) : text);
}

Node *form_value(const Form *form, const Flag *flag)
{
    if (!flag->repeats && !flag->separator)
        return one_value(form, flag, call_flag(form->call, flag->name));
    Node *list = form_container(form, NODE_LIST, flag->name);

    EACH (char, value, call_values(form->call, flag->name)) {
        g_auto(GStrv) words =
            flag->separator ? g_strsplit(value, flag->separator, -1) : g_strdupv((char *[]){value, NULL});

        for (char **word = words; *word; word++) {
            if (flag->separator)
                g_strstrip(*word);
            g_ptr_array_add(list->children, one_value(form, flag, *word));
        }
    }
    return list;
}

Node *form_split_values(const Form *form, const char *flag, const char *text)
{
    g_auto(GStrv) words = g_regex_split_simple("(?<!\\\\),", text, G_REGEX_RAW, 0);
    Node *list = form_container(form, NODE_LIST, flag);

    for (char **word = *text ? words : (char *[]){"", NULL}; *word; word++) {
        g_autoptr(GString) value = g_string_new(*word);

        g_string_replace(value, "\\,", ",", 0);
        g_ptr_array_add(list->children, form_scalar(form, flag, value->str));
    }
    return list;
}
