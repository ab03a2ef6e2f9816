#include "harness/agent/build/stale.h"

#include <string.h>

#include "harness/agent/os/beneath.h"

#define MAX_DEPENDENCY_FILE ((size_t)16 << 20)

typedef struct {
    const MakeTree *tree;
    const Changes *changes;
    struct timespec newest_library;
    bool removed;
    Words bereft; /* the folders that have lost an object */
} Search;

static bool is_product(const MakeTree *tree, const Entry *entry)
{
    return !S_ISDIR(entry->stat.st_mode) && !file_list_find(tree->sources, entry->name) &&
           !file_list_find(tree->configured, entry->name);
}

static bool folder_has_changed(const Changes *changes, const char *name)
{
    Path folder = path_parent(name);

    for (size_t i = 0; i < changes->subtrees.count; i++) {
        if (text_starts_with(name, JOIN(changes->subtrees.items[i], "")))
            return true;
    }
    return words_contain(&changes->folders, folder.text);
}

/* Only the last part of each name is compared, so it does not matter by which path or link a file was reached. */
static bool names_a_changed_file(const char *dependency_file, const Changes *changes)
{
    Buffer text = {0};
    bool found = !file_read(dependency_file, MAX_DEPENDENCY_FILE, &text);
    char *rest = NULL;

    for (char *word = text.data ? strtok_r(text.data, " \\\n:", &rest) : NULL; word && !found;
         word = strtok_r(NULL, " \\\n:", &rest))
        found = file_list_find(&changes->names, path_name(word));
    buffer_clear(&text);
    return found;
}

/* The compiler's list of what an object was made from. Empty if there is none. */
static Path dependency_file(const char *object)
{
    const char *name = path_name(object);
    int folder = (int)(name - object), stem = (int)(strrchr(name, '.') - name);
    Path path = path_format("%.*s.deps/%.*s.Po", folder, object, stem, name);

    if (!file_exists(path.text))
        path = path_format("%.*s%.*s.Po", folder, object, stem, name);
    return file_exists(path.text) ? path : (Path){""};
}

/*
 * For the objects that have no dependency file: the server's copies of src/common and src/port (*_srv.o), the shared
 * libraries' copies, and some bitcode. They read headers that their ordinary twins do not.
 */
static bool may_read_a_changed_file(const char *object, const Changes *changes)
{
    for (size_t i = 0; i < changes->c_files.count; i++) {
        if (strcmp(path_parent(changes->c_files.items[i]).text, path_parent(object).text) == 0)
            return true;
    }
    return changes->rebuild != REBUILD_C_FILES;
}

static bool remove_object_if_stale(const Entry *entry, Search *search, Fault *fault)
{
    Path dependencies = dependency_file(entry->path), folder = path_parent(entry->name);

    if (dependencies.text[0] ? !names_a_changed_file(dependencies.text, search->changes)
                             : !may_read_a_changed_file(entry->name, search->changes))
        return true;
    if (!words_contain(&search->bereft, folder.text))
        words_add(&search->bereft, folder.text);
    return folder_remove(entry->path, fault) && folder_remove(dependencies.text, fault);
}

static bool remove_if_stale(const Entry *entry, void *context, Fault *fault)
{
    Search *search = context;
    bool object = text_ends_with(entry->name, ".o") || text_ends_with(entry->name, ".bc");

    if (!is_product(search->tree, entry))
        return true;
    if (folder_has_changed(search->changes, entry->name))
        return folder_remove(entry->path, fault) &&
               (!object || folder_remove(dependency_file(entry->path).text, fault));
    return !object || remove_object_if_stale(entry, search, fault);
}

/* PostgreSQL's makefiles say ".SECONDARY:", so make leaves an object missing while what was linked from it exists. */
static bool remove_if_linked(const Entry *entry, void *context, Fault *fault)
{
    const Search *search = context;
    bool linked = text_ends_with(entry->name, "objfiles.txt") || text_ends_with(entry->name, ".a") ||
                  (S_ISREG(entry->stat.st_mode) && entry->stat.st_mode & S_IXUSR);

    return !linked || !is_product(search->tree, entry) ||
           !words_contain(&search->bereft, path_parent(entry->name).text) || folder_remove(entry->path, fault);
}

bool stale_remove_products(const MakeTree *tree, const Changes *changes, Fault *fault)
{
    Search search = {tree, .changes = changes};
    bool ok = folder_walk(tree->src, remove_if_stale, &search, fault) &&
              folder_walk(tree->src, remove_if_linked, &search, fault);

    words_clear(&search.bereft);
    return ok;
}

static bool find_newest_library(const Entry *entry, void *context, Fault *fault)
{
    Search *search = context;

    (void)fault;
    if (text_ends_with(entry->name, ".a") && time_is_after(entry->stat.st_mtim, search->newest_library))
        search->newest_library = entry->stat.st_mtim;
    return true;
}

static bool remove_if_older_program(const Entry *entry, void *context, Fault *fault)
{
    Search *search = context;

    if (!S_ISREG(entry->stat.st_mode) || !(entry->stat.st_mode & S_IXUSR) || !is_product(search->tree, entry) ||
        !time_is_after(search->newest_library, entry->stat.st_mtim))
        return true;
    search->removed = true;
    return folder_remove(entry->path, fault);
}

bool stale_remove_programs(const MakeTree *tree, bool *removed, Fault *fault)
{
    Search search = {.tree = tree};
    bool ok = folder_walk(tree->src, find_newest_library, &search, fault) &&
              folder_walk(tree->src, remove_if_older_program, &search, fault);

    *removed = search.removed;
    return ok;
}
