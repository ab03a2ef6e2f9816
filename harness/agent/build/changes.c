#include "harness/agent/build/changes.h"

#include <string.h>

static bool is_makefile(const char *name)
{
    return strcmp(path_name(name), "Makefile") == 0 || strcmp(path_name(name), "GNUmakefile") == 0;
}

static bool is_meson_file(const char *name)
{
    return strcmp(path_name(name), "meson.build") == 0 || strcmp(name, "meson_options.txt") == 0 ||
           strcmp(name, "meson.options") == 0;
}

/* Documentation, the inputs of tests, and the other build system's files. No installed file depends on them. */
static bool is_unused(const char *name, bool meson)
{
    return text_ends_with(name, ".sgml") || text_ends_with(name, ".out") || text_ends_with(name, "README") ||
           text_ends_with(name, "typedefs.list") || text_ends_with(name, ".gitignore") ||
           (strstr(name, "/t/") && text_ends_with(name, ".pl")) ||
           (strstr(name, "/sql/") && text_ends_with(name, ".sql")) ||
           (text_starts_with(name, "src/test/") &&
            (text_ends_with(name, "_schedule") || text_ends_with(name, ".spec"))) ||
           (meson ? is_makefile(name) : is_meson_file(name));
}

/* Whether configure, or the makefiles of every folder, may read it. */
static bool configures_the_build(const char *name)
{
    Path folder = path_parent(name);
    bool at_top = !folder.text[0] || strcmp(folder.text, "src") == 0;

    return text_ends_with(name, ".mk") || text_starts_with(name, "config/") ||
           text_starts_with(name, "src/makefiles/") || text_starts_with(name, "src/template/") ||
           (at_top && (strstr(name, "akefile") || strstr(name, "configure") || is_meson_file(name)));
}

static bool has_name(const FileList *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(path_name(list->files[i].name), name) == 0)
            return true;
    }
    return false;
}

/* `modified` is false for a file that was added or deleted. */
static Rebuild classify(const char *name, bool modified, Changes *changes)
{
    bool header = text_ends_with(name, ".h");

    /* The catalog's headers feed generators, whose outputs the makefiles track only through stamp files. */
    if (configures_the_build(name) || (header && text_starts_with(name, "src/include/catalog/")))
        return REBUILD_EVERYTHING;
    if (is_makefile(name) || is_meson_file(name)) {
        words_add(&changes->subtrees, path_parent(name).text);
        return REBUILD_FOLDERS;
    }
    file_list_add(&changes->names, path_name(name), "");
    if (!modified && !header)
        words_add(&changes->folders, path_parent(name).text);
    if (!modified)
        return REBUILD_FOLDERS;
    if (!text_ends_with(name, ".c"))
        return header ? REBUILD_HEADERS : REBUILD_EVERYTHING;
    words_add(&changes->c_files, name);
    return REBUILD_C_FILES;
}

static void add_change(const char *name, bool modified, bool meson, Changes *changes)
{
    Rebuild rebuild = is_unused(name, meson) ? REBUILD_C_FILES : classify(name, modified, changes);

    if (rebuild > changes->rebuild)
        changes->rebuild = rebuild;
}

void changes_find(const FileList *old, const FileList *wanted, bool meson, Changes *changes)
{
    for (size_t i = 0; i < wanted->count; i++) {
        const char *name = wanted->files[i].name, *state = file_list_find(old, name);

        if (state && strcmp(state, wanted->files[i].state) == 0)
            continue;
        words_add(&changes->copied, name);
        add_change(name, state != NULL, meson, changes);
        /* A new header can hide another of the same name from the compiler, and Ninja would not notice. */
        if (meson && !state && changes->rebuild != REBUILD_EVERYTHING && text_ends_with(name, ".h") &&
            has_name(old, path_name(name)))
            changes->rebuild = REBUILD_EVERYTHING;
    }
    for (size_t i = 0; i < old->count; i++) {
        if (!file_list_find(wanted, old->files[i].name)) {
            words_add(&changes->deleted, old->files[i].name);
            add_change(old->files[i].name, false, meson, changes);
        }
    }
    file_list_finish(&changes->names);
}

void changes_clear(Changes *changes)
{
    words_clear(&changes->copied);
    words_clear(&changes->deleted);
    words_clear(&changes->c_files);
    words_clear(&changes->folders);
    words_clear(&changes->subtrees);
    file_list_clear(&changes->names);
    *changes = (Changes){0};
}
