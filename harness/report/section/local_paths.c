#include "harness/report/section/local_paths.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/matrix/edit.h"
#include "harness/matrix/matrix.h"
#include "harness/model/provenance.h"

#define NAMES_SHOWN 6

/* A patch that came from standard input needs a name. */
#define PIPED_NAME "piped.patch"

/* The path's last name, with as many folders as tell it from the others (char). A file stays in its folder, if that is
 * among them. */
static const char *short_name(Arena *arena, const char *path, const GPtrArray *others)
{
    const char *slash = strrchr(path, '/');

    EACH (char, other, others) {
        if (g_str_has_prefix(path, other) && path[strlen(other)] == '/')
            return arena_printf(arena, "%s%s", short_name(arena, other, others), path + strlen(other));
        while (slash > path && strcmp(other, path) != 0 && g_str_has_suffix(other, slash))
            slash = g_strrstr_len(path, slash - path, "/");
    }
    return slash[1] == '-' ? arena_printf(arena, ".%s", slash) : slash + 1;
}

/* Returns the names that the paths (char) have got, as one text. */
static const char *shorten_all(Arena *arena, Node *document, const GPtrArray *paths)
{
    GPtrArray *names = arena_list(arena);

    EACH (char, path, paths) {
        const char *name = short_name(arena, path, paths);

        node_replace_text(document, path, name);
        g_ptr_array_add(names, (void *)name);
    }
    if (names->len > NAMES_SHOWN) {
        g_ptr_array_set_size(names, NAMES_SHOWN - 1);
        g_ptr_array_add(names, arena_printf(arena, "and %u more", paths->len - names->len));
    }
    return arena_take(arena, text_join(names, ", "));
}

static void shorten_files(Arena *arena, const Matrix *matrix, Node *document, GPtrArray *needs)
{
    GPtrArray *paths = arena_list(arena), *named = arena_list(arena);

    EACH (InputFile, file, matrix->files) {
        const char *folder = arena_take(arena, g_path_get_dirname(file->path));

        if (strcmp(file->path, "-") == 0) {
            EACH (Node, variant, node_get(document, "variants")->children) {
                if (node_get(variant, "patches"))
                    node_replace_text(node_get(variant, "patches"), "-", "/" PIPED_NAME);
            }
            list_add_once(paths, "/" PIPED_NAME);
        } else if (g_path_is_absolute(file->path) && node_has_text(document, file->path)) {
            list_add_once(paths, file->path);
        } else if (matrix_is_sql_file(file->path) && node_has_text(node_get(document, "workloads"), folder)) {
            list_add_once(paths, folder);
        } else if (g_path_is_absolute(file->path) && !node_has_text(matrix->document, file->path)) {
            g_ptr_array_add(named, (void *)file->path);
        }
    }
    if (paths->len)
        g_ptr_array_add(needs, arena_printf(arena, "%s in the current folder", shorten_all(arena, document, paths)));
    if (named->len)
        g_ptr_array_add(needs, arena_printf(arena, "%s, where the SQL looks", shorten_all(arena, document, named)));
}

/* A package's prefix is the same on the reader's machine. */
static void shorten_prefixes(Arena *arena, const Matrix *matrix, Node *document, GPtrArray *needs)
{
    GPtrArray *paths = arena_list(arena);

    EACH (VariantSpec, spec, matrix->variants) {
        if (spec->installed && spec->installed[0] == '/' &&
            !g_regex_match_simple("^/(usr|opt)(/|$)", spec->installed, G_REGEX_RAW, 0))
            list_add_once(paths, spec->installed);
    }
    if (paths->len)
        g_ptr_array_add(needs, arena_printf(arena, "PostgreSQL installed in %s", shorten_all(arena, document, paths)));
}

/* Returns whether any variant is a commitfest entry. */
static bool shorten_changes(Arena *arena, const Experiment *experiment, Node *document, GPtrArray *needs)
{
    bool has_entry = false;

    EACH (Provenance, provenance, experiment->provenances) {
        Node *worktree = node_get(node_get(node_get(document, "variants"), provenance->spec), "worktree");

        has_entry |= strcmp(provenance->key, "commitfest") == 0;
        if (strcmp(provenance->key, "branch") == 0)
            g_ptr_array_add(needs, arena_printf(arena, "commit %.12s", provenance->value));
        if (!worktree)
            continue;
        if (g_path_is_absolute(worktree->text))
            worktree->text = short_name(arena, worktree->text, NULL);
        list_add_once(needs, "the same uncommitted changes");
    }
    return has_entry;
}

/* A source in the current folder keeps its name, as a file does. For any other the command's default will do. */
static void shorten_source(Arena *arena, const Experiment *experiment, bool has_entry, Node *document, GPtrArray *needs)
{
    const char *repo = experiment->matrix->source.repo, *name = ".";
    bool is_tarball = false;

    if (!repo || matrix_is_url(repo))
        return;
    g_autofree char *here = g_get_current_dir(), *folder = g_path_get_dirname(repo);

    EACH (Variant, variant, experiment->variants)
        is_tarball |= !variant->commit && variant_has_tree(variant->spec);
    if (g_path_is_absolute(repo) && (is_tarball || strcmp(folder, here) == 0))
        name = short_name(arena, repo, NULL);
    else if (has_entry && strcmp(repo, here) != 0 && experiment->provenances->len == 1)
        name = COMMITFEST_REMOTE;
    matrix_put_text(arena, document, "source.repo", "", name);
    if (is_tarball)
        g_ptr_array_add(needs, (void *)name);
    else if (!matrix_is_url(name))
        g_ptr_array_add(
            needs, arena_printf(arena, "a clone of %s %s",
                                has_entry                              ? "cfbot's repository"
                                : experiment->matrix->source.installed ? "the extension"
                                                                       : "PostgreSQL",
                                strcmp(name, ".") == 0 ? "as the current folder" : arena_printf(arena, "in %s", name)));
}

GPtrArray *local_paths_remove(Arena *arena, const Experiment *experiment, Node *document)
{
    GPtrArray *needs = arena_list(arena);

    shorten_files(arena, experiment->matrix, document, needs);
    shorten_prefixes(arena, experiment->matrix, document, needs);
    bool has_entry = shorten_changes(arena, experiment, document, needs);

    shorten_source(arena, experiment, has_entry, document, needs);
    return needs;
}
