/*
 * Creates, deletes, renames and changes files, section by section. All sections of one git commit refer to the tree
 * before that commit, whatever their order: two files may swap names, and a copy may follow a change of its source.
 */
#include "harness/source/patch/attempt.h"

#include "harness/source/patch/locate.h"

typedef struct {
    Attempt *attempt;
    Draft *draft;
    Locator locator;
    Ancestry ancestry;
    GHashTable *sources;   /* DraftFile by path: what this commit copies, as it was before */
    GHashTable *leaving;   /* paths that a later section of this commit renames */
    GHashTable *displaced; /* DraftFile by path: those of them whose place is taken already */
} Applier;

static void free_file(void *file)
{
    draft_file_clear(file);
    g_free(file);
}

static void keep_file(const Applier *applier, GHashTable *table, const char *path)
{
    DraftFile file = draft_read(applier->draft, path);

    g_hash_table_insert(table, (void *)path, g_memdup2(&file, sizeof file));
}

static void start_commit(Applier *applier, const GPtrArray *sections, int first)
{
    g_hash_table_remove_all(applier->sources);
    g_hash_table_remove_all(applier->leaving);
    g_hash_table_remove_all(applier->displaced);
    applier->locator.prefix = (Prefix){0};
    for (int i = first; i < list_length(sections); i++) {
        const Section *section = list_at(sections, i);

        if (i > first && section->starts_commit)
            break;
        locate_learn(&applier->locator, section);
        if (section->renames)
            g_hash_table_add(applier->leaving, (void *)section->old_path);
        if (section->copies && !g_hash_table_contains(applier->sources, section->old_path))
            keep_file(applier, applier->sources, section->old_path);
    }
}

static DraftFile read_old(const Applier *applier, const Section *section, const char *path)
{
    const DraftFile *kept = section->copies    ? g_hash_table_lookup(applier->sources, path)
                            : section->renames ? g_hash_table_lookup(applier->displaced, path)
                                               : NULL;

    if (section->creates || (section->may_create && !draft_has_file(applier->draft, path)))
        return (DraftFile){g_bytes_new(NULL, 0), GIT_FILEMODE_BLOB};
    if (kept && kept->content)
        return (DraftFile){g_bytes_ref(kept->content), kept->mode};
    return draft_read(applier->draft, path);
}

static bool make_room(Applier *applier, const Section *section, const char *path, const DraftFile *new, GError **error)
{
    g_auto(DraftFile) there = draft_read(applier->draft, path);

    if (!draft_has_file(applier->draft, path))
        return true;
    if (g_hash_table_remove(applier->leaving, path)) {
        keep_file(applier, applier->displaced, path);
        return true;
    }
    applier->attempt->failed_path = path;
    patch_error(error, section->text, section->line, "the patch creates %s, which exists", path);
    if (!there.content || !g_bytes_equal(there.content, new->content))
        return false;
    applier->attempt->misfit = MISFIT_APPLIED;
    return error_append(error, "\ndetail: It has the same contents, so the patch is already applied.");
}

static unsigned git_mode(unsigned mode)
{
    return mode >= GIT_FILEMODE_LINK ? GIT_FILEMODE_LINK
           : mode & 0100             ? GIT_FILEMODE_BLOB_EXECUTABLE
                                     : GIT_FILEMODE_BLOB;
}

static bool refuse_deletion(const Section *section, const char *path, GError **error)
{
    g_clear_error(error);
    return patch_error(error, section->text, section->line,
                       "the patch deletes %s, which has other contents than it expects", path);
}

/* Sets `changed` unless the section leaves all as it was. */
static bool apply_section(Applier *applier, const Section *section, bool *changed, GError **error)
{
    const char *old_path, *path;

    applier->attempt->failed_path = NULL;
    if (!interrupt_check(error) || !locate(&applier->locator, section, &old_path, &path, error))
        return false;
    applier->attempt->failed_path = old_path;
    applier->attempt->misfit = MISFIT_OTHER;

    g_auto(DraftFile) old = read_old(applier, section, old_path);
    bool moves = section->renames || section->copies;

    if (!old.content)
        return patch_error(error, section->text, section->line, "the patch %s %s, which %s",
                           section->deletes ? "deletes" : "changes", old_path,
                           draft_has_file(applier->draft, old_path) ? "the repository cannot read" : "does not exist");

    g_auto(DraftFile) new = {change_content(&applier->ancestry, section, old_path, old.content, error),
                             section->new_mode ? git_mode(section->new_mode) : old.mode};

    if (section->deletes && (!new.content || g_bytes_get_size(new.content)))
        return refuse_deletion(section, path, error);
    if (section->renames)
        g_hash_table_remove(applier->leaving, old_path);
    if (!new.content || ((section->creates || moves) && !make_room(applier, section, path, &new, error)))
        return false;
    applier->attempt->failed_path = NULL;
    *changed |= section->creates || section->deletes || moves || new.mode != old.mode ||
                !g_bytes_equal(old.content, new.content);
    if (section->renames && !g_hash_table_remove(applier->displaced, old_path) &&
        !draft_write(applier->draft, section, old_path, &(DraftFile){0}, error))
        return false;
    return draft_write(applier->draft, section, path, section->deletes ? &(DraftFile){0} : &new, error);
}

static bool apply_patch(Applier *applier, const Patch *patch, GError **error)
{
    const Section *first = list_at(patch->sections, 0);
    bool changed = false;

    for (int i = 0; i < list_length(patch->sections); i++) {
        const Section *section = list_at(patch->sections, i);

        if (section->starts_commit)
            start_commit(applier, patch->sections, i);
        if (!apply_section(applier, section, &changed, error))
            return false;
    }
    return changed || patch_error(error, first->text, first->line,
                                  "the patch changes nothing\ndetail: The files are the same after it.");
}

const char *attempt_series(Attempt *attempt, const char *tree, const GPtrArray *patches, GError **error)
{
    g_autoptr(Draft) draft = draft_new(attempt->source, tree, error);
    g_autoptr(GHashTable) ancestors =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    g_autoptr(GHashTable) sources = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_file);
    g_autoptr(GHashTable) displaced = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_file);
    g_autoptr(GHashTable) leaving = g_hash_table_new(g_str_hash, g_str_equal);

    attempt->notes = arena_list(attempt->arena);
    attempt->warnings = arena_list(attempt->arena);
    attempt->failed_path = NULL;

    Applier applier = {.attempt = attempt,
                       .draft = draft,
                       .locator = {.arena = attempt->arena, .draft = draft, .notes = attempt->notes},
                       .ancestry = {attempt, ancestors},
                       .sources = sources,
                       .leaving = leaving,
                       .displaced = displaced};

    if (!draft)
        return NULL;
    EACH (Patch, patch, patches) {
        if (!apply_patch(&applier, patch, error))
            return NULL;
    }
    return draft_finish(draft, error);
}
