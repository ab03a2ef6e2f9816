#include "harness/matrix/secrets.h"

#include <string.h>

#include "harness/base/text.h"

/* `depth` is 0 for the document, and 3 for a key of a workload or a variant. Names at other depths are the user's. */
static bool is_sql(const Node *node, int depth)
{
    static const char *const keys[] = {"setup", "statement", "reset", "variables", NULL};
    const Node *over = node_get(node, "over");

    /* An entry of "sweep" is about a variable, unless it names a setting that may hold a URL. */
    if (over && over->text && node_get(node, "values"))
        return !strchr(over->text, '.') && !g_str_has_suffix(over->text, "_command") &&
               !g_str_has_suffix(over->text, "_conninfo");
    return depth == 3 && node->name && g_strv_contains(keys, node->name);
}

/* Any other part of a URL may be the very data that a statement is about. */
static char *without_passwords(const char *sql)
{
    g_autoptr(GRegex) password = g_regex_new("(://[^/\\s@:]*):[^/\\s@]+@", G_REGEX_RAW, 0, NULL);

    return g_regex_replace(password, sql, -1, 0, "\\1@", 0, NULL);
}

static bool hide(Arena *arena, Node *node, int depth, bool in_sql)
{
    bool found = false;

    in_sql |= is_sql(node, depth);
    if (node->text) {
        const char *shown =
            arena_take(arena, in_sql ? without_passwords(node->text) : text_without_credentials(node->text));

        found = strcmp(shown, node->text) != 0;
        node->text = shown;
    }
    EACH (Node, child, node->children)
        found |= hide(arena, child, depth + 1, in_sql);
    return found;
}

bool matrix_hide_credentials(Arena *arena, Node *document)
{
    return hide(arena, document, 0, false);
}
