#include "harness/client/reference.h"

#include <glib.h>

#include "harness/protocol/jobs.h"

static void append_type(GString *text, const MemberSpec *member)
{
    static const char *const words[] = {
        [AS_TEXT] = "text", [AS_TEXTS] = "texts",      [AS_NUMBER] = "number",
        [AS_FLAG] = "flag", [AS_CHOICE] = "one of ",   [AS_STATUS] = "required: one of ",
        [AS_RECORD] = "a ", [AS_RECORDS] = "list of ", [AS_INLINE] = "the fields of ",
    };

    g_string_append(text, words[member->type]);
    if (member->choices)
        g_string_append_printf(text, "`%s`", member->choices);
    else if (member->record)
        g_string_append(text, member->record->name);
}

char *protocol_reference(void)
{
    GString *text = g_string_new(NULL);

    for (const RecordSpec *const *record = job_records; *record; record++) {
        g_string_append_printf(text, "%s### %s\n\n%s%s| field | type | meaning |\n|---|---|---|\n",
                               text->len ? "\n" : "", (*record)->name, (*record)->meaning,
                               *(*record)->meaning ? "\n\n" : "");
        for (const MemberSpec *member = (*record)->members; member->name; member++) {
            g_string_append_printf(text, member->type == AS_INLINE ? "| (%s) | " : "| `%s` | ", member->name);
            append_type(text, member);
            g_string_append_printf(text, " | %s |\n", member->meaning);
        }
    }
    return g_string_free(text, FALSE);
}
