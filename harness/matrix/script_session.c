#include "harness/matrix/script_session.h"

#include <string.h>

#include "harness/base/pattern.h"
#include "harness/load/sql_effects.h"
#include "harness/load/sql_token.h"

bool step_prepares_session(const ScriptStep *step)
{
    Token first = token_first(step->text), second = token_after(first), source = token_after(TOKEN_FIND(first, "FROM"));

    if (TOKEN_IS(second, "pg_catalog"))
        second = token_after(token_after(second));
    if (step->needs_psql || TOKEN_IS(second, "LOCAL", "TRANSACTION", "CONSTRAINTS"))
        return false;
    return TOKEN_IS(first, "SET", "RESET", "PREPARE", "DEALLOCATE", "LOAD", "SHOW") ||
           (TOKEN_IS(first, "SELECT") && TOKEN_IS(second, "set_config", "setseed") &&
            (!*source.start || TOKEN_IS(source, "pg_settings")));
}

char *step_subject(const ScriptStep *step)
{
    Token first = token_first(step->text), name = token_after(first);

    if (TOKEN_IS(first, "PREPARE"))
        return g_strdup_printf("prepare %.*s", (int)(name.end - name.start), name.start);
    if (TOKEN_IS(first, "SET") && TOKEN_IS(name, "SESSION"))
        name = token_after(name);
    Token end = TOKEN_FIND(name, "TO", "=");

    if (!TOKEN_IS(first, "RESET") && !(TOKEN_IS(first, "SET") && *end.start))
        return NULL;
    return g_strstrip(g_ascii_strdown(name.start, end.start - name.start));
}

bool step_changes_role(const ScriptStep *step)
{
    return pattern_matches("^(?:RE)?SET\\s+(?:SESSION\\s+)?(?:ROLE|AUTHORIZATION)\\b", token_first(step->text).start);
}

bool step_outlasts_setup(const ScriptStep *step)
{
    return TOKEN_IS(token_first(step->text), "SET", "RESET", "SELECT") && !step_changes_role(step);
}

static bool asks_for_default(const ScriptStep *step)
{
    return pattern_matches("^RESET\\b|^SET\\b.*\\bDEFAULT\\s*$", token_first(step->text).start);
}

bool step_resets_earlier(Arena *arena, const ScriptStep *step, const GPtrArray *steps, int count)
{
    g_autofree char *name = asks_for_default(step) ? step_subject(step) : NULL;

    while (name && count-- > 0) {
        const ScriptStep *earlier = list_at(steps, count);
        g_autofree char *reset = asks_for_default(earlier) ? step_subject(earlier) : NULL;

        if (reset && (strcmp(reset, name) == 0 || strcmp(reset, "all") == 0))
            return false;
        if (pattern_matches("(?:^|[;']|BEGIN)\\s*SET\\s|set_config|pg_settings", token_first(earlier->text).start) &&
            (strcmp(name, "all") == 0 || sql_find_sets(arena, earlier->text, name, true)->len))
            return true;
    }
    return false;
}

bool step_is_undone(const ScriptStep *step, const GPtrArray *later)
{
    bool prepares = TOKEN_IS(token_first(step->text), "PREPARE");

    EACH (char, text, later) {
        Token first = token_first(text);

        if (TOKEN_IS(first, "DISCARD") || (prepares && TOKEN_IS(first, "DEALLOCATE")) ||
            (!prepares && TOKEN_IS(first, "SET", "RESET") && step_prepares_session(&(ScriptStep){.text = text})))
            return true;
    }
    return false;
}

/* So a long script does not give each row a long session. But a PREPARE needs the settings that came before it. */
void session_add(GPtrArray *session, const ScriptStep *step)
{
    g_autofree char *subject = step_subject(step);
    bool prepares = TOKEN_IS(token_first(step->text), "PREPARE");

    if (TOKEN_IS(token_first(step->text), "DEALLOCATE", "SHOW"))
        return;
    for (guint i = session->len; subject && i-- > 0;) {
        const ScriptStep *earlier = session->pdata[i];
        g_autofree char *other = step_subject(earlier);

        if (g_strcmp0(subject, other) == 0)
            g_ptr_array_remove_index(session, i);
        else if (!prepares && TOKEN_IS(token_first(earlier->text), "PREPARE"))
            break;
    }
    g_ptr_array_add(session, (void *)step);
}
