#include "harness/report/section/command_line.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/report/document/document.h"

/* The rest of a line is for a closing quote, a space and a backslash. */
#define ROOM (DOCUMENT_WIDTH - 3)

#define END_OF_INPUT "EOF"

static int column_of(const GString *command)
{
    const char *newline = strrchr(command->str, '\n');

    return (int)g_utf8_strlen(newline ? newline + 1 : command->str, -1);
}

/* An interactive shell expands "!" even within double quotes. */
static bool fits_double_quotes(const char *word)
{
    return !g_regex_match_simple("[\"$`\\\\]|![^ =]", word, G_REGEX_RAW, 0);
}

bool command_line_is_plain(const char *word)
{
    g_autofree char *printable = text_printable(word);

    return strcmp(printable, word) == 0 && (fits_double_quotes(word) || !strchr(word, '\''));
}

/*
 * Where a line is full, it goes on after a backslash, which a shell removes. Single quotes are closed around that.
 * A line is broken after a space, unless a word is longer than a whole line.
 */
static void append_exactly(GString *command, const char *text, const char *quote)
{
    int column = column_of(command);

    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        int word = at > text && at[-1] == ' ' ? (int)g_utf8_strlen(at, (gssize)strcspn(at, " \n")) : 0;

        if (*at != '\n' && (column >= ROOM || (column + word > ROOM && word < ROOM))) {
            g_string_append(command, *quote == '\'' ? "'\\\n'" : "\\\n");
            column = column_of(command);
        }
        g_string_append_len(command, at, g_utf8_next_char(at) - at);
        column = *at == '\n' ? 0 : column + 1;
    }
}

void command_line_add(GString *command, const char *word, const char *value, bool sql)
{
    const char *text = value ? value : word;
    g_autofree char *quoted = text_shell_word(text);
    bool bare = strcmp(quoted, text) == 0;
    const char *quote = bare ? "" : strchr(text, '\'') || (sql && fits_double_quotes(text)) ? "\"" : "'";
    int length = (value ? (int)strlen(word) + 1 : 0) + (int)g_utf8_strlen(text, -1) + (int)strlen(quote);

    g_string_append(command, (sql && !bare) || column_of(command) + 1 + length > ROOM ? " \\\n  " : " ");
    if (value)
        g_string_append_printf(command, "%s ", word);
    g_string_append(command, quote);
    append_exactly(command, text, quote);
    g_string_append(command, quote);
}

/*
 * A line that is too long is broken by a backslash. The shell removes that only in an unquoted here-document, so
 * special characters are then escaped.
 */
void command_line_add_input(GString *command, const char *text)
{
    if (!g_regex_match_simple("^.{" G_STRINGIFY(DOCUMENT_WIDTH) "}.", text, G_REGEX_MULTILINE, 0)) {
        g_string_append_printf(command, " <<'" END_OF_INPUT "'\n%s" END_OF_INPUT, text);
        return;
    }
    g_string_append(command, " <<" END_OF_INPUT "\n");
    for (int column = 0; *text; text = g_utf8_next_char(text)) {
        bool special = strchr("\\$`", *text);

        if (column >= ROOM && *text != '\n') {
            g_string_append(command, "\\\n");
            column = 0;
        }
        g_string_append_len(g_string_append(command, special ? "\\" : ""), text, g_utf8_next_char(text) - text);
        column = *text == '\n' ? 0 : column + 1 + special;
    }
    g_string_append(command, END_OF_INPUT);
}
