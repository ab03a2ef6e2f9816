#include "harness/agent/tree.h"

#include <string.h>

#include "harness/agent/cache.h"

static bool unpack_base(const Job *job, const char *base, Fault *fault)
{
    Path partial = path_format("%s/tmp/base", job->work);
    const char *blob;

    if (file_exists(base))
        return true;
    return (blob = job_id_field(job, "base_blob", fault)) && cache_unpack(job->work, blob, partial.text, fault) &&
           file_rename(partial.text, base, fault);
}

typedef struct {
    const Message *request;
} Deletions;

/* Names from the request are only compared with what is there, and never used as paths. */
static bool delete_listed(const Entry *entry, void *context, Fault *fault)
{
    for (const Field *field = NULL; (field = message_find(((Deletions *)context)->request, "delete", field));) {
        if (strcmp(field->value.data, entry->name) == 0)
            return folder_remove(entry->path, fault);
    }
    return true;
}

static bool make_stage(const Job *job, const char *stage, Fault *fault)
{
    const char *base_id = job_id_field(job, "base", fault), *blob = job_id_field(job, "overlay_blob", fault);

    if (!base_id || !blob)
        return false;
    Path base = cache_use(job->work, "bases", base_id), overlay = path_format("%s/tmp/overlay", job->work);

    return unpack_base(job, base.text, fault) && cache_unpack(job->work, blob, overlay.text, fault) &&
           folder_remove(stage, fault) && folder_link(base.text, stage, fault) &&
           folder_walk(stage, delete_listed, &(Deletions){job->request}, fault) &&
           folder_link(overlay.text, stage, fault);
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Documentation and regression tests' inputs, which most patches touch and no installed file depends on. */
static bool is_inert(const char *name)
{
    return text_ends_with(name, ".sgml") || text_ends_with(name, ".out") || text_ends_with(name, "README") ||
           text_ends_with(name, "typedefs.list") || strstr(name, "/t/") ||
           (strstr(name, "/sql/") && text_ends_with(name, ".sql")) ||
           (starts_with(name, "src/test/") && (text_ends_with(name, "_schedule") || text_ends_with(name, ".spec")));
}

/* The catalog headers feed generators whose outputs the makefiles track only through stamp files. */
static bool is_tracked_by_make(const char *name)
{
    return text_ends_with(name, ".c") || (text_ends_with(name, ".h") && !starts_with(name, "src/include/catalog/"));
}

typedef struct {
    const char *other; /* the stage to compare with */
    Words changed;
    TreeUpdate *update;
} Comparison;

static bool find_changed(const Entry *entry, void *context, Fault *fault)
{
    Comparison *comparison = context;
    Path old = path_format("%s/%s", comparison->other, entry->name);

    (void)fault;
    if (S_ISDIR(entry->stat.st_mode) || file_equal(entry->path, old.text))
        return true;
    words_add(&comparison->changed, entry->name);
    if (!is_inert(entry->name)) {
        comparison->update->clean |= !file_exists(old.text) || !is_tracked_by_make(entry->name);
        comparison->update->only_c &= text_ends_with(entry->name, ".c");
    }
    return true;
}

static bool find_deleted(const Entry *entry, void *context, Fault *fault)
{
    Comparison *comparison = context;

    (void)fault;
    if (!S_ISDIR(entry->stat.st_mode) && !file_exists(JOIN(comparison->other, entry->name))) {
        words_add(&comparison->changed, entry->name);
        comparison->update->clean |= !is_inert(entry->name);
    }
    return true;
}

static bool remove_if_newer(const Entry *entry, void *mark, Fault *fault)
{
    return S_ISDIR(entry->stat.st_mode) || !file_newer(&entry->stat, mark) || folder_remove(entry->path, fault);
}

/* A build that was killed may have left any of its products half written. */
static bool undo_killed_build(const char *tree, TreeUpdate *update, Fault *fault)
{
    struct stat mark;

    if (stat(JOIN(tree, "making"), &mark) != 0)
        return true;
    update->only_c = false;
    update->clean |= file_exists(JOIN(tree, "build")); /* Ninja's own records would go too */
    return folder_walk(JOIN(tree, "src"), remove_if_newer, &mark, fault);
}

/* The new files get the present time, which is later than any product's: make ignores an old one. */
static bool copy_changed(const char *stage, const char *src, const Words *changed, Fault *fault)
{
    for (size_t i = 0; i < changed->count; i++) {
        Path from = path_format("%s/%s", stage, changed->items[i]), to = path_format("%s/%s", src, changed->items[i]);
        Path parent = path_format("%.*s", (int)(strrchr(to.text, '/') - to.text), to.text);

        if (!folder_remove(to.text, fault) ||
            (file_exists(from.text) &&
             !(folder_make(parent.text, fault) && file_copy(from.text, to.text, false, fault))))
            return false;
    }
    return true;
}

bool tree_update(const Job *job, const char *tree, TreeUpdate *update, Fault *fault)
{
    Path next = path_format("%s/tmp/stage", job->work), stage = path_format("%s/stage", tree);
    Path src = path_format("%s/src", tree);
    Comparison comparison = {.other = stage.text, .update = update};

    *update = (TreeUpdate){.clean = !file_exists(JOIN(tree, "configured")), .only_c = true};
    bool ok = make_stage(job, next.text, fault) && undo_killed_build(tree, update, fault) &&
              folder_walk(next.text, find_changed, &comparison, fault);

    comparison.other = next.text;
    ok = ok && folder_walk(stage.text, find_deleted, &comparison, fault) &&
         folder_remove(JOIN(tree, "configured"), fault);
    if (ok && update->clean)
        ok = folder_make_empty(tree, fault) && folder_copy(next.text, src.text, fault);
    else if (ok)
        ok = file_mark_time(JOIN(tree, "making"), fault) &&
             copy_changed(next.text, src.text, &comparison.changed, fault);
    words_clear(&comparison.changed);
    return ok && folder_remove(stage.text, fault) && file_rename(next.text, stage.text, fault);
}

typedef struct {
    struct stat mark;
    TreeProducts *products;
} Census;

static bool count_product(const Entry *entry, void *context, Fault *fault)
{
    Census *census = context;

    (void)fault;
    if (S_ISDIR(entry->stat.st_mode) || !file_newer(&entry->stat, &census->mark))
        return true;
    if (text_ends_with(entry->name, ".o"))
        census->products->compiled++;
    else if (!text_ends_with(entry->name, ".Po") && !text_ends_with(entry->name, "/objfiles.txt") &&
             strcmp(entry->name, "src/backend/postgres") != 0)
        census->products->only_server = false;
    return true;
}

bool tree_products(const char *tree, TreeProducts *products, Fault *fault)
{
    Census census = {.products = products};

    *products = (TreeProducts){.only_server = true};
    if (stat(JOIN(tree, "making"), &census.mark) != 0)
        return fault_errno(fault, "could not look at %s/making", tree);
    return folder_walk(JOIN(tree, "src"), count_product, &census, fault) &&
           folder_walk(JOIN(tree, "build"), count_product, &census, fault);
}
