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

/* The source of a request, unpacked. */
typedef struct {
    const Message *request;
    const char *base_id; /* empty if files are deleted from it */
    Path base, overlay;
} Wanted;

static bool unpack(const Job *job, Wanted *wanted, Fault *fault)
{
    const char *base_id = job_id_field(job, "base", fault), *blob = job_id_field(job, "overlay_blob", fault);

    if (!base_id || !blob)
        return false;
    *wanted = (Wanted){job->request, message_find(job->request, "delete", NULL) ? "" : base_id,
                       cache_use(job->work, "bases", base_id), path_format("%s/tmp/overlay", job->work)};
    return unpack_base(job, wanted->base.text, fault) && cache_unpack(job->work, blob, wanted->overlay.text, fault);
}

static bool make_stage(const Wanted *wanted, const char *stage, Fault *fault)
{
    return folder_remove(stage, fault) && folder_link(wanted->base.text, stage, fault) &&
           folder_walk(stage, delete_listed, &(Deletions){wanted->request}, fault) &&
           folder_link(wanted->overlay.text, stage, fault);
}

/* Documentation and regression tests' inputs, which most patches touch and no installed file depends on. */
static bool is_inert(const char *name)
{
    return text_ends_with(name, ".sgml") || text_ends_with(name, ".out") || text_ends_with(name, "README") ||
           text_ends_with(name, "typedefs.list") || strstr(name, "/t/") ||
           (strstr(name, "/sql/") && text_ends_with(name, ".sql")) ||
           (text_starts_with(name, "src/test/") &&
            (text_ends_with(name, "_schedule") || text_ends_with(name, ".spec")));
}

/* The catalog headers feed generators whose outputs the makefiles track only through stamp files. */
static bool is_tracked_by_make(const char *name)
{
    return text_ends_with(name, ".c") ||
           (text_ends_with(name, ".h") && !text_starts_with(name, "src/include/catalog/"));
}

typedef struct {
    const char *stage, *next; /* the source as it is, and as it is wanted */
    Words changed;
    TreeUpdate *update;
} Comparison;

static bool find_changed(const Entry *entry, void *context, Fault *fault)
{
    Comparison *comparison = context;
    Path old = path_format("%s/%s", comparison->stage, entry->name);

    (void)fault;
    if (S_ISDIR(entry->stat.st_mode) || file_equal(entry->path, old.text))
        return true;
    words_add(&comparison->changed, entry->name);
    if (!is_inert(entry->name)) {
        comparison->update->clean |= !file_exists(old.text) || !is_tracked_by_make(entry->name);
        comparison->update->only_c &= text_ends_with(entry->name, ".c");
        if (text_ends_with(entry->name, ".c"))
            words_add(&comparison->update->c_files, entry->name);
    }
    return true;
}

static bool find_deleted(const Entry *entry, void *context, Fault *fault)
{
    Comparison *comparison = context;

    (void)fault;
    if (!S_ISDIR(entry->stat.st_mode) && !file_exists(JOIN(comparison->next, entry->name))) {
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

        if (!folder_remove(to.text, fault) ||
            (file_exists(from.text) &&
             !(folder_make(path_parent(to.text).text, fault) && file_copy(from.text, to.text, false, fault))))
            return false;
    }
    return true;
}

typedef struct {
    const char *base, *excerpt;
    bool whole; /* the base has each such file */
} Excerpt;

static bool add_from_base(const Entry *entry, void *context, Fault *fault)
{
    Excerpt *excerpt = context;
    Path from = path_format("%s/%s", excerpt->base, entry->name),
         to = path_format("%s/%s", excerpt->excerpt, entry->name);
    struct stat original;

    if (S_ISDIR(entry->stat.st_mode) || file_exists(to.text))
        return true;
    excerpt->whole &= lstat(from.text, &original) == 0 && S_ISREG(original.st_mode);
    return !excerpt->whole ||
           (folder_make(path_parent(to.text).text, fault) && file_copy(from.text, to.text, true, fault));
}

/*
 * On the same base, only the files of the two overlays can differ. So those alone go into `next`, as they are wanted,
 * unless one is to be deleted. That spares a walk of the whole source.
 */
static bool make_excerpt(const Wanted *wanted, const char *tree, const char *next, bool *made, Fault *fault)
{
    Excerpt excerpt = {wanted->base.text, next, true};

    if (!*wanted->base_id || strcmp(wanted->base_id, file_first_line(JOIN(tree, "base")).text) != 0)
        return true;
    bool ok = folder_remove(next, fault) && folder_link(wanted->overlay.text, next, fault) &&
              folder_walk(JOIN(tree, "overlay"), add_from_base, &excerpt, fault);

    *made = excerpt.whole;
    return ok;
}

/* Leaves the wanted source in `next`: all of it, or an excerpt that has all that changed. */
static bool compare(const Wanted *wanted, const char *tree, Comparison *comparison, bool *excerpt, Fault *fault)
{
    const char *next = comparison->next;
    bool ok = (comparison->update->clean || make_excerpt(wanted, tree, next, excerpt, fault)) &&
              (*excerpt || make_stage(wanted, next, fault)) && folder_walk(next, find_changed, comparison, fault) &&
              (*excerpt || folder_walk(comparison->stage, find_deleted, comparison, fault));

    if (!ok || !*excerpt || !comparison->update->clean)
        return ok;
    *excerpt = false;
    return make_stage(wanted, next, fault);
}

static bool record(const Wanted *wanted, const char *tree, const char *next, bool excerpt, Fault *fault)
{
    Path stage = path_format("%s/stage", tree), overlay = path_format("%s/overlay", tree);

    return (excerpt ? folder_link(next, stage.text, fault)
                    : folder_remove(stage.text, fault) && file_rename(next, stage.text, fault)) &&
           folder_remove(overlay.text, fault) && file_rename(wanted->overlay.text, overlay.text, fault) &&
           file_write(JOIN(tree, "base"), wanted->base_id, strlen(wanted->base_id), fault);
}

bool tree_update(const Job *job, const char *tree, TreeUpdate *update, Fault *fault)
{
    Path next = path_format("%s/tmp/stage", job->work), src = path_format("%s/src", tree);
    Path stage = path_format("%s/stage", tree);
    Comparison comparison = {stage.text, next.text, .update = update};
    Wanted wanted;
    bool excerpt = false;

    *update = (TreeUpdate){.clean = !file_exists(JOIN(tree, "configured")), .only_c = true};
    bool ok = unpack(job, &wanted, fault) && undo_killed_build(tree, update, fault) &&
              compare(&wanted, tree, &comparison, &excerpt, fault) && folder_remove(JOIN(tree, "configured"), fault);

    if (ok && update->clean)
        ok = folder_make_empty(tree, fault) && folder_copy(next.text, src.text, fault);
    else if (ok)
        ok = file_mark_time(JOIN(tree, "making"), fault) &&
             copy_changed(next.text, src.text, &comparison.changed, fault);
    words_clear(&comparison.changed);
    return ok && record(&wanted, tree, next.text, excerpt, fault);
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
    else if (!text_ends_with(entry->name, ".Po") && !text_ends_with(entry->name, "objfiles.txt") &&
             strcmp(entry->name, "src/backend/postgres") != 0)
        census->products->only_server = false;
    return true;
}

bool tree_products(const char *tree, const Words *folders, TreeProducts *products, Fault *fault)
{
    Census census = {.products = products};

    *products = (TreeProducts){.only_server = true};
    if (stat(JOIN(tree, "making"), &census.mark) != 0)
        return fault_errno(fault, "could not look at %s/making", tree);
    for (size_t i = 0; folders && i < folders->count; i++) {
        if (!folder_list(path_format("%s/src/%s", tree, folders->items[i]).text, count_product, &census, fault))
            return false;
    }
    return folders || (folder_walk(JOIN(tree, "src"), count_product, &census, fault) &&
                       folder_walk(JOIN(tree, "build"), count_product, &census, fault));
}
