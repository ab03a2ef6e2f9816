/* Flags become keys of the matrix's document, so one set of checks serves both, and `show` can repeat either. */
#include "harness/cli/design.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/load/driver.h"
#include "harness/matrix/edit.h"
#include "harness/matrix/matrix.h"
#include "harness/plan/resolve.h"

#define CALIBRATE_BLOCKS "10"

typedef struct {
    const Call *call;
    Arena *arena;
    Design *design;
    Node *document;
} Draft;

static Draft new_draft(const Call *call, ExperimentKind kind)
{
    Design *design = ARENA_NEW(call->arena, Design, 1);

    design->kind = kind;
    return (Draft){call, call->arena, design, node_new(call->arena, NODE_MAP, call->command->name, NULL)};
}

static Node *scalar(const Draft *draft, const char *flag, const char *text)
{
    return node_new(draft->arena, NODE_SCALAR, arena_printf(draft->arena, "--%s", flag), text);
}

static Node *container(const Draft *draft, NodeKind kind, const char *flag)
{
    return node_new(draft->arena, kind, arena_printf(draft->arena, "--%s", flag), NULL);
}

static void put(const Draft *draft, const char *key, const char *flag, const char *text)
{
    if (text)
        matrix_put(draft->arena, draft->document, key, scalar(draft, flag, text));
}

static void put_list(const Draft *draft, const char *key, const char *flag, const char *separator)
{
    Node *list = container(draft, NODE_LIST, flag);

    EACH (char, value, call_values(draft->call, flag)) {
        g_auto(GStrv) words = g_strsplit(value, separator, -1);

        for (char **word = words; *word; word++)
            g_ptr_array_add(list->children, scalar(draft, flag, arena_copy(draft->arena, g_strstrip(*word))));
    }
    if (call_flag(draft->call, flag))
        node_put(draft->arena, draft->document, key, list);
}

static const char *unused_name(const Draft *draft, const Node *map, const char *wish)
{
    char *name = g_strcanon(arena_copy(draft->arena, wish), G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "._+-", '_');
    const char *unique = name;

    for (int i = 2; node_get(map, unique); i++)
        unique = arena_printf(draft->arena, "%s-%d", name, i);
    return unique;
}

static Node *own_entry(const Draft *draft, const char *key, const char *name)
{
    const Node *map = node_get(draft->document, key);

    return map && map->kind == NODE_MAP ? node_get(map, name) : NULL;
}

static bool put_hosts(const Draft *draft, const GPtrArray *urls, GError **error)
{
    Node *hosts = container(draft, NODE_MAP, "host");

    EACH (char, url, urls) {
        Node *own = own_entry(draft, "hosts", url);
        g_auto(Address) address = {0};

        if (!own && !address_parse(url, &address, error))
            return false;
        const char *name =
            address.name && *address.name ? address.name : (address.transport == TRANSPORT_SLURM ? "slurm" : url);

        node_put(draft->arena, hosts, unused_name(draft, hosts, name), own ? own : scalar(draft, "host", url));
    }
    if (urls->len)
        node_put(draft->arena, draft->document, "hosts", hosts);
    return true;
}

static bool put_workloads(const Draft *draft, GError **error)
{
    static const char *const builtins[] = {"tpcb-like", "simple-update", "select-only", NULL};
    Node *workloads = container(draft, NODE_MAP, "workload");

    EACH (char, value, call_values(draft->call, "workload")) {
        Node *workload = own_entry(draft, "workloads", value);
        g_autofree char *name = g_path_get_basename(value);
        bool builtin = g_strv_contains(builtins, value);

        if (!workload && !builtin && !g_file_test(matrix_absolute(draft->arena, value), G_FILE_TEST_EXISTS))
            return error_at(error, "--workload",
                            "\"%s\" is neither a file nor a workload\nhint: pgbench's own are "
                            "tpcb-like, simple-update and select-only.",
                            value);
        if (!workload)
            node_put(draft->arena, workload = container(draft, NODE_MAP, "workload"), builtin ? "builtin" : "script",
                     scalar(draft, "workload", builtin ? value : matrix_absolute(draft->arena, value)));
        if (g_str_has_suffix(name, ".sql") && strlen(name) > strlen(".sql"))
            *strrchr(name, '.') = '\0';
        node_put(draft->arena, workloads, unused_name(draft, workloads, name), workload);
    }
    if (workloads->children->len)
        node_put(draft->arena, draft->document, "workloads", workloads);
    return true;
}

static void put_in_workloads(const Draft *draft, const char *flag)
{
    if (!call_flag(draft->call, flag))
        return;
    if (!node_get(draft->document, "workloads"))
        put(draft, "workloads.tpcb", flag, "tpcb-like");
    EACH (Node, workload, node_get(draft->document, "workloads")->children) {
        if (workload->kind == NODE_SCALAR)
            node_wrap(draft->arena, workload, "builtin");
        if (workload->kind == NODE_MAP && matrix_driver(workload) == &pgbench_driver)
            node_put(draft->arena, workload, flag, scalar(draft, flag, call_flag(draft->call, flag)));
    }
}

static bool put_settings(const Draft *draft, GError **error)
{
    EACH (char, setting, call_values(draft->call, "set")) {
        const char *equals = strchr(setting, '=');
        Node *settings = node_get(draft->document, "settings");

        if (!equals)
            return error_at(error, "--set", "\"%s\" is not of the form NAME=VALUE", setting);
        if (!settings || settings->kind != NODE_MAP)
            settings = node_put(draft->arena, draft->document, "settings", container(draft, NODE_MAP, "set"));
        node_put(draft->arena, settings, arena_take(draft->arena, g_strndup(setting, (gsize)(equals - setting))),
                 scalar(draft, "set", equals + 1));
    }
    return true;
}

static bool put_blocks(const Draft *draft, GError **error)
{
    const char *count = call_flag(draft->call, "blocks"), *max = call_flag(draft->call, "max-blocks");
    /* nightly's --budget is for all its matrices together. */
    const char *budget = draft->call->command->run == command_nightly ? NULL : call_flag(draft->call, "budget");

    if (draft->design->kind == KIND_TUNE) {
        put(draft, "tune.budget", "budget", budget);
        return true;
    }
    const char *precision = call_flag(draft->call, "precision");

    if (count && (max || budget || precision))
        return error_set(error, ERROR_INPUT, "--blocks fixes the number of blocks, and so excludes --%s",
                         max ? "max-blocks" : (budget ? "budget" : "precision"));
    if ((max || budget || precision) && own_entry(draft, "blocks", "count"))
        node_remove(draft->document, "blocks");
    put(draft, "blocks", "blocks", count);
    put(draft, "blocks.max", "max-blocks", max);
    put(draft, "blocks.budget", "budget", budget);
    put(draft, "blocks.precision", "precision", precision);
    return true;
}

static bool put_flags(const Draft *draft, GError **error)
{
    for (const Flag *flag = flags; flag->name; flag++) {
        if (flag->key)
            put(draft, flag->key, flag->name, call_flag(draft->call, flag->name));
    }
    put(draft, "source.repo", "repo", matrix_absolute(draft->arena, call_flag(draft->call, "repo")));
    put_list(draft, "clients", "clients", ",");
    put_list(draft, "shares", "share", "\n");
    if (!node_get(draft->document, "seed"))
        put(draft, "seed", "seed", arena_printf(draft->arena, "%d", g_random_int_range(1, 1000000)));
    if (!put_hosts(draft, call_values(draft->call, "host"), error) || !put_workloads(draft, error))
        return false;
    put_in_workloads(draft, "scale");
    put_in_workloads(draft, "protocol");
    return put_settings(draft, error) && put_blocks(draft, error);
}

static Design *finish(const Draft *draft, const char *folder, GError **error)
{
    if (!put_flags(draft, error))
        return NULL;
    draft->design->matrix = matrix_bind(draft->arena, draft->document, folder, NULL, error);
    return draft->design->matrix ? draft->design : NULL;
}

static bool put_commitfest(const Draft *draft, Node *patched, GError **error)
{
    const Call *call = draft->call;
    const char *remote =
        call_flag(call, "repo") ? matrix_absolute(draft->arena, call_flag(call, "repo")) : COMMITFEST_REMOTE;
    Revision base, tip;
    gint64 entry;

    if (!parse_integer(call_flag(call, "commitfest"), &entry) || entry < 1 || entry > G_MAXINT)
        return error_at(error, "--commitfest", "\"%s\" is not the number of an entry", call_flag(call, "commitfest"));
    if (call->arguments->len || call_flag(call, "base"))
        return error_set(error, ERROR_INPUT, "--commitfest gives both the base and the patches, so name neither");
    g_autoptr(Source) source = source_open(remote, call->notifier, error);

    if (!source || !source_commitfest(source, (int)entry, &base, &tip, error))
        return false;
    put(draft, "name", "commitfest", arena_printf(draft->arena, "cf-%d", (int)entry));
    put(draft, "source.repo", "commitfest", remote);
    put(draft, "source.base", "commitfest", arena_copy(draft->arena, base.commit));
    node_put(draft->arena, patched, "rev", scalar(draft, "commitfest", arena_copy(draft->arena, tip.commit)));
    return true;
}

static bool put_patches(const Draft *draft, Node *patched, GError **error)
{
    const Call *call = draft->call;
    Node *list = node_new(draft->arena, NODE_LIST, call->command->name, NULL);

    if (!call->arguments->len)
        return error_set(error, ERROR_INPUT, "%s needs a patch, or --commitfest\nhint: See \"pgjoust %s --help\".",
                         call->command->name, call->command->name);
    EACH (char, path, call->arguments)
        g_ptr_array_add(list->children, node_new(draft->arena, NODE_SCALAR, call->command->name, path));
    node_put(draft->arena, patched, "patches", list);

    g_autofree char *shown = text_without_credentials(list_at(call->arguments, 0)), *name = g_path_get_basename(shown);

    name[strcspn(name, ".?")] = '\0';
    put(draft, "name", "name", strlen(name) > 1 ? unused_name(draft, patched, name) : "compare");
    put(draft, "source.repo", "repo", matrix_absolute(draft->arena, "."));
    return true;
}

Design *design_comparison(const Call *call, GError **error)
{
    Draft draft = new_draft(call, KIND_COMPARE);
    const char *base = call_flag(call, "base"), *here = call->command->name;
    Node *variants = node_new(draft.arena, NODE_MAP, here, NULL),
         *patched = node_new(draft.arena, NODE_MAP, here, NULL);

    if (!(call_flag(call, "commitfest") ? put_commitfest(&draft, patched, error) : put_patches(&draft, patched, error)))
        return NULL;
    node_put(draft.arena, variants, !base || g_str_has_suffix(base, "master") ? "master" : "base",
             node_new(draft.arena, NODE_MAP, here, NULL));
    node_put(draft.arena, variants, "patched", patched);
    node_put(draft.arena, draft.document, "variants", variants);
    /* Empty, it means as many as are needed, also with a --duration. */
    node_put(draft.arena, draft.document, "blocks", node_new(draft.arena, NODE_MAP, here, NULL));
    return finish(&draft, NULL, error);
}

static bool read_file(Draft *draft, const char *path, const char **folder, GError **error)
{
    *folder = arena_take(draft->arena, g_path_get_dirname(matrix_absolute(draft->arena, path)));
    draft->document = matrix_read(draft->arena, path, error);
    return draft->document && (!call_flag(draft->call, "small") || matrix_shrink(draft->arena, draft->document, error));
}

/* Whether some constant of the document has values. */
static bool has_grid(const Node *document)
{
    const Node *constants = node_get(document, "constants");

    if (!(constants && constants->kind == NODE_MAP))
        return false;
    EACH (Node, constant, constants->children) {
        if (constant->kind == NODE_MAP && node_get(constant, "values"))
            return true;
    }
    return false;
}

Design *design_from_file(const Call *call, const char *path, ExperimentKind kind, GError **error)
{
    Draft draft = new_draft(call, kind);
    const char *folder;

    if (!read_file(&draft, path, &folder, error))
        return NULL;
    if (kind == KIND_ANY)
        draft.design->kind = has_grid(draft.document) ? KIND_TUNE : KIND_RUN;
    return finish(&draft, folder, error);
}

Design *design_calibration(const Call *call, GError **error)
{
    Draft draft = new_draft(call, KIND_CALIBRATE);
    const char *folder = NULL;

    if (!call_flag(call, "matrix"))
        put(&draft, "source.repo", "repo", matrix_absolute(draft.arena, "."));
    else if (!read_file(&draft, call_flag(call, "matrix"), &folder, error))
        return NULL;
    matrix_replace_variants(draft.arena, draft.document, (VariantCopy[]){{.name = "once"}, {.name = "again"}}, 2);
    put(&draft, "name", "matrix", "calibration");
    put(&draft, "blocks", "blocks", CALIBRATE_BLOCKS);
    if (!put_hosts(&draft, call->arguments, error) || !finish(&draft, folder, error))
        return NULL;
    if (draft.design->matrix->blocks.count >= 2)
        return draft.design;
    error_at(error, "--blocks", "to tell the noise takes at least 2 blocks");
    return NULL;
}

void design_move_source(const Call *call, const Experiment *experiment)
{
    const char *repo = call_flag(call, "repo");

    if (repo && !experiment_is_foreign(experiment))
        resolve_move(experiment, matrix_absolute(call->arena, repo));
}

const Host *design_host(const Call *call, GError **error)
{
    Draft draft = new_draft(call, KIND_RUN);
    const char *folder = NULL;
    GPtrArray *urls = call->arguments->len ? call->arguments : arena_list_of(call->arena, "local");

    if (call_flag(call, "matrix") && !read_file(&draft, call_flag(call, "matrix"), &folder, error))
        return NULL;
    if (!put_hosts(&draft, urls, error))
        return NULL;

    Node *hosts = node_get(draft.document, "hosts");

    draft.document = node_parse(draft.arena, "{source: /, variants: {none: {}}}", call->command->name, NULL);
    node_put(draft.arena, draft.document, "hosts", hosts);
    return finish(&draft, folder, error) ? list_at(draft.design->matrix->hosts, 0) : NULL;
}
