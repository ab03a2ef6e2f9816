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

static bool hide(Arena *arena, Node *node, int depth)
{
    bool found = node->text && text_has_credentials(node->text);

    if (is_sql(node, depth))
        return false;
    if (found)
        node->text = arena_take(arena, text_without_credentials(node->text));
    EACH (Node, child, node->children)
        found |= hide(arena, child, depth + 1);
    return found;
}

bool matrix_hide_credentials(Arena *arena, Node *document)
{
    return hide(arena, document, 0);
}

static bool has_password(const char *text)
{
    return text && g_regex_match_simple("://[^/\\s@:]*:[^/\\s@]+@", text, G_REGEX_RAW, 0);
}

bool matrix_sql_has_password(const Matrix *matrix)
{
    g_autoptr(Arena) arena = arena_new();
    bool found = false;

    EACH (Workload, workload, matrix->workloads) {
        const InputFile *files[] = {workload->setup, workload->statement, workload->reset};

        for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
            found |= files[i] && has_password(input_text(arena, files[i]));
        EACH (Pair, variable, workload->variables)
            found |= has_password(variable->value);
    }
    return found;
}
