#include "harness/source/patch.h"

#include <stdlib.h>
#include <string.h>

#include "harness/base/text.h"

typedef struct {
    Arena *arena;
    const InputFile *file;
    GPtrArray *lines;
    int next; /* the index of the next line, and so the number of the last one */
} Parser;

bool patch_error(GError **error, const InputFile *file, int line, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);

    va_end(args);
    return error_set(error, ERROR_INPUT, "%s:%d: %s", file->path, line, text);
}

GPtrArray *patch_split_lines(Arena *arena, const char *text, size_t size)
{
    GPtrArray *lines = arena_own(arena, g_ptr_array_new_with_free_func(g_free), (GDestroyNotify)g_ptr_array_unref);

    for (size_t at = 0, length; at < size; at += length) {
        const char *newline = memchr(text + at, '\n', size - at);

        length = newline ? (size_t)(newline - text) + 1 - at : size - at;
        g_ptr_array_add(lines, g_strndup(text + at, length));
    }
    return lines;
}

static const char *peek(const Parser *parser, int ahead)
{
    return parser->next + ahead < list_length(parser->lines) ? parser->lines->pdata[parser->next + ahead] : "";
}

/* If the next line starts with the prefix, takes it, and gives the rest without the newline. */
static const char *take(Parser *parser, const char *prefix)
{
    const char *line = peek(parser, 0);

    if (!g_str_has_prefix(line, prefix))
        return NULL;
    parser->next++;
    line += strlen(prefix);
    return arena_take(parser->arena, g_strndup(line, strcspn(line, "\n")));
}

/* Drops diff's date, and undoes git's quoting. */
static const char *parse_path(Parser *parser, const char *text)
{
    g_autofree char *path = g_strchomp(g_strndup(text, strcspn(text, "\t")));
    size_t length = strlen(path);

    if (length < 2 || path[0] != '"' || path[length - 1] != '"')
        return arena_copy(parser->arena, path);
    path[length - 1] = '\0';
    return arena_take(parser->arena, g_strcompress(path + 1));
}

static int capture_number(const GMatchInfo *match, int group, int fallback)
{
    g_autofree char *text = g_match_info_fetch(match, group);

    return text && *text ? (int)strtol(text, NULL, 10) : fallback;
}

static void add_hunk_line(Parser *parser, Hunk *hunk, char kind, const char *text, bool *changed)
{
    size_t length = strcspn(text, "\n");
    bool ends_file = peek(parser, 1)[0] == '\\'; /* "\ No newline at end of file" */
    char *line = arena_printf(parser->arena, "%.*s%s", (int)length, text, ends_file ? "" : "\n");

    parser->next += 1 + ends_file;
    if (kind != '+')
        g_ptr_array_add(hunk->old, line);
    if (kind != '-')
        g_ptr_array_add(hunk->new, line);
    *changed |= kind != ' ';
    hunk->leading += !*changed;
    hunk->trailing = kind == ' ' ? hunk->trailing + 1 : 0;
}

/* Whether a line after a hunk's end looks like more of it: dropping that would build something else than was meant. */
static bool continues_hunk(const Parser *parser)
{
    const char *line = peek(parser, 0);

    if (g_str_has_prefix(line, "--- ") && g_str_has_prefix(peek(parser, 1), "+++ "))
        return false;
    return *line && strchr("+- ", *line) &&
           !g_regex_match_simple("^(--|\\s)\\s*$|^--[-=_]*[0-9A-Za-z=_.-]{8,}", line, G_REGEX_RAW, 0);
}

static bool parse_hunk(Parser *parser, FilePatch *patch, GError **error)
{
    g_autoptr(GRegex) header =
        g_regex_new("^@@ -(\\d{1,9})(?:,(\\d{1,9}))? \\+\\d+(?:,(\\d{1,9}))? @@", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    Hunk *hunk = ARENA_NEW(parser->arena, Hunk, 1);
    bool changed = false;

    if (!g_regex_match(header, peek(parser, 0), 0, &match))
        return patch_error(error, parser->file, parser->next + 1, "malformed hunk header");
    *hunk =
        (Hunk){++parser->next, capture_number(match, 1, 0), 0, 0, arena_list(parser->arena), arena_list(parser->arena)};
    g_ptr_array_add(patch->hunks, hunk);

    int n_old = capture_number(match, 2, 1), n_new = capture_number(match, 3, 1);

    while (list_length(hunk->old) < n_old || list_length(hunk->new) < n_new) {
        const char *line = peek(parser, 0);

        if (!*line || !strchr("+- \n", *line))
            return patch_error(error, parser->file, parser->next + 1,
                               "the hunk of line %d ends early\n"
                               "hint: The patch is cut off, or a mail program changed its white space.",
                               hunk->line);
        /* Editors and mail programs drop the space of an empty context line. */
        if (*line == '\n')
            add_hunk_line(parser, hunk, ' ', line, &changed);
        else
            add_hunk_line(parser, hunk, *line, line + 1, &changed);
    }
    if (list_length(hunk->old) != n_old || list_length(hunk->new) != n_new || continues_hunk(parser))
        return patch_error(error, parser->file, hunk->line,
                           "the hunk has other lines than its header counts\n"
                           "hint: Was the patch edited by hand? Make it again with git diff.");
    return true;
}

static bool parse_extended_header(Parser *parser, FilePatch *patch)
{
    const char *rest;

    patch->renames |= g_str_has_prefix(peek(parser, 0), "rename ");
    patch->copies |= g_str_has_prefix(peek(parser, 0), "copy ");
    if ((rest = take(parser, "new file mode ")))
        patch->creates = true;
    if (rest || (rest = take(parser, "new mode ")))
        patch->new_mode = (unsigned)strtoul(rest, NULL, 8);
    else if (take(parser, "deleted file mode "))
        patch->deletes = true;
    else if ((rest = take(parser, "index ")))
        patch->old_id = arena_take(parser->arena, g_strndup(rest, strcspn(rest, ".")));
    else if ((rest = take(parser, "rename from ")) || (rest = take(parser, "copy from ")))
        patch->old_path = arena_printf(parser->arena, "a/%s", parse_path(parser, rest));
    else if ((rest = take(parser, "rename to ")) || (rest = take(parser, "copy to ")))
        patch->new_path = arena_printf(parser->arena, "b/%s", parse_path(parser, rest));
    else
        return take(parser, "old mode ") || take(parser, "similarity index ") || take(parser, "dissimilarity index ");
    return true;
}

static void parse_binary(Parser *parser, FilePatch *patch)
{
    GString *section = g_string_new(NULL);

    while (g_str_has_prefix(peek(parser, 0), "literal ") || g_str_has_prefix(peek(parser, 0), "delta ")) {
        while (*peek(parser, 0) && !take(parser, "\n"))
            parser->next++;
    }
    for (int i = patch->line - 1; i < parser->next; i++)
        g_string_append(section, parser->lines->pdata[i]);
    patch->binary = arena_take(parser->arena, g_string_free(section, FALSE));
}

static bool parse_section(Parser *parser, FilePatch *patch, GError **error)
{
    const char *names = take(parser, "diff --git "), *old, *new;

    /* "a/NAME b/NAME", where NAME may have spaces. If the two differ, later lines give them. */
    if (names && *names)
        patch->old_path = patch->new_path = parse_path(parser, names + strlen(names) / 2 + 1);
    while (names && parse_extended_header(parser, patch))
        continue;
    if (take(parser, "GIT binary patch")) {
        parse_binary(parser, patch);
    } else if (g_str_has_prefix(peek(parser, 1), "+++ ") && (old = take(parser, "--- ")) &&
               (new = take(parser, "+++ "))) {
        patch->creates |= strcmp(old = parse_path(parser, old), "/dev/null") == 0;
        patch->deletes |= strcmp(new = parse_path(parser, new), "/dev/null") == 0;
        if (!patch->renames && !patch->copies)
            patch->old_path = patch->new_path = patch->deletes ? old : new;
        do {
            if (!parse_hunk(parser, patch, error))
                return false;
        } while (g_str_has_prefix(peek(parser, 0), "@@ "));
    } else if (!patch->creates && !patch->deletes && !patch->renames && !patch->copies && !patch->new_mode &&
               !g_str_has_prefix(peek(parser, 0), "Binary files ")) {
        return patch_error(error, parser->file, patch->line,
                           "this file's change is missing\nhint: The patch is cut off.");
    }
    return patch->new_path || patch_error(error, parser->file, patch->line, "the change names no file");
}

/* Mail and Windows add a byte order mark, carriage returns or UTF-16. A patch of a file that has CRs keeps them. */
static GPtrArray *read_lines(Arena *arena, const InputFile *file)
{
    gsize size;
    const char *data = g_bytes_get_data(file->content, &size);

    if (size && memchr(data, '\0', size)) {
        if (!(data = arena_take(arena, text_decode(file->content))))
            return NULL;
        size = strlen(data);
    }
    size_t mark = size >= 3 && memcmp(data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    GPtrArray *lines = patch_split_lines(arena, size ? data + mark : "", size - mark);
    bool crlf = false;

    EACH (char, line, lines)
        crlf |= (g_str_has_prefix(line, "+++ ") || g_str_has_prefix(line, "diff ")) && g_str_has_suffix(line, "\r\n");
    EACH (char, line, crlf ? lines : NULL) {
        if (g_str_has_suffix(line, "\r\n"))
            memcpy(line + strlen(line) - 2, "\n", 2);
    }
    return lines;
}

/* Text between sections is a commit message, unless it is a change in a form that would be skipped unseen. */
static bool check_stray_line(const Parser *parser, GError **error)
{
    static const struct {
        const char *pattern, *message;
    } strays[] = {
        {"^@@ -\\d+(,\\d+)? \\+\\d", "this hunk belongs to no file\nhint: A mail program may have changed the patch."},
        {"^\\*\\*\\* \\d+(,\\d+)? \\*\\*\\*\\*$",
         "context diffs are not supported\nhint: Apply it with patch, and use what git diff prints."},
        {"^Binary files .* differ$", "the patch lacks a binary file's contents\nhint: Make it with git diff --binary."},
        {"^diff --(cc|combined) ", "a merge's combined diff cannot be applied"},
        {"^Content-Transfer-Encoding: (base64|quoted-printable)",
         "the patch is inside an encoded mail\nhint: Save the attachment, or use git am."},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(strays); i++) {
        if (g_regex_match_simple(strays[i].pattern, peek(parser, 0), G_REGEX_RAW, 0))
            return patch_error(error, parser->file, parser->next + 1, "%s", strays[i].message);
    }
    return true;
}

GPtrArray *patch_parse(Arena *arena, const InputFile *file, GError **error)
{
    Parser parser = {arena, file, read_lines(arena, file), 0};
    GPtrArray *patches = arena_list(arena);
    bool starts_commit = true;

    if (!parser.lines) {
        patch_error(error, file, 1, "this is not a text file\nhint: If the patch is compressed, unpack it first.");
        return NULL;
    }
    while (parser.next < list_length(parser.lines)) {
        const char *line = peek(&parser, 0);

        if (g_str_has_prefix(line, "diff --git ") ||
            (g_str_has_prefix(line, "--- ") && g_str_has_prefix(peek(&parser, 1), "+++ "))) {
            FilePatch *patch = ARENA_NEW(arena, FilePatch, 1);

            *patch = (FilePatch){.line = parser.next + 1, .starts_commit = starts_commit, .hunks = arena_list(arena)};
            starts_commit = false;
            g_ptr_array_add(patches, patch);
            if (!parse_section(&parser, patch, error))
                return NULL;
        } else if (check_stray_line(&parser, error)) {
            starts_commit |= g_str_has_prefix(line, "From ") || g_str_has_prefix(line, "commit ");
            parser.next++;
        } else {
            return NULL;
        }
    }
    return patches;
}
