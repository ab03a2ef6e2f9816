#include "harness/agent/build/tree.h"

#include <string.h>
#include <time.h>

#include "harness/agent/build/stale.h"

/* What two readings of the clocks may differ by, though neither was set. */
#define CLOCK_TOLERANCE 0.01

static double clock_offset(void)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9 - clock_now();
}

static bool mark_start(Tree *tree, Fault *fault)
{
    tree->clock_offset = clock_offset();
    return file_mark_time(JOIN(tree->folder.text, "started"), &tree->started, fault);
}

/* Compares the tree with the wanted source, and withdraws its list of files. */
static bool find_changes(Tree *tree, const SourceFiles *source, Fault *fault)
{
    Path list = path_format("%s/" FILE_LIST_NAME, tree->folder.text);
    FileList recorded = {0}, found = {0}, sources = {0};
    bool untouched = file_list_load(list.text, &recorded) &&
                     file_list_scan(tree->folder.text, FILE_STATE_STATUS, &found, fault) &&
                     file_list_equal(&recorded, &found) && file_list_load(JOIN(tree->folder.text, "sources"), &sources);
    bool ok = folder_remove(list.text, fault) && (!untouched || mark_start(tree, fault));

    if (untouched && time_is_after(tree->started, found.newest))
        changes_find(&sources, &source->files, tree->meson, &tree->changes);
    else
        tree->changes.rebuild = REBUILD_EVERYTHING;
    file_list_clear(&recorded);
    file_list_clear(&found);
    file_list_clear(&sources);
    return ok;
}

bool tree_update(Tree *tree, const SourceFiles *source, Fault *fault)
{
    const Changes *changes = &tree->changes;

    changes_clear(&tree->changes);
    tree->src = path_format("%s/src", tree->folder.text);
    bool ok = find_changes(tree, source, fault);

    if (changes->rebuild == REBUILD_EVERYTHING) {
        ok = ok && folder_make_empty(tree->folder.text, fault) && folder_make(tree->src.text, fault) &&
             mark_start(tree, fault);
        for (size_t i = 0; ok && i < source->files.count; i++)
            ok = source_copy(source, source->files.files[i].name, tree->src.text, tree->started, fault);
        return ok;
    }
    for (size_t i = 0; ok && i < changes->deleted.count; i++)
        ok = folder_remove(JOIN(tree->src.text, changes->deleted.items[i]), fault);
    for (size_t i = 0; ok && i < changes->copied.count; i++)
        ok = source_copy(source, changes->copied.items[i], tree->src.text, tree->started, fault);
    return ok;
}

bool tree_note_configured(const Tree *tree, const SourceFiles *source, Fault *fault)
{
    FileList all = {0}, added = {0};
    bool ok = file_list_scan(tree->src.text, FILE_STATE_STATUS, &all, fault);

    for (size_t i = 0; i < all.count; i++) {
        if (!file_list_find(&source->files, all.files[i].name))
            file_list_add(&added, all.files[i].name, "");
    }
    ok = ok && file_list_save(&added, JOIN(tree->folder.text, "after-configure"), fault);
    file_list_clear(&all);
    file_list_clear(&added);
    return ok;
}

static bool load_configured(const Tree *tree, FileList *configured, Fault *fault)
{
    return file_list_load(JOIN(tree->folder.text, "after-configure"), configured) ||
           fault_set(fault, "could not read %s/after-configure", tree->folder.text);
}

bool tree_remove_stale_products(const Tree *tree, const SourceFiles *source, Fault *fault)
{
    FileList configured = {0};
    bool ok = load_configured(tree, &configured, fault) &&
              stale_remove_products(&(MakeTree){tree->src.text, &source->files, &configured}, &tree->changes, fault);

    file_list_clear(&configured);
    return ok;
}

bool tree_remove_stale_programs(const Tree *tree, const SourceFiles *source, bool *removed, Fault *fault)
{
    FileList configured = {0};
    bool ok = load_configured(tree, &configured, fault) &&
              stale_remove_programs(&(MakeTree){tree->src.text, &source->files, &configured}, removed, fault);

    file_list_clear(&configured);
    return ok;
}

/* A network file system has a clock of its own, so the file's time is checked as well as this machine's. */
bool tree_clock_went_back(const Tree *tree)
{
    Path probe = path_format("%s/made", tree->folder.text);
    struct stat status;
    Fault fault;

    return clock_offset() < tree->clock_offset - CLOCK_TOLERANCE ||
           (folder_remove(probe.text, &fault) && file_write(probe.text, "", 0, &fault) &&
            stat(probe.text, &status) == 0 && !time_is_after(status.st_mtim, tree->started));
}

bool tree_has_sources(const Tree *tree, const SourceFiles *source)
{
    for (size_t i = 0; i < source->files.count; i++) {
        if (!file_exists(JOIN(tree->src.text, source->files.files[i].name)))
            return false;
    }
    return true;
}

bool tree_keep(const Tree *tree, const SourceFiles *source, Fault *fault)
{
    return file_list_save(&source->files, JOIN(tree->folder.text, "sources"), fault) &&
           file_list_record(tree->folder.text, FILE_STATE_STATUS, fault);
}

typedef struct {
    const Tree *tree;
    TreeProducts *products;
} Count;

static bool count_product(const Entry *entry, void *context, Fault *fault)
{
    const Count *count = context;
    const char *name = entry->path + strlen(count->tree->folder.text) + strlen("/");

    (void)fault;
    if (S_ISDIR(entry->stat.st_mode) || !time_is_after(entry->stat.st_mtim, count->tree->started))
        return true;
    if (text_ends_with(name, ".o"))
        count->products->compiled++;
    else if (count->products->only_server && !text_ends_with(name, ".Po") && !text_ends_with(name, "objfiles.txt") &&
             strcmp(name, "src/src/backend/postgres") != 0)
        count->products->only_server = words_contain(&count->tree->changes.copied, name + strlen("src/"));
    return true;
}

bool tree_products(const Tree *tree, const Words *folders, TreeProducts *products, Fault *fault)
{
    Count count = {tree, products};

    *products = (TreeProducts){.only_server = !tree->meson};
    for (size_t i = 0; folders && i < folders->count; i++) {
        if (!folder_list(JOIN(tree->src.text, folders->items[i]), count_product, &count, fault))
            return false;
    }
    return folders || folder_walk(JOIN(tree->folder.text, tree->meson ? "build" : "src"), count_product, &count, fault);
}
