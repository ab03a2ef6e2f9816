/* The manual pages and the completion script. */
#include "harness/cli/help.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/matrix/matrix.h"
#include "harness/report/format.h"

extern const char completion_script[];

static char *manual(Document *document, const char *name, int section, const char *what, const char *others)
{
    g_autofree char *title = g_ascii_strup(name, -1);

    document_add(document, PART_HEADING, "SEE ALSO");
    document_add(document, PART_PARAGRAPH, "%s, pgjoust-agent(1), pgbench(1), and share/doc/pgjoust.", others);
    return g_strdup_printf(".TH %s %d \"\" \"pgjoust " PGJOUST_VERSION "\"\n.nh\n.ad l\n.SH NAME\n%s \\- %s\n%s", title,
                           section, name, what, arena_take(document->arena, document_roff(document)));
}

char *help_command_manual(void)
{
    g_autoptr(Arena) arena = arena_new();
    Document *document = document_new(arena);

    document_add(document, PART_HEADING, "SYNOPSIS");
    document_add(document, PART_PARAGRAPH, "pgjoust COMMAND [ARGUMENT...] [FLAG...]");
    document_add(document, PART_HEADING, "DESCRIPTION");
    document_add(
        document, PART_PARAGRAPH,
        "pgjoust builds PostgreSQL with and without a patch, runs pgbench on both in random order, stores each "
        "trial, and prints the change with its confidence interval. A patch or a matrix is code, and runs as you.");
    document_add(document, PART_HEADING, "COMMANDS");
    for (const Command *command = commands; command->name; command++) {
        document_field(document, arena_printf(arena, "%s %s", command->name, command->arguments), "%s Flags: %s.",
                       command->summary, help_flag_names(arena, command, ", "));
        document_add(document, PART_QUOTE, "%s", command->examples);
    }
    document_add(document, PART_HEADING, "OPTIONS");
    EACH (Flag, flag, all_flags(arena))
        document_field(document, help_spelling(arena, flag), "%s", help_explanation(arena, flag));
    document_add(document, PART_HEADING, "EXIT STATUS");
    document_add(document, PART_PARAGRAPH, "%s", help_exit_codes);
    document_add(document, PART_HEADING, "FILES");
    document_field(document, "~/.local/share/pgjoust/results.db", "The results. It follows $XDG_DATA_HOME.");
    document_field(document, "~/.cache/pgjoust", "Source, builds and data. It follows $XDG_CACHE_HOME.");
    document_field(document, "share/pgjoust", "Beside pgjoust's bin: example matrices, and their JSON Schema.");
    return manual(document, "pgjoust", 1, "tell whether a PostgreSQL patch is really faster", "pgjoust-matrix(5)");
}

char *help_matrix_manual(void)
{
    g_autoptr(Arena) arena = arena_new();
    Document *document = document_new(arena);

    document_add(document, PART_HEADING, "DESCRIPTION");
    document_add(document, PART_PARAGRAPH,
                 "A matrix is a YAML file. An unknown or repeated key is an error. Paths start from its folder.");
    EACH (MatrixSection, section, matrix_sections(arena)) {
        document_add(document, PART_HEADING, "%s", arena_take(arena, g_ascii_strup(section->title, -1)));
        if (section->shorthand)
            document_add(document, PART_PARAGRAPH, "A value that is not a map stands for \"%s\".", section->shorthand);
        EACH (MatrixKey, key, section->keys)
            document_field(document, key->name, "(%s%s%s) %s%s", key->takes, key->section ? " " : "",
                           key->section ? arena_take(arena, g_ascii_strup(key->section, -1)) : "", key->meaning,
                           key->fallback ? arena_printf(arena, " Default: %s.", key->fallback) : "");
    }
    return manual(document, "pgjoust-matrix", 5, "what pgjoust builds and measures", "pgjoust(1)");
}

static const char *flag_choices(Arena *arena, const Flag *flag)
{
    if (strcmp(flag->name, "format") == 0)
        return arena_take(arena, format_names(false, " "));
    return or_empty(flag->choices);
}

char *help_completion(const char *topics)
{
    g_autoptr(Arena) arena = arena_new();
    GString *text = g_string_new(completion_script);

    g_string_append_printf(text, "\n_pgjoust_words[describe]='%s'\n", topics);
    for (const Command *command = commands; command->name; command++) {
        g_string_append_printf(text, "_pgjoust_commands+=' %s'\n_pgjoust_flags[%s]='%s --help'\n", command->name,
                               command->name, help_flag_names(arena, command, " "));
        if (strstr(command->arguments, "ID"))
            g_string_append_printf(text, "_pgjoust_words[%s]=ID\n", command->name);
    }
    EACH (Flag, flag, all_flags(arena)) {
        if (flag->value)
            g_string_append_printf(text, "_pgjoust_words['--%s']='%s'\n", flag->name, flag_choices(arena, flag));
    }
    return g_string_free(text, FALSE);
}
