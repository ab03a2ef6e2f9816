/* Changes one file's contents: by a binary patch, by placing hunks, or by a merge from the file that they were for. */

#include "harness/base/text.h"
#include "harness/source/patch/attempt.h"
#include "harness/source/patch/binary.h"
#include "harness/source/patch/merge.h"

static bool has_id(GBytes *content, const char *id)
{
    gsize size;
    const void *data = g_bytes_get_data(content, &size);
    git_oid actual;

    return id && git_odb_hash(&actual, size ? data : "", size, GIT_OBJECT_BLOB) == 0 &&
           g_str_has_prefix(git_oid_tostr_s(&actual), id);
}

G_GNUC_PRINTF(4, 5)
static void add_note(Attempt *attempt, GPtrArray *list, const Section *section, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);

    va_end(args);
    g_ptr_array_add(list, arena_printf(attempt->arena, "%s:%d: %s", section->text->name,
                                       section->text->lines_before + section->line, text));
}

static void note_repairs(Attempt *attempt, const Section *section, const char *path, const Placing *placing)
{
    if (placing->repaired)
        add_note(attempt, attempt->warnings, section,
                 "repaired the white space of %d hunk%s of %s\nhint: Added lines may differ from the author's in "
                 "theirs. pgjoust diff shows them.",
                 placing->repaired, plural(placing->repaired), path);
}

static void note_placing(Attempt *attempt, const Section *section, const char *path, const Placing *placing)
{
    note_repairs(attempt, section, path, placing);
    if (placing->moved)
        add_note(attempt, attempt->notes, section, "%d hunk%s of %s moved by %s%d line%s", placing->moved,
                 plural(placing->moved), path, placing->moved > 1 ? "up to " : "", placing->farthest,
                 plural(placing->farthest));
    if (placing->doubtful)
        add_note(attempt, attempt->warnings, section,
                 "the hunk of line %d might be meant for another place in %s\n"
                 "detail: The text at line %d is much the same.\nhint: Check it with pgjoust diff.",
                 section->text->lines_before + placing->doubtful->line, path, placing->rival + 1);
}

static GBytes *refuse_applied(Attempt *attempt, const Section *section, const char *path, GError **error)
{
    attempt->misfit = MISFIT_APPLIED;
    patch_error(error, section->text, section->line, "the change to %s is already applied", path);
    return NULL;
}

static GBytes *change_binary(Attempt *attempt, const Section *section, const char *path, GBytes *old, GError **error)
{
    if (!section->creates && !has_id(old, section->old_id)) {
        if (has_id(old, section->new_id))
            return refuse_applied(attempt, section, path, error);
        patch_error(error, section->text, section->line, "the patch is for other contents of the binary file %s", path);
        return NULL;
    }
    if (section->deletes)
        return g_bytes_new(NULL, 0);

    g_autoptr(GBytes) new = section->binary->len ? binary_apply(section, old, error)
                            : section->new_id    ? source_blob(attempt->source, section->new_id)
                                                 : NULL;

    if (new != NULL && has_id(new, section->new_id))
        return g_steal_pointer(&new);
    attempt->failed_path = NULL;
    if (!section->binary->len)
        patch_error(error, section->text, section->line,
                    "the patch lacks the contents of the binary file %s\nhint: Make it with git diff --binary.", path);
    else if (new)
        patch_error(error, section->text, section->line, "the binary change is damaged");
    return NULL;
}

/* The version of the file that the section was made against, or NULL if that is not available. */
static GBytes *find_ancestor(const Ancestry *ancestry, const Section *section, const char *path)
{
    const Attempt *attempt = ancestry->attempt;
    GBytes *earlier = g_hash_table_lookup(ancestry->by_path, path);

    if (!attempt->may_merge || section->creates || section->deletes)
        return NULL;
    if (earlier && (section->old_id ? has_id(earlier, section->old_id) : attempt->named_base != NULL))
        return g_bytes_ref(earlier);
    if (section->old_id)
        return source_blob(attempt->source, section->old_id);

    g_autoptr(git_tree_entry) entry =
        attempt->named_base ? source_entry(attempt->source, attempt->named_base, path) : NULL;

    return entry ? source_blob(attempt->source, git_oid_tostr_s(git_tree_entry_id(entry))) : NULL;
}

static GBytes *place(Attempt *attempt, const Section *section, const char *path, GBytes *old, Trust trust,
                     GError **error)
{
    Placing placing;
    GBytes *new = place_hunks(section, path, old, trust, &placing, error);

    attempt->misfit = placing.misfit;
    if (new)
        note_placing(attempt, section, path, &placing);
    return new;
}

/*
 * A hunk is placed by its context if that is unique both in the original file and in this one. If the original had it
 * twice, the copy that is left may be the wrong one.
 */
static GBytes *place_or_merge(Attempt *attempt, const Section *section, const char *path, GBytes *old, GBytes *ancestor,
                              GBytes *theirs, GError **error)
{
    Placing then, now;
    g_autoptr(GError) cause = NULL;
    g_autoptr(GBytes) unique = place_hunks(section, path, ancestor, TRUST_CONTEXT_ONLY, &then, NULL);
    g_autoptr(GBytes) placed = place_hunks(section, path, old, TRUST_CONTEXT_ONLY, &now, &cause);

    if (unique && placed) {
        note_placing(attempt, section, path, &now);
        return g_steal_pointer(&placed);
    }
    g_autoptr(GBytes) merged = merge_texts(ancestor, old, theirs, !unique || now.misfit == MISFIT_AMBIGUOUS);

    if (merged && g_bytes_equal(merged, old))
        return refuse_applied(attempt, section, path, error);
    if (merged) {
        note_repairs(attempt, section, path, &then);
        add_note(attempt, attempt->notes, section, "merged %s three ways, since it has changed", path);
        return g_steal_pointer(&merged);
    }
    attempt->misfit = placed ? MISFIT_AMBIGUOUS : now.misfit;
    if (placed)
        patch_error(error, section->text, section->line, "the patch fits %s, but perhaps not where it was meant to",
                    path);
    else
        g_propagate_error(error, g_steal_pointer(&cause));
    error_append(error, "\ndetail: A three-way merge does not settle it.");
    return NULL;
}

GBytes *change_content(Ancestry *ancestry, const Section *section, const char *path, GBytes *old, GError **error)
{
    Attempt *attempt = ancestry->attempt;
    Placing placing;

    if (section->binary)
        return change_binary(attempt, section, path, old, error);
    if (!section->hunks->len)
        return g_bytes_ref(old);
    if (section->creates || has_id(old, section->old_id))
        return place(attempt, section, path, old, TRUST_LINE_NUMBERS, error);
    if (has_id(old, section->new_id))
        return refuse_applied(attempt, section, path, error);

    g_autoptr(GBytes) ancestor = find_ancestor(ancestry, section, path);
    GBytes *theirs = ancestor ? place_hunks(section, path, ancestor, TRUST_LINE_NUMBERS, &placing, NULL) : NULL;

    if (theirs)
        g_hash_table_insert(ancestry->by_path, g_strdup(path), theirs);
    if (!theirs || placing.moved)
        return place(attempt, section, path, old, TRUST_UNKNOWN, error);
    if (g_bytes_equal(ancestor, old))
        return place(attempt, section, path, old, TRUST_LINE_NUMBERS, error);
    return place_or_merge(attempt, section, path, old, ancestor, theirs, error);
}
