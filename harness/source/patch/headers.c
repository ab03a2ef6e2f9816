/* Reads a patch's headers, as git, diff, CVS and Subversion write them, and passes over the prose between. */
#include <stdlib.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/source/patch/message.h"
#include "harness/source/patch/parser.h"

#define EMPTY_BLOB_ID "e69de29"

/* If the next line starts with the prefix, takes it, and gives the rest. */
static const char *take(Parser *parser, const char *prefix)
{
    const char *line = parser_peek(parser, 0);

    if (!parser_sees(parser, 0, prefix))
        return NULL;
    parser->next++;
    return line + strlen(prefix);
}

/* Undoes git's quoting, which is C's. */
static char *unquote(Parser *parser, const char *text, size_t length)
{
    static const char letters[] = "abfnrtv", controls[] = "\a\b\f\n\r\t\v";
    char *name = arena_take(parser->arena, g_strndup(text, length)), *out = name;

    if (length < 2 || text[0] != '"' || text[length - 1] != '"')
        return name;
    for (const char *at = text + 1, *end = text + length - 1; at < end; at++) {
        if (*at != '\\' || ++at == end) {
            *out++ = *at;
        } else if (strspn(at, "01234567") >= 3 && strncmp(at, "000", 3) > 0 && *at <= '3') {
            *out++ = (char)((at[0] - '0') << 6 | (at[1] - '0') << 3 | (at[2] - '0'));
            at += 2;
        } else {
            *out++ = strchr(letters, *at) ? controls[strchr(letters, *at) - letters] : *at;
        }
    }
    *out = '\0';
    return name;
}

/* A name, and then perhaps a date. NULL for /dev/null. diff -N dates a file that is not there in 1970. */
static const char *parse_name(Parser *parser, const char *text, bool *absent)
{
    g_autoptr(GMatchInfo) match = NULL;
    int length = (int)strcspn(text, "\t");

    /* The tab may have become spaces. */
    if (!text[length] && parser_match(parser,
                                      " +(\\d{4}[-/]\\d\\d[-/]\\d\\d |\\d+ \\w{3} \\d{4} |\\w{3} \\w{3} +\\d+ \\d\\d:|"
                                      "\\((revision|working|nonexistent)|$)",
                                      text, &match))
        g_match_info_fetch_pos(match, 0, &length, NULL);

    char *name = unquote(parser, text, (size_t)length);

    *absent =
        parser_match(parser, "1970-01-01|1969-12-31|(Jan +1|Dec 31) .* 19(69|70)|1 Jan 1970|nonexistent|revision 0",
                     text + length, NULL);
    if (*text != '"' && !strchr(name, '/'))
        g_strdelimit(name, "\\", '/');
    return strcmp(name, "/dev/null") == 0 ? NULL : name;
}

/* "a/NAME b/NAME", where NAME may have spaces, and the prefixes may be others or none. */
static void parse_git_names(Parser *parser, Section *section, const char *names)
{
    g_autoptr(Arena) scratch = arena_new();
    Parser trial = {.arena = scratch};
    size_t length = strlen(names);

    /* Prefixes differ little in length, so the space between the names is near the middle. */
    for (size_t at = length / 2 - MIN(length / 2, 8); at < MIN(length, length / 2 + 8); at++) {
        if (names[at] != ' ')
            continue;

        const char *old = unquote(&trial, names, at), *new = unquote(&trial, names + at + 1, length - at - 1);
        const char *old_rest = strchr(old, '/'), *new_rest = strchr(new, '/');
        bool bare = strcmp(old, new) == 0;

        if (bare || (old_rest && new_rest && strcmp(old_rest, new_rest) == 0)) {
            section->old_path = section->new_path = arena_copy(parser->arena, bare ? new : new_rest + 1);
            section->names[NAME_NEW] = arena_copy(parser->arena, new);
            return;
        }
    }
}

static void parse_ids(Parser *parser, Section *section, const char *text)
{
    g_autoptr(GMatchInfo) match = NULL;

    if (!parser_match(parser, "^([0-9a-f]{7,40}) ?\\.\\. ?([0-9a-f]{7,40})\\b", text, &match))
        return;
    section->old_id = arena_take(parser->arena, g_match_info_fetch(match, 1));
    section->new_id = arena_take(parser->arena, g_match_info_fetch(match, 2));
}

static bool parse_git_header(Parser *parser, Section *section)
{
    const char *rest;

    section->renames |= parser_sees(parser, 0, "rename from ");
    section->copies |= parser_sees(parser, 0, "copy from ");
    section->creates |= parser_sees(parser, 0, "new file mode ");
    if ((rest = take(parser, "new file mode ")) || (rest = take(parser, "new mode ")))
        section->new_mode = (unsigned)strtoul(rest, NULL, 8);
    else if (take(parser, "deleted file mode "))
        section->deletes = true;
    else if ((rest = take(parser, "index ")))
        parse_ids(parser, section, rest);
    else if ((rest = take(parser, "rename from ")) || (rest = take(parser, "copy from ")))
        section->old_path = unquote(parser, rest, strlen(rest));
    else if ((rest = take(parser, "rename to ")) || (rest = take(parser, "copy to ")))
        section->new_path = unquote(parser, rest, strlen(rest));
    else
        return take(parser, "old mode ") || take(parser, "similarity index ") || take(parser, "dissimilarity index ");
    return true;
}

/* The change comes first, and then its reverse. */
static void parse_binary(Parser *parser, Section *section)
{
    section->binary = arena_list(parser->arena);
    for (; *parser_peek(parser, 0); parser->next++)
        g_ptr_array_add(section->binary, (void *)parser_peek(parser, 0));
}

static bool parse_text_change(Parser *parser, Section *section, GError **error)
{
    bool context = parser_sees_context(parser), old_absent, new_absent;
    const Line *header = line_at(parser->lines, parser->next + 1);
    const char *old = section->names[NAME_OLD] = parse_name(parser, parser_peek(parser, 0) + 4, &old_absent);
    const char *new = section->names[NAME_NEW] = parse_name(parser, parser_peek(parser, 1) + 4, &new_absent);

    if ((section->old_path && old && !g_str_has_suffix(old, section->old_path)) ||
        (section->new_path && new && !g_str_has_suffix(new, section->new_path)))
        return patch_error(error, parser->text, section->line, "the header names different files");
    parser->crlf = header->text[header->length - 1] == '\r';
    parser->next += 2;
    if (!(context ? parse_context_hunks : parse_unified_hunks)(parser, section, error))
        return false;

    const Hunk *first = list_at(section->hunks, 0);
    bool whole = section->hunks->len == 1 && first->start == 0;

    section->may_create = whole && !hunk_count_except(first, '+');
    /* The script with which PostgreSQL's hackers had git write context diffs says "new file mode" of every file. */
    section->creates &= !context || section->may_create;
    section->creates |= !old || (old_absent && section->may_create);
    section->deletes |= !new || (new_absent && whole && !hunk_count_except(first, '-'));
    return true;
}

static bool check_section(const Parser *parser, const Section *section, GError **error)
{
    unsigned type = section->new_mode & ~0777U;

    if (section->creates + section->deletes + section->renames + section->copies > 1)
        return patch_error(error, parser->text, section->line, "the header contradicts itself");
    if (section->new_mode && type != 0100000 && type != 0120000)
        return patch_error(error, parser->text, section->line, "mode %o is not a file's", section->new_mode);
    if (!section->old_path != !section->new_path || ((section->renames || section->copies) && !section->new_path) ||
        (!section->new_path && !section->names[NAME_NEW] && !section->names[NAME_OLD]))
        return patch_error(error, parser->text, section->line, "the change names no file");
    return parser->patch->sections->len <= MAX_SECTIONS ||
           patch_error(error, parser->text, section->line, "a patch may change at most %d files", MAX_SECTIONS);
}

static bool needs_contents(const Section *section)
{
    if (section->deletes)
        return false;
    if (section->new_id)
        return !section->creates || !g_str_has_prefix(section->new_id, EMPTY_BLOB_ID);
    return !section->renames && !section->copies && !section->new_mode;
}

static bool parse_section(Parser *parser, Section *section, GError **error)
{
    const char *names = take(parser, "diff --git ");

    section->line = parser->next + !names;
    if (names && strlen(names) < 8 * MAX_PATH_LENGTH)
        parse_git_names(parser, section, names);
    while (names && parse_git_header(parser, section))
        continue;
    if (take(parser, "GIT binary patch")) {
        parse_binary(parser, section);
    } else if (parser_sees_unified(parser) || parser_sees_context(parser)) {
        if (!parse_text_change(parser, section, error))
            return false;
    } else if (parser_sees(parser, 0, "Binary files ")) {
        /* A blob's id is enough to delete it, or to find it in the repository. */
        section->binary = arena_list(parser->arena);
        parser->next++;
    } else if (needs_contents(section)) {
        return patch_error(error, parser->text, section->line,
                           "this file's change is missing\nhint: The patch is cut off.");
    }
    return check_section(parser, section, error);
}

/*
 * Text between sections is taken as a commit message. It is an error if it looks like a change in a form that is not
 * read.
 */
static bool check_prose(Parser *parser, GError **error)
{
    static const char orphan[] = "this hunk belongs to no file\nhint: A mail program may have changed the patch.";
    static const struct {
        const char *prefix, *pattern, *message;
    } strays[] = {
        {"@@ -", "^@@ -\\d+(,\\d+)? \\+\\d", orphan},
        {"*** ", "^\\*\\*\\* \\d+(,\\d+)? \\*\\*\\*\\*$", orphan},
        {"Binary files ", " differ$",
         "the patch lacks a binary file's contents\nhint: Make it with git diff --binary."},
        {"Files ", " and .*/.* differ$", "the patch lacks a file's contents\nhint: Make it with git diff --binary."},
        {"File ", " is a .* while file ", "the patch lacks a change of a file's type\nhint: Make it with git diff."},
        {"Symbolic links ", " differ$", "the patch lacks a change of a link\nhint: Make it with git diff."},
        {"\033[", "^\\e\\[[\\d;]*m@@ -", "the patch has a terminal's colour codes\nhint: Make it with --color=never."},
        {"diff --c", "^diff --(cc|combined) ", "a merge's combined diff cannot be applied"},
    };
    const char *line = parser_peek(parser, 0);

    for (size_t i = 0; i < G_N_ELEMENTS(strays); i++) {
        if (*line == *strays[i].prefix && parser_sees(parser, 0, strays[i].prefix) &&
            parser_match(parser, strays[i].pattern, line, NULL))
            return patch_error(error, parser->text, parser->next + 1, "%s", strays[i].message);
    }
    if (g_ascii_isdigit(*line) && (parser_sees(parser, 1, "<") || parser_sees(parser, 1, ">")) &&
        parser_match(parser, "^[\\d,]+[acd][\\d,]+$", line, NULL))
        return patch_error(error, parser->text, parser->next + 1,
                           "this diff has no context\nhint: Make it with diff -u or git diff.");
    return true;
}

/* Counts diff's lines "Only in FOLDER: FILE", and warns of the first. */
static void note_only_in(Parser *parser, const char *place, int *count)
{
    if (!strstr(place, ": "))
        return;
    if (*count == 0)
        g_ptr_array_add(parser->patch->warnings,
                        arena_printf(parser->arena,
                                     "%s:%d: the patch leaves out files that only one side has\n"
                                     "detail: The first is in %s.\nhint: If they matter, make it with diff -N.",
                                     parser->text->name, parser->text->lines_before + parser->next, place));
    (*count)++;
}

/* Takes a line between sections, and keeps what it says about the next. */
static void take_prose(Parser *parser, Section *next, int *only_in)
{
    const char *rest;

    if ((rest = take(parser, "Index: ")))
        next->names[NAME_INDEX] = rest;
    else if ((rest = take(parser, "RCS file: ")) && g_str_has_suffix(rest, ",v"))
        next->names[NAME_RCS] = arena_take(parser->arena, g_strndup(rest, strlen(rest) - 2));
    else if (rest)
        return;
    else if ((rest = take(parser, "base-commit: ")))
        parser->patch->base_commit = arena_take(parser->arena, g_strndup(rest, strspn(rest, "0123456789abcdef")));
    else if (take(parser, "From ") || take(parser, "commit "))
        next->starts_commit = true;
    else if ((rest = take(parser, "Only in ")))
        note_only_in(parser, rest, only_in);
    else
        parser->next++;
}

/* Windows adds a byte order mark, or writes UTF-16. Any other bytes stay as they are, since a file's must match. */
static bool decode(Parser *parser, size_t *size, GError **error)
{
    const char *data = parser->text->size ? parser->text->data : "";

    *size = parser->text->size;
    if (memchr(data, '\0', *size) || !memchr(data, '\n', *size)) {
        g_autoptr(GBytes) bytes = g_bytes_new_static(data, *size);

        data = arena_take(parser->arena, text_decode(bytes));
        if (!data)
            return patch_error(error, parser->text, 1, "this is not a patch\ndetail: It is not text.");
        *size = strlen(data);
    }
    size_t mark = *size >= 3 && memcmp(data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;

    parser->data = data + mark;
    *size -= mark;
    return true;
}

static bool read_lines(Parser *parser, GError **error)
{
    size_t size, count = 0;

    if (!decode(parser, &size, error))
        return false;
    parser->copy = arena_take(parser->arena, g_strndup(parser->data, size));
    for (char *at = parser->copy; count <= MAX_PATCH_LINES && (at = strchr(at, '\n')); count++) {
        if (at > parser->copy && at[-1] == '\r')
            at[-1] = '\0';
        *at++ = '\0';
    }
    if (count > MAX_PATCH_LINES)
        return patch_error(error, parser->text, MAX_PATCH_LINES, "a patch may have at most %d lines", MAX_PATCH_LINES);
    if (g_ascii_strncasecmp(parser->copy, "<!doctype html", 14) == 0 ||
        g_ascii_strncasecmp(parser->copy, "<html", 5) == 0)
        return patch_error(error, parser->text, 1, "this is a web page\nhint: Give the attachment, or the raw mail.");
    parser->lines = lines_split(parser->data, size);
    return true;
}

Patch *patch_parse(Arena *arena, const PatchText *text, GError **error)
{
    g_autoptr(GHashTable) regexes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_regex_unref);
    Parser parser = {.arena = arena, .text = text, .regexes = regexes, .patch = ARENA_NEW(arena, Patch, 1)};
    Section next = {.text = text, .starts_commit = true};
    int only_in = 0;

    *parser.patch = (Patch){.sections = arena_list(arena), .warnings = arena_list(arena), .parts = arena_list(arena)};
    if (!read_lines(&parser, error))
        return NULL;

    g_autoptr(GArray) lines = parser.lines;

    if (text->is_body && !message_skip(&parser, error))
        return NULL;
    while (!parser_at_end(&parser)) {
        if (message_starts(&parser)) {
            next.starts_commit = true;
            if (!message_skip(&parser, error))
                return NULL;
        } else if (parser_sees_section(&parser)) {
            Section *section = ARENA_NEW(arena, Section, 1);

            *section = next;
            section->hunks = arena_list(arena);
            next = (Section){.text = text};
            g_ptr_array_add(parser.patch->sections, section);
            if (parser.part)
                g_ptr_array_add(parser.patch->parts, g_steal_pointer(&parser.part));
            if (!parse_section(&parser, section, error))
                return NULL;
        } else if (check_prose(&parser, error)) {
            take_prose(&parser, &next, &only_in);
        } else {
            return NULL;
        }
    }
    return parser.patch;
}
