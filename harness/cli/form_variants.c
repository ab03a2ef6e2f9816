/* The two variants of `compare`: the base, and what the arguments and flags make of it. */
#include "harness/cli/form.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/matrix/matrix.h"

static void put_in(const Form *form, Node *variant, const char *key, const char *flag, const char *text)
{
    if (text)
        node_put(form->arena, variant, key, form_scalar(form, flag, text));
}

static void put_patches(const Form *form, Node *variant, const GPtrArray *paths)
{
    const char *origin = form->call->command->name;
    Node *list = node_new(form->arena, NODE_LIST, origin, NULL);

    EACH (char, path, paths)
        g_ptr_array_add(list->children, node_new(form->arena, NODE_SCALAR, origin, path));
    if (paths->len)
        node_put(form->arena, variant, "patches", list);
}

static const char *choose_name(const Form *form, const Node *patched)
{
    const Call *call = form->call;
    const char *source = call->arguments->len ? list_at(call->arguments, 0) : call_flag(call, "branch");
    g_autofree char *shown = text_without_credentials(or_empty(source)), *name = g_path_get_basename(shown);

    if (call_flag(call, "commitfest"))
        return arena_printf(form->arena, "cf-%s", call_flag(call, "commitfest"));
    if (call_flag(call, "commit") || call_flag(call, "revert"))
        return call_flag(call, "commit") ? "commit" : "revert";
    name[strcspn(name, ".?")] = '\0';
    return strlen(name) > 1 ? form_unused_name(form, patched, name) : call->command->name;
}

/* Returns the name of the first variant. */
static const char *put_base(const Form *form, Node *base)
{
    const char *previous = call_flag(form->call, "previous"), *rev = call_flag(form->call, "base");
    const GPtrArray *prefixes = call_values(form->call, "installed");

    if (prefixes->len == 2)
        put_in(form, base, "installed", "installed", list_at(prefixes, 0));
    else if (previous && (matrix_is_url(previous) || form_is_file(form, previous)))
        put_patches(form, base, arena_list_of(form->arena, previous));
    else
        put_in(form, base, "branch", "previous", previous);
    if (previous)
        return "previous";
    if (call_flag(form->call, "commit") && !rev)
        return "parent";
    return prefixes->len < 2 && (!rev || g_str_has_suffix(rev, "master")) ? "master" : "base";
}

static bool names_changes(const Form *form)
{
    return form->call->arguments->len || form_given(form, FLAG_OF_VARIANT, "*")->len;
}

bool form_compares_extension(const Form *form)
{
    const Call *call = form->call;

    return call_values(call, "installed")->len == 1 && call_flag(call, "extension") &&
           (names_changes(form) || call_flag(call, "constant"));
}

static bool put_source(const Form *form, GError **error)
{
    const Call *call = form->call;
    const GPtrArray *prefixes = call_values(call, "installed");

    if (form_compares_extension(form)) {
        form_put(form, "source.repo", "extension", matrix_absolute(form->arena, call_flag(call, "extension")));
        form_put(form, "source.installed", "installed", list_at(prefixes, 0));
        return !call_flag(call, "repo") || error_at(error, "--repo", "the source is the extension's, so give no other");
    }
    if (list_length(prefixes) < (form->design->kind == KIND_TUNE ? 1 : 2))
        form_put(form, "source.repo", "repo",
                 call_flag(call, "commitfest") ? COMMITFEST_REMOTE : matrix_absolute(form->arena, "."));
    return true;
}

bool form_put_variants(const Form *form, GError **error)
{
    const Call *call = form->call;
    const char *here = call->command->name, *entry = call_flag(call, "commitfest");
    const GPtrArray *prefixes = call_values(call, "installed");
    Node *variants = node_new(form->arena, NODE_MAP, here, NULL), *base = node_copy(form->arena, variants),
         *patched = node_copy(form->arena, variants);
    gint64 number;

    if (entry && (!parse_integer(entry, &number) || number < 1 || number > G_MAXINT))
        return error_at(error, "--commitfest", "\"%s\" is not the number of an entry", entry);
    if (prefixes->len + !!call_flag(call, "previous") > 2)
        return error_at(error, "--installed", "it may be given once, or twice without --previous");
    if (entry && call->arguments->len)
        return error_set(error, ERROR_INPUT,
                         "--commitfest gives the patches, so name none\nhint: To compare the entry "
                         "with an earlier version, give that with --previous.");
    put_patches(form, patched, call->arguments);
    EACH (Flag, flag, form_given(form, FLAG_OF_VARIANT, "*"))
        matrix_put(form->arena, patched, flag->key, form_value(form, flag));
    if (prefixes->len && !form_compares_extension(form))
        put_in(form, patched, "installed", "installed", list_last(prefixes));
    /* Without a change, tune searches the base itself. */
    bool alone = form->design->kind == KIND_TUNE && !names_changes(form) && prefixes->len < 2;

    if (!patched->children->len && !alone)
        return error_set(
            error, ERROR_INPUT,
            "%s needs a patch, or --commitfest, --commit, --branch or --worktree\nhint: See \"pgjoust %s --help\".",
            here, here);
    form_put(form, "name", "name", choose_name(form, patched));
    if (!put_source(form, error))
        return false;
    node_put(form->arena, variants, put_base(form, base), alone ? patched : base);
    if (!alone)
        node_put(form->arena, variants, call_flag(call, "revert") ? "reverted" : "patched", patched);
    node_put(form->arena, form->document, "variants", variants);
    return true;
}
