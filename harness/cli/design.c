/* Flags become keys of the matrix's document, so one set of checks serves both, and `show` can repeat either. */
#include "harness/cli/design.h"

#include <string.h>

#include "harness/cli/form.h"
#include "harness/commitfest/template.h"
#include "harness/matrix/matrix.h"
#include "harness/plan/resolve.h"

#define CALIBRATE_BLOCKS "10"

static bool put_hosts(const Form *form, const GPtrArray *urls, GError **error)
{
    Node *hosts = form_container(form, NODE_MAP, "host");

    EACH (char, url, urls) {
        Node *own = form_entry(form, "hosts", url);
        g_auto(Address) address = {0};

        if (!own && !address_parse(url, &address, error))
            return false;
        const char *name =
            address.name && *address.name ? address.name : (address.transport == TRANSPORT_SLURM ? "slurm" : url);

        node_put(form->arena, hosts, form_unused_name(form, hosts, name), own ? own : form_scalar(form, "host", url));
    }
    if (urls->len)
        node_put(form->arena, form->document, "hosts", hosts);
    return true;
}

static bool put_blocks(const Form *form, GError **error)
{
    GPtrArray *given = form_given(form, FLAG_OF_BLOCKS, "blocks max-blocks budget *");

    if (form->design->kind == KIND_TUNE) {
        form_put(form, "tune.budget", "budget", call_flag(form->call, "budget"));
        return true;
    }
    if (call_flag(form->call, "blocks") && given->len > 1)
        return error_set(error, ERROR_INPUT, "--blocks fixes the number of blocks, and so excludes --%s",
                         ((const Flag *)list_at(given, 1))->name);
    /* The --budget of nightly and commitfest is for all their experiments together. */
    bool shares_budget = form->call->command->run == command_nightly || form->design->kind == KIND_ENTRY;

    EACH (Flag, flag, given) {
        if (shares_budget && strcmp(flag->name, "budget") == 0)
            continue;
        if (strcmp(flag->name, "blocks") != 0 && form_entry(form, "blocks", "count"))
            node_remove(form->document, "blocks");
        matrix_put(form->arena, form->document, flag->key, form_value(form, flag));
    }
    return true;
}

static bool put_flags(const Form *form, GError **error)
{
    EACH (Flag, flag,
          form_given(form, FLAG_OF_MATRIX | FLAG_OF_SOURCE | FLAG_OF_TUNE, "* repo clients share extension"))
        matrix_put(form->arena, form->document, flag->key, form_value(form, flag));
    /* The first extension is then the source. */
    if (form_compares_extension(form)) {
        GPtrArray *extensions = node_get(form->document, "extensions")->children;

        g_ptr_array_remove_index(extensions, 0);
        if (!extensions->len)
            node_remove(form->document, "extensions");
    }
    if (!node_get(form->document, "seed"))
        form_put(form, "seed", "seed", arena_printf(form->arena, "%d", g_random_int_range(1, 1000000)));
    return put_hosts(form, call_values(form->call, "host"), error) && put_blocks(form, error) &&
           form_put_workloads(form, error) && form_put_settings(form, error) && form_put_keys(form, error);
}

static bool can_pick(const Form *form)
{
    return form->design->kind != KIND_TUNE &&
           g_strv_contains((const char *const[]){"compare", "run", "plan", "reach", "nightly", "doctor", "clean", NULL},
                           form->call->command->name);
}

static Design *finish(const Form *form, const char *folder, GError **error)
{
    if (!put_flags(form, error))
        return NULL;
    form->design->matrix = matrix_bind(form->arena, form->document, folder, NULL, error);
    if (form->design->matrix && form->design->matrix->picks && !can_pick(form)) {
        error_at(error, node_get(form->document, "workloads")->origin,
                 "the workload \"auto\" needs a patch to pick by, and is not for this command\nhint: Name the "
                 "library's workloads, or say \"library\" for all.");
        return NULL;
    }
    return form->design->matrix ? form->design : NULL;
}

Design *design_comparison(const Call *call, GError **error)
{
    Form form = form_new(call, KIND_COMPARE);

    if (!form_put_variants(&form, error))
        return NULL;
    /* An empty "blocks" means as many blocks as are needed, also with a --duration. */
    node_put(form.arena, form.document, "blocks", node_new(form.arena, NODE_MAP, call->command->name, NULL));
    return finish(&form, NULL, error);
}

Design *design_tuning(const Call *call, GError **error)
{
    Form form = form_new(call, KIND_TUNE);

    return form_put_variants(&form, error) ? finish(&form, NULL, error) : NULL;
}

static bool read_file(Form *form, const char *path, const char **folder, GError **error)
{
    *folder = arena_take(form->arena, g_path_get_dirname(matrix_absolute(form->arena, path)));
    form->document = matrix_read(form->arena, path, error);
    return form->document && (!call_flag(form->call, "small") || matrix_shrink(form->arena, form->document, error));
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
    Form form = form_new(call, kind);
    const char *folder;

    if (!read_file(&form, path, &folder, error))
        return NULL;
    if (kind == KIND_ANY)
        form.design->kind = has_grid(form.document) ? KIND_TUNE : KIND_RUN;
    return finish(&form, folder, error);
}

Design *design_calibration(const Call *call, GError **error)
{
    Form form = form_new(call, KIND_CALIBRATE);
    const char *folder = NULL;

    if (!call_flag(call, "matrix"))
        form_put(&form, "source.repo", "repo", matrix_absolute(form.arena, "."));
    else if (!read_file(&form, call_flag(call, "matrix"), &folder, error))
        return NULL;
    matrix_replace_variants(form.arena, form.document, (VariantCopy[]){{.name = "once"}, {.name = "again"}}, 2);
    form_put(&form, "name", "matrix", "calibration");
    form_put(&form, "blocks", "blocks", CALIBRATE_BLOCKS);
    if (!put_hosts(&form, call->arguments, error) || !finish(&form, folder, error))
        return NULL;
    if (form.design->matrix->blocks.count >= 2)
        return form.design;
    error_at(error, "--blocks", "to tell the noise takes at least 2 blocks");
    return NULL;
}

Design *design_sweep(const Call *call, GError **error)
{
    Form form = form_new(call, KIND_ENTRY);
    const char *folder = NULL;

    if (call_flag(call, "matrix") && !read_file(&form, call_flag(call, "matrix"), &folder, error))
        return NULL;
    if (!node_get(form.document, "source"))
        form_put(&form, "source.repo", "repo", matrix_absolute(form.arena, "."));
    sweep_fill_defaults(form.arena, form.document);
    if (!put_flags(&form, error))
        return NULL;
    sweep_require_sandbox(form.arena, form.document);
    form.design->matrix = matrix_bind(form.arena, form.document, folder, NULL, error);
    return form.design->matrix ? form.design : NULL;
}

void design_move_source(const Call *call, const Experiment *experiment)
{
    const char *repo = call_flag(call, "repo");

    if (repo && !experiment_is_foreign(experiment))
        resolve_move(experiment, matrix_absolute(call->arena, repo));
}

const Host *design_host(const Call *call, GError **error)
{
    Form form = form_new(call, KIND_RUN);
    const char *folder = NULL;
    GPtrArray *urls = call->arguments->len ? call->arguments : arena_list_of(call->arena, "local");

    if (call_flag(call, "matrix") && !read_file(&form, call_flag(call, "matrix"), &folder, error))
        return NULL;
    if (!put_hosts(&form, urls, error))
        return NULL;

    Node *hosts = node_get(form.document, "hosts");

    form.document = node_parse(form.arena, "{source: /, variants: {none: {}}}", call->command->name, NULL);
    node_put(form.arena, form.document, "hosts", hosts);
    return finish(&form, folder, error) ? list_at(form.design->matrix->hosts, 0) : NULL;
}
