#include "harness/load/answer_text.h"

#include <string.h>

const char *answer_text_write(Arena *arena, const AnswersResult *answers)
{
    GString *text = g_string_new(NULL);
    Message message = {0};

    record_encode(&AnswersResult_spec, answers, &message);
    for (const Field *field = message.fields; field < message.fields + message.count; field++) {
        g_autofree char *value = g_strescape(buffer_text(&field->value), NULL);

        g_string_append_printf(text, "%s=%s\n", buffer_text(&field->name), value);
    }
    message_clear(&message);
    return arena_take(arena, g_string_free(text, FALSE));
}

const AnswersResult *answer_text_read(Arena *arena, const char *text)
{
    if (!text)
        return NULL;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    AnswersResult *answers = ARENA_NEW(arena, AnswersResult, 1);
    Message message = {0};

    for (char **line = lines; *line; line++) {
        char *equals = strchr(*line, '=');

        if (!equals)
            continue;
        g_autofree char *value = g_strcompress(equals + 1);

        *equals = '\0';
        message_add(&message, *line, value);
    }
    bool ok = record_decode(&AnswersResult_spec, &message, answers, arena_own(arena, g_new0(Pool, 1), pool_free),
                            &(Fault){0});

    message_clear(&message);
    return ok ? answers : NULL;
}
