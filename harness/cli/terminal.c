#include "harness/cli/terminal.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "harness/base/text.h"
#include "harness/base/units.h"

#define BAR_WIDTH 16

static struct {
    GMutex lock;
    bool interactive, drawn;
    int done, total;
    double ends_at;
    char status[256];
} terminal;

static void erase(void)
{
    if (terminal.drawn)
        fputs("\r\033[K", stderr);
    terminal.drawn = false;
}

static Label time_left(void)
{
    return format_duration(MAX((int)(terminal.ends_at - clock_seconds()), 1));
}

static void draw(void)
{
    struct winsize size = {0};
    g_autoptr(GString) line = g_string_new(NULL);

    if (!terminal.interactive)
        return;
    if (terminal.total) {
        for (int i = 0; i < BAR_WIDTH; i++)
            g_string_append_c(line, i < BAR_WIDTH * terminal.done / terminal.total ? '#' : '.');
        g_string_append_printf(line, " %d/%d, %s left  ", terminal.done, terminal.total, time_left().text);
    }
    g_string_append(line, terminal.status);
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    fprintf(stderr, "\r%.*s\033[K", size.ws_col ? size.ws_col - 1 : 79, line->str);
    terminal.drawn = true;
}

/* The first line gets the label. A detail or a hint has its own, and any other line is quoted output. */
static void print_message(const char *label, const char *message)
{
    g_autofree char *shown = text_without_credentials(message), *safe = text_printable(shown);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(safe), "\n", -1);

    erase();
    for (char **line = lines; *line; line++) {
        if (line == lines || g_str_has_prefix(*line, "detail: ") || g_str_has_prefix(*line, "hint: "))
            fprintf(stderr, "pgjoust: %s%s\n", line == lines ? label : "", *line);
        else
            fprintf(stderr, "    %s\n", *line);
    }
}

static void on_notice(void *context, NoticeKind kind, const char *text)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&terminal.lock);

    (void)context;
    if (kind == NOTICE_STATUS) {
        g_autofree char *shown = text_without_credentials(text), *safe = text_printable(shown),
                        *plain = g_str_to_ascii(safe, "C");

        g_strlcpy(terminal.status, g_strdelimit(plain, "\n\t", ' '), sizeof terminal.status);
    } else if (kind != NOTICE_TRIAL) {
        print_message(kind == NOTICE_WARNING ? "warning: " : "", text);
    } else if (!terminal.interactive) {
        g_autofree char *label = terminal.total ? g_strdup_printf("[%s left] ", time_left().text) : g_strdup("");

        print_message(label, text);
    }
    draw();
}

static void on_progress(void *context, int done, int total, double seconds_left)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&terminal.lock);

    (void)context;
    terminal.done = done;
    terminal.total = total;
    terminal.ends_at = clock_seconds() + seconds_left;
    draw();
}

const Notifier *terminal_notifier(void)
{
    static const Notifier notifier = {on_notice, on_progress, NULL};

    terminal.interactive = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    return &notifier;
}

void terminal_clear(void)
{
    erase();
    terminal.total = 0;
    terminal.status[0] = '\0';
}

void terminal_error(const GError *error)
{
    print_message(error_is(error, ERROR_INTERRUPTED) ? "" : "error: ", error->message);
}
