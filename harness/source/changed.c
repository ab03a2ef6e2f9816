#include "harness/source/changed.h"

#include <string.h>

#include "harness/source/renames.h"

ChangedFile *changed_file_read(Arena *arena, Source *source, const char *tree, const char *path)
{
    g_autoptr(GString) text = source_read(source, tree, path);
    ChangedFile *file = ARENA_NEW(arena, ChangedFile, 1);

    file->path = path;
    file->lines = arena_own(arena, g_strsplit(text ? c_text_without_comments(arena, text, path) : "", "\n", -1),
                            (GDestroyNotify)g_strfreev);
    file->n_lines = (int)g_strv_length(file->lines);
    file->spans = arena_own(arena, g_array_new(FALSE, FALSE, sizeof(LineSpan)), (GDestroyNotify)g_array_unref);
    file->functions = c_text_functions(arena, file->lines);
    return file;
}

/* For the caller to free. */
static char *tokens_of(const ChangedFile *file, LineSpan span)
{
    GString *tokens = g_string_new(NULL);

    for (int line = span.first; line < span.first + span.count && line <= file->n_lines; line++)
        c_text_append_tokens(tokens, file->lines[line - 1]);
    return g_string_free(tokens, FALSE);
}

static bool touches(const CFunction *function, LineSpan span)
{
    return span.first <= function->last && span.first + span.count > function->first;
}

static void keep_touched_functions(Arena *arena, ChangedFile *file)
{
    const GPtrArray *all = file->functions;

    file->functions = arena_list(arena);
    EACH (CFunction, function, all) {
        bool touched = false;

        for (guint i = 0; i < file->spans->len; i++)
            touched |= touches(function, g_array_index(file->spans, LineSpan, i));
        if (touched)
            g_ptr_array_add(file->functions, function);
    }
}

/* Whether the line is in a function's declaration, or has the type before a definition. Neither makes any code. */
static bool only_declares(const ChangedFile *file, int line)
{
    g_autoptr(GString) text = g_string_new(NULL);

    while (line > 1 && g_ascii_isspace(*file->lines[line - 1]) && !strpbrk(file->lines[line - 2], ";{}#"))
        line--;
    for (; line <= file->n_lines && !strpbrk(text->str, ";{"); line++)
        g_string_append_printf(text, "%s ", file->lines[line - 1]);
    return g_regex_match_simple("^\\s*(?!typedef)\\w[\\w\\s*]*[\\s*]\\w+\\([^=#]*\\)\\s*[;{]\\s*$", text->str,
                                G_REGEX_RAW, 0) &&
           !g_str_has_prefix(text->str, "\t");
}

/* A macro that is defined inside a function still acts on the rest of the file. */
static bool acts_beyond_functions(const ChangedFile *file, LineSpan span)
{
    for (int line = span.first; line < span.first + span.count && line <= file->n_lines; line++) {
        const char *text = file->lines[line - 1] + strspn(file->lines[line - 1], " \t\r");

        if ((*text == '#' && !g_str_has_prefix(text, "#include")) ||
            (*text && *text != '#' && !changed_function_at(file, line) && !only_declares(file, line)))
            return true;
    }
    return false;
}

/* One file before and after the change. The spans of the two correspond, one by one. */
typedef struct {
    ChangedFile *old, *new;
} Versions;

/* Spans that follow each other become one. */
static void add_spans(const Versions *versions, LineSpan before, LineSpan after)
{
    GArray *old = versions->old->spans, *new = versions->new->spans;

    if (old->len) {
        LineSpan *last_old = &g_array_index(old, LineSpan, old->len - 1);
        LineSpan *last_new = &g_array_index(new, LineSpan, new->len - 1);

        if (last_old->first + last_old->count == before.first) {
            last_old->count += before.count;
            last_new->count += after.count;
            return;
        }
    }
    g_array_append_val(old, before);
    g_array_append_val(new, after);
}

/* Between two edits the text is the same, but an edit may have put it into a comment, or taken it out of one. */
static void add_commented(const Versions *versions, int old_line, int new_line, int old_end)
{
    for (; old_line < old_end && old_line <= versions->old->n_lines && new_line <= versions->new->n_lines;
         old_line++, new_line++) {
        if (strcmp(versions->old->lines[old_line - 1], versions->new->lines[new_line - 1]) != 0)
            add_spans(versions, (LineSpan){.first = old_line, .count = 1}, (LineSpan){.first = new_line, .count = 1});
    }
}

/* `edits` are those of the one file. Spans that differ only in comments, layout and such names are left out. */
static void find_spans(const Versions *versions, const GPtrArray *edits)
{
    int old_line = 1, new_line = 1;

    renames_undo(versions->old->lines, versions->old->functions, versions->new->lines, versions->new->functions);
    EACH (Edit, edit, edits) {
        add_commented(versions, old_line, new_line, edit->before.first);
        add_spans(versions, edit->before, edit->after);
        old_line = edit->before.first + edit->before.count;
        new_line = edit->after.first + edit->after.count;
    }
    add_commented(versions, old_line, new_line, G_MAXINT);
    for (guint i = versions->old->spans->len; i-- > 0;) {
        g_autofree char *removed = tokens_of(versions->old, g_array_index(versions->old->spans, LineSpan, i));
        g_autofree char *added = tokens_of(versions->new, g_array_index(versions->new->spans, LineSpan, i));

        if (strcmp(removed, added) == 0) {
            g_array_remove_index(versions->old->spans, i);
            g_array_remove_index(versions->new->spans, i);
        }
    }
}

static void add_file(Arena *arena, ChangedCode *code, const Versions *versions, const GPtrArray *edits, bool before)
{
    ChangedFile *file = before ? versions->old : versions->new;

    find_spans(versions, edits);
    for (guint i = 0; i < file->spans->len; i++)
        code->beyond |= acts_beyond_functions(versions->old, g_array_index(versions->old->spans, LineSpan, i)) ||
                        acts_beyond_functions(versions->new, g_array_index(versions->new->spans, LineSpan, i));
    code->beyond |= !versions->old->n_lines || !versions->new->n_lines;
    if (!file->n_lines || !file->spans->len)
        return;
    keep_touched_functions(arena, file);
    g_ptr_array_add(code->files, file);
}

/* For each file, the list of its Edits. */
static GPtrArray *group_by_file(Arena *arena, const GPtrArray *edits)
{
    GPtrArray *files = arena_list(arena);
    const char *path = NULL;

    EACH (Edit, edit, edits) {
        if (g_strcmp0(path, edit->path) != 0)
            g_ptr_array_add(files, arena_list(arena));
        g_ptr_array_add(list_last(files), edit);
        path = edit->path;
    }
    return files;
}

ChangedCode *changed_code(Arena *arena, Source *source, const char *from, const char *to, bool before, GError **error)
{
    const GPtrArray *all = source_edits(source, arena, from, to, error);
    ChangedCode *code = ARENA_NEW(arena, ChangedCode, 1);

    if (!all)
        return NULL;
    code->files = arena_list(arena);
    EACH (GPtrArray, edits, group_by_file(arena, all)) {
        const Edit *first = list_at(edits, 0);

        if (source_is_document_or_test(first->path))
            continue;
        if ((!first->before.count && !first->after.count) ||
            !g_regex_match_simple("\\.[chyl]$", first->path, G_REGEX_RAW, 0)) {
            code->beyond = true;
            continue;
        }
        /* Only the version whose lines are counted outlives this step. */
        g_autoptr(Arena) scratch = arena_new();
        Versions versions = {.old = changed_file_read(before ? arena : scratch, source, from, first->path),
                             .new = changed_file_read(before ? scratch : arena, source, to, first->path)};

        add_file(arena, code, &versions, edits, before);
    }
    return code;
}

const CFunction *changed_function_at(const ChangedFile *file, int line)
{
    EACH (CFunction, function, file->functions) {
        if (function->first <= line && line <= function->last)
            return function;
    }
    return NULL;
}

static size_t indent_of(const ChangedFile *file, int line)
{
    return strspn(file->lines[line - 1], " \t");
}

/*
 * The line whose count stands for a line without code: the next line with code, or at a block's end the block's last
 * statement.
 */
static int stand_in(const ChangedFile *file, const CFunction *function, const bool *code, int line)
{
    while (line < function->last && !code[line] && file->lines[line - 1][indent_of(file, line)] != '}')
        line++;
    if (file->lines[line - 1][indent_of(file, line)] != '}')
        return line;
    for (int earlier = line - 1; earlier >= function->first; earlier--) {
        if (code[earlier] && indent_of(file, earlier) <= indent_of(file, line) + 1)
            return earlier;
    }
    return 0;
}

GArray *changed_lines(const ChangedFile *file, const bool *code, bool *all_counted)
{
    g_autofree bool *marked = g_new0(bool, (gsize)file->n_lines + 1);
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(int));

    for (guint i = 0; i < file->spans->len; i++) {
        LineSpan span = g_array_index(file->spans, LineSpan, i);
        const CFunction *function = changed_function_at(file, span.first);
        bool found = false;

        for (int line = span.first; line < span.first + span.count && line <= file->n_lines; line++) {
            marked[line] |= code[line];
            found |= code[line];
        }
        if (found)
            continue;
        int nearest = function && touches(function, span) ? stand_in(file, function, code, span.first) : 0;

        marked[nearest] = true;
        *all_counted &= nearest > 0;
    }
    for (int line = 1; line <= file->n_lines; line++) {
        if (marked[line])
            g_array_append_val(lines, line);
    }
    return lines;
}
