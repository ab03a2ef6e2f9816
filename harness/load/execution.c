#include "harness/load/execution.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/load/replica.h"

/* How much of a long line is shown on either side of an error. */
#define CONTEXT 40

/* The file of that name. */
extern const char counters_sql[];

/* The counters are first read in the opening, so that what their query itself needs is cached from then on. */
static void add_counters(const Actions *actions, const char *list)
{
    EACH (SqlStatement, statement, sql_split(actions->arena, "", counters_sql, NULL, NULL))
        actions_add(actions, list, strcmp(list, "opening") == 0 ? "sql" : "ask", statement->text);
}

GPtrArray *actions_of(Arena *arena, const Load *load)
{
    const Workload *workload = load->workload;
    Actions actions = {arena, arena_list(arena)};

    replica_add_opening(&actions, workload);
    if (!workload->executed)
        return actions.all;
    actions_add(&actions, "opening", "sql", "SELECT setseed(0)");
    EACH (char, name, workload->sizes)
        actions_add(&actions, "sizes", "ask",
                    arena_printf(arena, "SELECT 'size=' || pg_table_size(%s)", sql_literal(arena, name)));
    if (replica_is_timed(workload)) {
        replica_add_execution(&actions, load);
        return actions.all;
    }
    add_counters(&actions, "opening");
    add_counters(&actions, "counters");
    EACH (SqlStatement, statement, actions_statements(arena, workload, workload->reset))
        actions_add_statement(&actions, "before", "reset", "", workload->reset, statement);
    workload->driver->add_work(&actions, load, "timed");
    return actions.all;
}

void actions_request(Message *request, const Load *load)
{
    g_autoptr(Arena) arena = arena_new();

    replica_request(request, load->workload);
    if (load->workload->executed)
        message_add(request, "protocol", load->workload->protocol);
    EACH (Action, action, actions_of(arena, load)) {
        g_autoptr(GString) value = g_string_new(action->verb);

        EACH (char, word, action->words)
            g_string_append(g_string_append_c(value, '\0'), word);
        message_add_bytes(request, action->list, value->str, value->len);
    }
}

static const Action *failed_action(Arena *arena, const Load *load, const Message *result)
{
    long long number = message_get_int(result, "failed_action", 0);

    EACH (Action, action, actions_of(arena, load)) {
        if (strcmp(action->list, message_get(result, "failed_list", "")) == 0 && number-- == 0)
            return action;
    }
    return NULL;
}

/* Adds the line of the error, with a mark below its place, and returns its number. `position` counts from 1. */
static int append_place(GString *text, const Action *action, long long position)
{
    const char *sql = (const char *)list_at(action->words, 0) + action->prefix;
    const char *at =
        g_utf8_offset_to_pointer(sql, (glong)CLAMP(position - 1 - action->prefix, 0, g_utf8_strlen(sql, -1)));
    const char *start = at, *end = at;
    int line = action->line, before = 0;

    for (const char *c = sql; c < at; c++)
        line += *c == '\n';
    for (; start > sql && start[-1] != '\n' && before < CONTEXT; before++)
        start = g_utf8_prev_char(start);
    for (int shown = before; *end && *end != '\n' && shown < 2 * CONTEXT; shown++)
        end = g_utf8_next_char(end);
    g_autofree char *label = g_strdup_printf("LINE %d: %s", line, start > sql && start[-1] != '\n' ? "..." : "");
    g_autofree char *excerpt = g_strdelimit(g_strndup(start, (gsize)(end - start)), "\t", ' ');

    g_string_append_printf(text, "\n%s%s%s", label, excerpt, *end && *end != '\n' ? "..." : "");
    if (position > 0)
        g_string_append_printf(text, "\n%*s^", (int)strlen(label) + before, "");
    return line;
}

const char *actions_failure(Arena *arena, const Load *load, const Message *result, const char **origin)
{
    static const char *const parts[][2] = {{"error_D", "DETAIL"}, {"error_H", "HINT"}, {"error_W", "CONTEXT"}};
    const Action *action = failed_action(arena, load, result);
    g_autoptr(GString) text = g_string_new(NULL);

    *origin = action && action->source ? action->source->origin : load->workload->origin;
    if (!action || !message_find(result, "error_M", NULL))
        return NULL;
    g_string_printf(text, "%s:  %s", message_get(result, "error_V", "ERROR"), message_get(result, "error_M", ""));
    int line = action->source ? append_place(text, action, message_get_int(result, "error_P", 0)) : 0;

    if (action->source && action->source->path)
        *origin = arena_printf(arena, "%s:%d", action->source->path, line);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (message_find(result, parts[i][0], NULL))
            g_string_append_printf(text, "\n%s:  %s", parts[i][1], message_get(result, parts[i][0], ""));
    }
    return arena_take(arena, text_printable(text->str));
}
