/* Help and the reference, from the tables of commands and flags. */
#include "harness/cli/command.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/cli/output.h"
#include "harness/matrix/matrix.h"

static const char exit_codes[] = "Exit codes: 0 done, 1 failed, 2 bad usage or input, 3 a regression under "
                                 "--fail-on-regression, 130 interrupted or cancelled.";

static const char *spelling(Arena *arena, const Flag *flag)
{
    return arena_printf(arena, "--%s%s%s", flag->name, flag->value ? " " : "", flag->value ? flag->value : "");
}

static const char *explanation(Arena *arena, const Flag *flag)
{
    return arena_printf(arena, "%s%s", flag->help, flag->repeats ? " May be repeated." : "");
}

char *help_text(const Command *command)
{
    g_autoptr(Arena) arena = arena_new();
    Document *document = document_new(arena);

    if (!command) {
        document_add(document, PART_PARAGRAPH,
                     "pgjoust tells whether a PostgreSQL patch is really faster, and which "
                     "constants it should ship with.");
        Part *table = document_table(document, "Usage: pgjoust COMMAND [ARGUMENT...] [FLAG...]", "ll");

        for (command = commands; command->name; command++)
            DOCUMENT_ROW(document, table, command->name, command->summary);
        document_add(document, PART_PARAGRAPH, "\"pgjoust COMMAND --help\" has the flags and examples. %s", exit_codes);
        return document_text(document);
    }
    document_add(document, PART_PARAGRAPH, "Usage: pgjoust %s %s [FLAG...]", command->name, command->arguments);
    Part *table = document_table(document, command->summary, "ll");

    EACH (Flag, flag, command_flags(arena, command))
        DOCUMENT_ROW(document, table, spelling(arena, flag), explanation(arena, flag));

    g_autofree char *text = document_text(document);
    g_autoptr(GString) examples = g_string_new(command->examples);

    g_string_replace(examples, "\n", "\n  ", 0);
    return g_strdup_printf("%s\nExamples:\n  %s\n", text, examples->str);
}

char *help_reference(void)
{
    g_autoptr(Arena) arena = arena_new();
    Document *document = document_new(arena);

    document_add(document, PART_PARAGRAPH, "%s", exit_codes);
    for (const Command *command = commands; command->name; command++) {
        GPtrArray *names = arena_list(arena);

        EACH (Flag, flag, command_flags(arena, command))
            g_ptr_array_add(names, arena_printf(arena, "--%s", flag->name));
        document_add(document, PART_HEADING, "%s%s%s", command->name, *command->arguments ? " " : "",
                     command->arguments);
        document_add(document, PART_PARAGRAPH, "%s Flags: %s.", command->summary,
                     arena_take(arena, text_join(names, ", ")));
        document_add(document, PART_QUOTE, "%s", command->examples);
    }
    document_add(document, PART_HEADING, "Flags");
    Part *table = document_table(document, NULL, "ll");

    DOCUMENT_ROW(document, table, "flag", "meaning");
    for (const Flag *flag = flags; flag->name; flag++)
        DOCUMENT_ROW(document, table, spelling(arena, flag), explanation(arena, flag));
    return document_markdown(document);
}

bool command_describe(Call *call, GError **error)
{
    static const struct {
        const char *name;
        char *(*text)(void);
    } topics[] = {{"commands", help_reference}, {"matrix", matrix_reference}, {"schema", matrix_schema}};

    for (size_t i = 0; i < G_N_ELEMENTS(topics); i++) {
        if (strcmp(topics[i].name, list_at(call->arguments, 0)) == 0)
            return output_text(call, arena_take(call->arena, topics[i].text()), error);
    }
    return error_set(error, ERROR_INPUT, "describe takes %s", call->command->arguments);
}
