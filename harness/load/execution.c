#include "harness/load/execution.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/load/closing.h"
#include "harness/load/kind.h"
#include "harness/load/replica.h"

/* How much of a long line is shown on either side of an error. */
#define CONTEXT 40

/* Action */
static GPtrArray *actions_of(Arena *arena, const Load *load)
{
    const WorkEngine *engine = load->workload->kind->engine;
    Actions actions = {.arena = arena, .all = arena_list(arena)};

    replica_add_opening(&actions, load->workload);
    if (engine->add_actions)
        engine->add_actions(&actions, load);
    /* These come last in the opening, since they may give up the rights that the rest needs. */
    EACH (SqlStatement, statement, actions_statements(arena, load->workload, load->workload->session))
        actions_add_statement(&actions, LIST_OPENING, VERB_SQL, "", load->workload->session, statement);
    closing_add(&actions, load->workload);
    return actions.all;
}

void actions_request(Arena *arena, const Load *load, SideRequest *side)
{
    const GPtrArray *actions = actions_of(arena, load);

    side->actions.items = ARENA_NEW(arena, ActionRequest, actions->len);
    EACH (Action, action, actions)
        side->actions.items[side->actions.count++] =
            (ActionRequest){.list = action->list,
                            .verb = action->verb,
                            .words = texts_of(action->words),
                            .answer = action->answer,
                            .input = action->rows ? action->rows->sha256 : NULL,
                            .deducted = action->deducted};
}

/*
 * Adds the line of the error, with a mark below its place, and returns its number. The action starts on `line`, and
 * `position` counts from 1.
 */
static int append_place(GString *text, const Action *action, int line, long long position)
{
    const char *sql = (const char *)list_at(action->words, 0) + action->prefix;
    const char *at =
        g_utf8_offset_to_pointer(sql, (glong)CLAMP(position - 1 - action->prefix, 0, g_utf8_strlen(sql, -1)));
    const char *start = at, *end = at;
    int before = 0;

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

const char *actions_failure(Arena *arena, const Load *load, const ActionFailure *failure, const char **origin)
{
    const GPtrArray *actions = actions_of(arena, load);
    bool known = failure && failure->action >= 0 && failure->action < actions->len;
    const Action *action = known ? list_at(actions, (int)failure->action) : NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    int line = action ? action->line : 0;
    const InputFile *source = action && action->source ? input_source(action->source, &line) : NULL;

    *origin = source ? source->origin : load->workload->origin;
    if (!action || !failure->message)
        return NULL;
    const char *const parts[][2] = {
        {"DETAIL", failure->detail}, {"HINT", failure->hint}, {"CONTEXT", failure->context}};

    g_string_printf(text, "%s:  %s", failure->severity ? failure->severity : "ERROR", failure->message);
    line = source ? append_place(text, action, line, failure->position) : 0;
    if (source && source->path)
        *origin = arena_printf(arena, "%s:%d", source->path, line);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (parts[i][1])
            g_string_append_printf(text, "\n%s:  %s", parts[i][0], parts[i][1]);
    }
    return arena_take(arena, text_printable(text->str));
}
