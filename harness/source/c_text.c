#include "harness/source/c_text.h"

#include <string.h>

/* A backslash at the end of a line carries such a comment on to the next. */
static size_t line_comment_length(const char *comment)
{
    size_t length = strcspn(comment, "\n");

    while (comment[length] && comment[length - 1] == '\\')
        length += 1 + strcspn(comment + length + 1, "\n");
    return length;
}

bool c_text_is_c(const char *path)
{
    const char *dot = strrchr(path, '.');

    return dot && g_strv_contains((const char *const[]){".c", ".h", ".y", ".l", ".cpp", NULL}, dot);
}

char *c_text_without_comments(Arena *arena, const GString *file, const char *path)
{
    char *code = arena_take(arena, g_strndup(file->str, file->len));

    if (!c_text_is_c(path))
        return code;
    for (char *at = code; *at; at++) {
        if (*at == '"' || *at == '\'') {
            for (char quote = *at; at[1] && at[1] != '\n' && *++at != quote;)
                at += *at == '\\' && at[1];
        } else if (at[0] == '/' && (at[1] == '*' || at[1] == '/')) {
            const char *close = at[1] == '*' ? strstr(at + 2, "*/") : NULL;
            size_t length = close ? (size_t)(close - at) + 2 : line_comment_length(at);

            for (size_t i = 0; i < length; i++)
                at[i] = at[i] == '\n' ? '\n' : ' ';
            at += length - 1;
        }
    }
    return code;
}

static bool is_word_character(char c)
{
    return g_ascii_isalnum(c) || c == '_';
}

/* Whether two characters could be read as one token if there were no space between them. */
static bool could_join(char a, char b)
{
    static const char operators[] = "+-<>=&|#";

    return (is_word_character(a) && is_word_character(b)) || (strchr(operators, a) && strchr(operators, b));
}

void c_text_append_tokens(GString *tokens, const char *line)
{
    bool directive = line[strspn(line, " \t")] == '#', spaced = true;
    char quote = '\0';

    for (const char *at = line; *at; at++) {
        if (!quote && g_ascii_isspace(*at)) {
            spaced = true;
            continue;
        }
        if (spaced && tokens->len && (directive || could_join(tokens->str[tokens->len - 1], *at)))
            g_string_append_c(tokens, ' ');
        spaced = false;
        g_string_append_c(tokens, *at);
        if (quote && *at == '\\' && at[1])
            g_string_append_c(tokens, *++at);
        else if (*at == quote)
            quote = '\0';
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
    }
    if (directive)
        g_string_append_c(tokens, '\n');
}

GPtrArray *c_text_functions(Arena *arena, char *const *lines)
{
    g_autoptr(GRegex) head = g_regex_new("^(?:\\w[\\w *]*[ *])?(\\w+) ?\\(", G_REGEX_RAW, 0, NULL);
    GPtrArray *functions = arena_list(arena);
    CFunction next = {0};
    bool inside = false;

    for (int i = 0; lines[i]; i++) {
        g_autoptr(GMatchInfo) match = NULL;

        if (!inside && g_regex_match(head, lines[i], 0, &match))
            next = (CFunction){arena_take(arena, g_match_info_fetch(match, 1)), .first = i + 1};
        if (inside && lines[i][0] == '}') {
            next.last = i + 1;
            g_ptr_array_add(functions, arena_take(arena, g_memdup2(&next, sizeof next)));
            inside = false;
        }
        inside |= next.name && !next.last && lines[i][0] == '{';
        if (!inside && strpbrk(lines[i], ";="))
            next.name = NULL;
    }
    return functions;
}
