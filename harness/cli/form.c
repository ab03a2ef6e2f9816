#include "harness/cli/form.h"

Form form_new(const Call *call, ExperimentKind kind)
{
    Design *design = ARENA_NEW(call->arena, Design, 1);

    design->kind = kind;
    return (Form){call, call->arena, design, node_new(call->arena, NODE_MAP, call->command->name, NULL)};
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

Node *form_list(const Form *form, const char *flag, const char *separator)
{
    Node *list = form_container(form, NODE_LIST, flag);

    EACH (char, value, call_values(form->call, flag)) {
        g_auto(GStrv) words = separator ? g_strsplit(value, separator, -1) : g_strdupv((char *[]){value, NULL});

        for (char **word = words; *word; word++)
            g_ptr_array_add(list->children, form_scalar(form, flag, separator ? g_strstrip(*word) : *word));
    }
    return call_flag(form->call, flag) ? list : NULL;
}
