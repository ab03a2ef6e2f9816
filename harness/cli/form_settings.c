/* The flags --set and --constant. Several values are an axis of the table, or for tune a constant. */
#include "harness/cli/form.h"

#include <string.h>

#include "harness/matrix/matrix.h"

static const char *name_in(const Form *form, const char *pair)
{
    return arena_take(form->arena, g_strndup(pair, strcspn(pair, "=")));
}

static Node *values_of_setting(const Form *form, const char *name, const char *text)
{
    g_autoptr(GString) whole = g_string_new(text);

    if (matrix_is_list_setting(name)) {
        g_string_replace(whole, "\\,", ",", 0);
        g_string_replace(whole, ",", "\\,", 0);
    }
    return form_split_values(form, "set", whole->str);
}

static Node *put_constant(const Form *form, const char *flag, const char *name, const char *kind, Node *values)
{
    Node *constant = form_container(form, NODE_MAP, flag);
    Node *all = node_get(form->document, "constants");

    if (!all || all->kind != NODE_MAP)
        all = node_put(form->arena, form->document, "constants", form_container(form, NODE_MAP, flag));
    node_put(form->arena, constant, kind, form_scalar(form, flag, name));
    node_put(form->arena, constant, "values", values);
    return node_put(form->arena, all,
                    form_unused_name(form, all, g_strdelimit(arena_copy(form->arena, name), ".", '_')), constant);
}

/* Only PostgreSQL's source tells the present value of a setting. */
static void put_tuned_setting(const Form *form, const char *name, Node *values)
{
    Node *constant = put_constant(form, "set", name, "setting", values);

    if (call_flag(form->call, "installed") || strchr(name, '.'))
        node_put(form->arena, constant, "default", node_copy(form->arena, list_at(values->children, 0)));
}

static bool put_setting(const Form *form, const char *setting, GError **error)
{
    const char *name = name_in(form, setting);
    Node *settings = node_get(form->document, "settings");

    if (!strchr(setting, '='))
        return error_at(error, "--set", "\"%s\" is not of the form NAME=VALUE", setting);
    Node *values = values_of_setting(form, name, setting + strlen(name) + 1);

    if (values->children->len > 1 && form->design->kind == KIND_TUNE) {
        put_tuned_setting(form, name, values);
        return true;
    }
    if (values->children->len > 1)
        return form_sweep_setting(form, name, values, error);
    if (!settings || settings->kind != NODE_MAP)
        settings = node_put(form->arena, form->document, "settings", form_container(form, NODE_MAP, "set"));
    node_put(form->arena, settings, name, list_at(values->children, 0));
    return true;
}

static bool put_macro(const Form *form, const char *text, GError **error)
{
    const char *place = name_in(form, text), *colon = strrchr(place, ':');

    if (!g_regex_match_simple("^([^=]+:)?[A-Za-z_]\\w*=.", text, G_REGEX_RAW, 0))
        return error_at(error, "--constant", "\"%s\" is not of the form MACRO=1,2,4 or FILE:MACRO=1,2,4", text);
    Node *constant = put_constant(form, "constant", colon ? colon + 1 : place, "define",
                                  form_split_values(form, "constant", text + strlen(place) + 1));

    if (colon)
        node_put(form->arena, constant, "file",
                 form_scalar(form, "constant", arena_take(form->arena, g_strndup(place, (gsize)(colon - place)))));
    return true;
}

bool form_put_settings(const Form *form, GError **error)
{
    EACH (char, text, call_values(form->call, "constant")) {
        if (!put_macro(form, text, error))
            return false;
    }
    EACH (char, setting, call_values(form->call, "set")) {
        if (!put_setting(form, setting, error))
            return false;
    }
    return true;
}
