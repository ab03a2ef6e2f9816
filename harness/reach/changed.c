#include "harness/reach/changed.h"

#include <string.h>

static bool is_product(const char *path)
{
    return !g_regex_match_simple(
        "^(doc|src/test|src/tools|src/tutorial|\\.[^/]+)/|/(t|test|sql|expected|specs|po|data)/|"
        "(^|/)(README[^/]*|COPYRIGHT|HISTORY|\\.[^/]*)$|\\.(md|sgml|po|out|spec)$",
        path, G_REGEX_RAW, 0);
}

static ChangedFile *read_file(Arena *arena, Source *source, const char *tree, const char *path)
{
    g_autoptr(GString) text = source_read(source, tree, path);
    ChangedFile *file = ARENA_NEW(arena, ChangedFile, 1);

    file->path = path;
    file->lines = arena_own(arena, g_strsplit(text ? c_text_without_comments(arena, text, path) : "", "\n", -1),
                            (GDestroyNotify)g_strfreev);
    file->n_lines = (int)g_strv_length(file->lines);
    file->spans = arena_own(arena, g_array_new(FALSE, FALSE, sizeof(LineSpan)), (GDestroyNotify)g_array_unref);
    file->functions = arena_list(arena);
    return file;
}

/* For the caller to free. White space counts only inside a string. */
static char *tokens_of(const ChangedFile *file, LineSpan span)
{
    GString *tokens = g_string_new(NULL);

    for (int line = span.first; line < span.first + span.count && line <= file->n_lines; line++) {
        bool quoted = false;

        for (const char *c = file->lines[line - 1]; *c; c++) {
            quoted ^= *c == '"';
            if (quoted || !g_ascii_isspace(*c))
                g_string_append_c(tokens, *c);
        }
    }
    return g_string_free(tokens, FALSE);
}

static bool touches(const CFunction *function, LineSpan span)
{
    return span.first <= function->last && span.first + span.count > function->first;
}

static void find_functions(Arena *arena, ChangedFile *file)
{
    EACH (CFunction, function, c_text_functions(arena, file->lines)) {
        bool touched = false;

        for (guint i = 0; i < file->spans->len; i++)
            touched |= touches(function, g_array_index(file->spans, LineSpan, i));
        if (touched)
            g_ptr_array_add(file->functions, function);
    }
}

ChangedCode *changed_code(Arena *arena, Source *source, const char *from, const char *to, bool before, GError **error)
{
    const GPtrArray *edits = source_edits(source, arena, from, to, error);
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    ChangedCode *code = ARENA_NEW(arena, ChangedCode, 1);
    ChangedFile *old = NULL, *new = NULL;

    code->files = arena_list(arena);
    EACH (Edit, edit, edits) {
        if (!is_product(edit->path))
            continue;
        if (!old || strcmp(old->path, edit->path) != 0) {
            old = read_file(arena, source, from, edit->path);
            new = read_file(arena, source, to, edit->path);
        }
        g_autofree char *removed = tokens_of(old, edit->before), *added = tokens_of(new, edit->after);
        g_autofree char *both = g_strdup_printf("%s\n%s\n%s\n", edit->path, removed, added);
        ChangedFile *file = before ? old : new;

        if (strcmp(removed, added) == 0)
            continue;
        code->any = true;
        g_checksum_update(sum, (const guchar *)both, -1);
        if (!file->n_lines || !g_regex_match_simple("\\.[chyl]$", edit->path, G_REGEX_RAW, 0))
            continue;
        if (!file->spans->len)
            g_ptr_array_add(code->files, file);
        g_array_append_vals(file->spans, before ? &edit->before : &edit->after, 1);
    }
    EACH (ChangedFile, file, code->files)
        find_functions(arena, file);
    code->fingerprint = arena_copy(arena, g_checksum_get_string(sum));
    return edits ? code : NULL;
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

/* The next line that can run, unless the block ends first. Then it is the block's last statement. */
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

GArray *changed_lines(const ChangedFile *file, const bool *code)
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
        if (!found && function && touches(function, span))
            marked[stand_in(file, function, code, span.first)] = true;
    }
    for (int line = 1; line <= file->n_lines; line++) {
        if (marked[line])
            g_array_append_val(lines, line);
    }
    return lines;
}
