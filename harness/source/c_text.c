#include "harness/source/c_text.h"

#include <string.h>

char *c_text_without_comments(Arena *arena, const GString *file, const char *path)
{
    char *code = arena_take(arena, g_strndup(file->str, file->len));

    if (!g_regex_match_simple("\\.(c|h|y|l|cpp)$", path, G_REGEX_RAW, 0))
        return code;
    for (char *at = code; *at; at++) {
        if (*at == '"' || *at == '\'') {
            for (char quote = *at; at[1] && at[1] != '\n' && *++at != quote;)
                at += *at == '\\' && at[1];
        } else if (at[0] == '/' && (at[1] == '*' || at[1] == '/')) {
            const char *close = at[1] == '*' ? strstr(at + 2, "*/") : NULL;
            size_t length = close ? (size_t)(close - at) + 2 : strcspn(at, "\n");

            for (size_t i = 0; i < length; i++)
                at[i] = at[i] == '\n' ? '\n' : ' ';
            at += length - 1;
        }
    }
    return code;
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
