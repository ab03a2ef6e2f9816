/*
 * Applies a series. If it does not fit, this tries a merge from the base commit that it names, and then looks for the
 * last commit that it fits.
 */
#include <string.h>

#include "harness/base/text.h"
#include "harness/matrix/series.h"
#include "harness/source/mail/unpack.h"
#include "harness/source/patch/attempt.h"
#include "harness/source/patch/merge.h"

/* How far to look back: some eight years of PostgreSQL, or so many changes of the files that do not fit. */
#define MAX_COMMITS_BACK 20000
#define MAX_TRIES_BACK 100

/* `*.patch` takes in a series' cover letter too. Any diff in that is against the last version. */
static bool is_cover_letter(const PatchText *text)
{
    g_autoptr(GRegex) interdiff = g_regex_new("\\nInterdiff( against v\\d+)?:\\r?\\ndiff --git ", G_REGEX_RAW, 0, NULL);
    int total;

    /* With -N, git numbers no subject, and only the file's name or the heading of its interdiff tells. */
    return series_read_subject(text->data, text->size, &total) == 0 &&
           (total || g_regex_match_simple("\\b0000-cover-letter[^/]*$", text->name, G_REGEX_RAW, 0) ||
            (text->size && g_regex_match_full(interdiff, text->data, (gssize)text->size, 0, 0, NULL, NULL)));
}

static bool refuse_empty(const PatchText *text, GError **error)
{
    return patch_error(error, text, 1, "the patch changes nothing\ndetail: It holds no diff.");
}

static gsize count_lines(const PatchText *text)
{
    gsize count = 0;

    for (gsize i = 0; i < text->size; i++)
        count += text->data[i] == '\n';
    return count;
}

static bool unpack_files(Unpacker *unpacker, const GPtrArray *files, GError **error)
{
    gsize lines = 0;

    EACH (InputFile, file, files) {
        if (file->note)
            g_ptr_array_add(unpacker->warnings, (void *)file->note);
        if (!unpack(unpacker, strcmp(file->path, "-") == 0 ? "standard input" : file->path, file->content, 0, error))
            return false;
    }
    EACH (PatchText, text, unpacker->texts) {
        if ((lines += count_lines(text)) > MAX_PATCH_LINES)
            return error_at(error, text->name, "a series may have at most %d lines", MAX_PATCH_LINES);
    }
    return true;
}

/* Those patches (Patch) that hold a diff. */
static GPtrArray *parse_series(Unpacker *unpacker, const char **base_commit, GError **error)
{
    GPtrArray *patches = arena_list(unpacker->arena);

    EACH (PatchText, text, unpacker->texts) {
        bool cover = is_cover_letter(text) && unpacker->texts->len > 1;
        Patch *patch = patch_parse(unpacker->arena, text, cover ? NULL : error);

        /* git writes the base in the cover letter, if there is one. */
        *base_commit = *base_commit || !patch ? *base_commit : patch->base_commit;
        if (cover && (!patch || patch->sections->len))
            g_ptr_array_add(unpacker->warnings,
                            arena_printf(unpacker->arena, "%s: left out the diff in this cover letter", text->name));
        if (cover)
            continue;
        if (!patch || (!patch->sections->len && !refuse_empty(text, error)))
            return NULL;
        /* Several commits may be joined in a file that is no mbox. */
        if (patch->parts->len > 1 && !series_check_whole(unpacker->arena, text->name, patch->parts, NULL, error))
            return NULL;
        g_ptr_array_add(patches, patch);
        g_ptr_array_extend(unpacker->warnings, patch->warnings, NULL, NULL);
    }
    return patches->len || refuse_empty(list_at(unpacker->texts, 0), error) ? patches : NULL;
}

static git_commit *find_commit(Source *source, const char *id)
{
    git_commit *commit = NULL;
    git_oid start;

    if (id && strlen(id) >= 7 && git_oid_fromstrp(&start, id) == 0)
        git_commit_lookup_prefix(&commit, source->store, &start, strlen(id));
    return commit;
}

/* This follows a file that was renamed since, which a merge of single files cannot. */
static const char *merge_from_named_base(Attempt *attempt, const char *tree, const GPtrArray *patches)
{
    Attempt there = {.source = attempt->source, .arena = attempt->arena};
    const char *theirs = attempt_series(&there, attempt->named_base, patches, NULL);
    const char *merged = theirs ? merge_trees(attempt->source, attempt->named_base, tree, theirs) : NULL;

    if (!merged || strcmp(merged, tree) == 0)
        return NULL;
    *attempt = there;
    return merged;
}

static const char *describe_commit(Arena *arena, git_commit *commit)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(git_commit_time(commit));
    g_autofree char *date = time ? g_date_time_format(time, "%F") : g_strdup("no date");
    g_autofree char *title = text_printable(git_commit_summary(commit) ? git_commit_summary(commit) : "");

    return arena_printf(arena, "%.12s (%s, \"%s\")", git_oid_tostr_s(git_commit_id(commit)), date, title);
}

static bool same_file(git_commit *a, git_commit *b, const char *path)
{
    g_autoptr(git_tree) first = NULL, second = NULL;
    g_autoptr(git_tree_entry) one = NULL, other = NULL;

    if (git_commit_tree(&first, a) == 0 && git_commit_tree(&second, b) == 0) {
        git_tree_entry_bypath(&one, first, path);
        git_tree_entry_bypath(&other, second, path);
    }
    return one && other ? git_oid_equal(git_tree_entry_id(one), git_tree_entry_id(other)) : one == other;
}

/* Only a commit that changed the file that does not fit can make a difference, so few need a try. */
static bool hint_last_fit(const Attempt *failed, const Revision *base, const GPtrArray *patches, GError **error)
{
    g_autoptr(git_commit) commit = find_commit(failed->source, base->commit);
    const char *path = failed->failed_path;

    for (int back = 0, tries = 0; commit && path && back < MAX_COMMITS_BACK && tries < MAX_TRIES_BACK; back++) {
        g_autoptr(git_commit) newer = g_steal_pointer(&commit);

        if (!interrupt_check(NULL) || git_commit_parent(&commit, newer, 0) != 0 || same_file(newer, commit, path))
            continue;

        Attempt older = {.source = failed->source, .arena = failed->arena};

        if (attempt_series(&older, source_id(older.source, git_commit_tree_id(commit)), patches, NULL)) {
            error_append(error, "\ndetail: The series last fitted commit %s.", describe_commit(older.arena, commit));
            error_append(error, "\ndetail: The next is %s.", describe_commit(older.arena, newer));
            error_append(error, "\nhint: Use %.12s as the base, or rebase the series.",
                         git_oid_tostr_s(git_commit_id(commit)));
            return true;
        }
        path = older.failed_path;
        tries++;
    }
    return false;
}

/* Several variants may have the same patch, so each note is printed only once. */
static void say_once(Source *source, NoticeKind kind, const GPtrArray *notes)
{
    EACH (char, note, notes) {
        if (g_hash_table_add(source->said, g_strdup(note)))
            notify(source->notifier, kind, "%s", note);
    }
}

static const char *apply_series(Attempt *attempt, const Revision *base, const GPtrArray *patches,
                                const char *base_commit, GError **error)
{
    g_autoptr(git_commit) named = find_commit(attempt->source, base_commit);
    g_autoptr(GError) cause = NULL;
    const Section *first = list_at(((Patch *)list_at(patches, 0))->sections, 0);

    attempt->named_base = named ? source_id(attempt->source, git_commit_tree_id(named)) : NULL;

    const char *tree = attempt_series(attempt, base->tree, patches, &cause);

    if (!tree && named && attempt->failed_path && attempt->misfit == MISFIT_OTHER) {
        tree = merge_from_named_base(attempt, base->tree, patches);
        if (tree)
            g_ptr_array_add(attempt->notes, arena_printf(attempt->arena, "%s: merged three ways from its base, %.12s",
                                                         first->text->name, base_commit));
    }
    if (tree && strcmp(tree, base->tree) != 0)
        return tree;
    if (tree)
        patch_error(&cause, first->text, first->line,
                    "the series changes nothing\ndetail: The files are the same after it.");
    if (attempt->failed_path && base_commit && !named)
        error_append(&cause, "\ndetail: The series names its base, %.12s, which the source does not have.",
                     base_commit);
    if (!tree && attempt->failed_path && !hint_last_fit(attempt, base, patches, &cause) &&
        attempt->misfit == MISFIT_OTHER)
        error_append(&cause, "\nhint: Rebase the series, or use the base that it was made for.");
    g_propagate_error(error, g_steal_pointer(&cause));
    return NULL;
}

const char *source_apply(Source *source, const Revision *base, const GPtrArray *files, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    Unpacker unpacker = {.arena = arena, .texts = arena_list(arena), .warnings = arena_list(arena)};
    Attempt attempt = {.source = source, .arena = arena, .may_merge = true};
    const char *base_commit = NULL;

    if (!list_length(files))
        return base->tree;

    const GPtrArray *patches =
        unpack_files(&unpacker, files, error) ? parse_series(&unpacker, &base_commit, error) : NULL;

    say_once(source, NOTICE_WARNING, unpacker.warnings);

    const char *tree = patches ? apply_series(&attempt, base, patches, base_commit, error) : NULL;

    say_once(source, NOTICE_EVENT, tree ? attempt.notes : NULL);
    say_once(source, NOTICE_WARNING, tree ? attempt.warnings : NULL);
    return tree;
}
