#include "harness/cli/help.h"

#include "harness/base/text.h"
#include "harness/report/document/document.h"

const char help_exit_codes[] = "Exit codes: 0 done, 1 failed, 2 bad usage or input, 3 a regression under "
                               "--fail-on-regression, 130 interrupted or cancelled.";

const char *help_spelling(Arena *arena, const Flag *flag)
{
    return arena_printf(arena, "%s--%s%s%s", flag->letter ? arena_printf(arena, "-%c, ", flag->letter) : "", flag->name,
                        flag->value ? " " : "", or_empty(flag->value));
}

const char *help_explanation(Arena *arena, const Flag *flag)
{
    return arena_printf(arena, "%s%s", flag->help, flag->repeats ? " May be repeated." : "");
}

const char *help_flag_names(Arena *arena, const Command *command, const char *separator)
{
    GPtrArray *names = arena_list(arena);

    EACH (Flag, flag, command_flags(arena, command))
        g_ptr_array_add(names, arena_printf(arena, "--%s", flag->name));
    return arena_take(arena, text_join(names, separator));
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
        document_add(document, PART_PARAGRAPH, "\"pgjoust COMMAND --help\" has the flags and examples. %s",
                     help_exit_codes);
        return document_text(document);
    }
    document_add(document, PART_PARAGRAPH, "Usage: pgjoust %s %s [FLAG...]", command->name, command->arguments);
    Part *table = document_table(document, command->summary, "ll");

    EACH (Flag, flag, command_flags(arena, command))
        DOCUMENT_ROW(document, table, help_spelling(arena, flag), help_explanation(arena, flag));

    g_autofree char *text = document_text(document);
    g_autoptr(GString) examples = g_string_new(command->examples);

    g_string_replace(examples, "\n", "\n  ", 0);
    return g_strdup_printf("%s\nExamples:\n  %s\n", text, examples->str);
}

char *help_reference(void)
{
    g_autoptr(Arena) arena = arena_new();
    Document *document = document_new(arena);

    document_add(document, PART_PARAGRAPH, "%s", help_exit_codes);
    Part *table = document_table(document, NULL, "ll");

    DOCUMENT_ROW(document, table, "command", "does");
    for (const Command *command = commands; command->name; command++)
        DOCUMENT_ROW(document, table, g_strchomp(arena_printf(arena, "%s %s", command->name, command->arguments)),
                     command->summary);
    document_add(document, PART_HEADING, "Flags");
    table = document_table(document, NULL, "ll");
    DOCUMENT_ROW(document, table, "flag", "meaning");
    EACH (Flag, flag, all_flags(arena))
        DOCUMENT_ROW(document, table, help_spelling(arena, flag), help_explanation(arena, flag));
    return document_markdown(document);
}
