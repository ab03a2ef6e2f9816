#include "harness/reach/lines.h"

#include <glib.h>
#include <string.h>

/* The text after the line that has the path. */
static const char *find_source(const char *table, const char *path)
{
    g_autofree char *heading = g_strconcat("\n", path, "\n", NULL);
    const char *found;

    if (g_str_has_prefix(table, heading + 1))
        return table + strlen(heading + 1);
    found = strstr(table, heading);
    return found ? found + strlen(heading) : NULL;
}

static int read_number(char **at)
{
    guint64 number = g_ascii_isdigit(**at) ? g_ascii_strtoull(*at, at, 10) : 0;

    return (int)MIN(number, G_MAXINT);
}

LineRuns *lines_read(const char *table, const char *path, int last_line)
{
    char *at = table ? (char *)find_source(table, path) : NULL;
    LineRuns *lines = at ? g_new0(LineRuns, (gsize)last_line + 1) : NULL, line = {0};

    while (at && *at++ == ' ') {
        int number = read_number(&at);

        if (*at != '=')
            line = (LineRuns){.has_code = true};
        for (; *at == ' ' && line.count < PROTOCOL_MOST_PER_LINE; line.count++) {
            at++;
            line.best[line.count].candidate = read_number(&at);
            at += *at == ':';
            line.best[line.count].runs = g_ascii_isdigit(*at) ? (double)g_ascii_strtoull(at, &at, 10) : 0;
        }
        if (number <= last_line)
            lines[number] = line;
        at = strchr(at, '\n');
        at = at ? at + 1 : NULL;
    }
    return lines;
}
