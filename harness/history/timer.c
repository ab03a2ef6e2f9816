#include "harness/history/timer.h"

#include <string.h>

#include "harness/base/files.h"

#define PLAIN G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "/._+-=:,"

/* Vixie cron's MAX_COMMAND, with its final NUL. */
#define CRON_LIMIT 1000

bool timer_parse_time(const char *text, Timer *timer, GError **error)
{
    if (!g_regex_match_simple("^([01]?[0-9]|2[0-3]):[0-5][0-9]$", text, G_REGEX_DOLLAR_ENDONLY, 0))
        return error_at(error, "--at", "\"%s\" is no time of day such as 02:30", text);
    timer->hour = (int)g_ascii_strtoll(text, NULL, 10);
    timer->minute = (int)g_ascii_strtoll(strchr(text, ':') + 1, NULL, 10);
    return true;
}

static const char *command_of(const Timer *timer)
{
    return list_at(timer->words, 1);
}

static bool is_plain(const char *word)
{
    return *word && !word[strspn(word, PLAIN)];
}

/* systemd reads C escapes in quotes, then expands % everywhere, and $ in all but the program's path. */
static void add_unit_word(GString *out, const char *word, bool is_program)
{
    bool valid = g_utf8_validate(word, -1, NULL);
    const char *quote = is_plain(word) ? "" : "\"";

    g_string_append(out, quote);
    for (const char *c = word; *c; c++) {
        if (g_ascii_iscntrl(*c) || ((guchar)*c >= 0x80 && !valid))
            g_string_append_printf(out, "\\x%02x", (guchar)*c);
        else if (*c == '"' || *c == '\\')
            g_string_append_printf(out, "\\%c", *c);
        else if (*c == '%' || (*c == '$' && !is_program))
            g_string_append_printf(out, "%c%c", *c, *c);
        else
            g_string_append_c(out, *c);
    }
    g_string_append(out, quote);
}

static const char *service_unit(Arena *arena, const Timer *timer, GError **error)
{
    const char *program = list_at(timer->words, 0);
    g_autoptr(GString) line = g_string_new(NULL);

    if (g_regex_match_simple("[\"'\\\\[:cntrl:]]", program, G_REGEX_RAW, 0)) {
        error_set(error, ERROR_INPUT, "systemd does not run a program with a quote or a backslash in its path: %s",
                  program);
        return NULL;
    }
    for (int i = 0; i < list_length(timer->words); i++) {
        g_string_append(line, i ? " " : "");
        add_unit_word(line, list_at(timer->words, i), i == 0);
    }
    /* With KillMode=mixed, systemd sends SIGTERM to pgjoust alone, which then ends its agents in good order. */
    return arena_printf(arena,
                        "[Unit]\nDescription=pgjoust's %s experiments\n\n"
                        "[Service]\nType=oneshot\nKillMode=mixed\nExecStart=%s\n",
                        command_of(timer), line->str);
}

/* Not Persistent: a night that was missed would be measured by day, when the machine has other work. */
static const char *calendar_unit(Arena *arena, const Timer *timer)
{
    return arena_printf(arena,
                        "[Unit]\nDescription=Start pgjoust's %s experiments\n\n"
                        "[Timer]\nOnCalendar=*-*-* %02d:%02d:00\n\n[Install]\nWantedBy=timers.target\n",
                        command_of(timer), timer->hour, timer->minute);
}

bool timer_write_units(Arena *arena, const Timer *timer, const char *folder, const Notifier *notifier, GError **error)
{
    const char *service = service_unit(arena, timer, error), *calendar = calendar_unit(arena, timer);
    const char *stem =
        folder ? arena_printf(arena, "%s/pgjoust-%s", arena_take(arena, files_resolve(folder, NULL)), command_of(timer))
               : arena_printf(arena, "%s/systemd/user/pgjoust-%s", g_get_user_config_dir(), command_of(timer));

    /* The service may hold a webhook's URL, so only the user may read it. */
    if (!service || !files_write(arena_printf(arena, "%s.service", stem), service, strlen(service), 0600, error) ||
        !files_write(arena_printf(arena, "%s.timer", stem), calendar, strlen(calendar), 0644, error))
        return false;
    notify(notifier, NOTICE_EVENT,
           "wrote %s.service and .timer\nhint: To start it: systemctl --user daemon-reload && systemctl --user enable "
           "--now pgjoust-%s.timer\nhint: To let it run while you are logged out: loginctl enable-linger",
           stem, command_of(timer));
    return true;
}

/*
 * cron ends a command at a % with no backslash before it. Some crons also turn two backslashes into one, so a backslash
 * is kept apart from whatever follows by a pair of quotes.
 */
static void add_cron_word(GString *out, const char *word)
{
    const char *quote = is_plain(word) ? "" : "'";

    g_string_append(out, quote);
    for (const char *c = word; *c; c++) {
        const char *escaped = *c == '\'' ? "'\"'\"'" : *c == '\\' ? "\\''" : *c == '%' ? "\\%" : NULL;

        g_string_append_len(out, escaped ? escaped : c, escaped ? -1 : 1);
    }
    g_string_append(out, quote);
}

const char *timer_cron_line(Arena *arena, const Timer *timer, const char *log, GError **error)
{
    g_autoptr(GString) command = g_string_new(NULL);

    EACH (char, word, timer->words) {
        add_cron_word(command, word);
        g_string_append_c(command, ' ');
    }
    g_string_append(command, ">>");
    add_cron_word(command, log);
    g_string_append(command, " 2>&1");
    if (strpbrk(command->str, "\r\n"))
        error_set(error, ERROR_INPUT, "a cron line cannot hold a line break\nhint: Use --timer systemd.");
    else if (command->len >= CRON_LIMIT)
        error_set(error, ERROR_INPUT,
                  "the command is too long for cron\ndetail: It has %zu characters, and cron takes %d.\nhint: Use "
                  "--timer systemd, or put the command in a script.",
                  command->len, CRON_LIMIT - 1);
    else
        return arena_printf(arena, "%d %d * * * %s\n", timer->minute, timer->hour, command->str);
    return NULL;
}
