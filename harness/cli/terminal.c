#include "harness/cli/terminal.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/cli/steps.h"

#define BAR_WIDTH 16

/* Between reminders in a log, unless $PGJOUST_PROGRESS gives another time. */
#define DEFAULT_PAUSE_SECONDS 20
#define LEAST_PAUSE_SECONDS 0.1

static struct {
    GMutex lock; /* guards the rest */
    bool interactive, drawn;
    int done, total;
    double ends_at, pause;

    /*
     * This state lasts from a notice until terminal_clear(). The ticker thread shows that time passes when no notice
     * comes.
     */
    Steps *steps;
    GThread *ticker;
    GCond cleared;
} terminal;

#define WITH_TERMINAL() G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&terminal.lock)

static void erase(void)
{
    if (terminal.drawn)
        fputs("\r\033[K", stderr);
    terminal.drawn = false;
}

static bool knows_time_left(void)
{
    return terminal.total && !isnan(terminal.ends_at);
}

static Label time_left(void)
{
    return format_duration(MAX((int)(terminal.ends_at - clock_seconds()), 1));
}

static void draw(void)
{
    struct winsize size = {0};
    g_autoptr(GString) line = g_string_new(NULL);

    if (!terminal.interactive || !terminal.steps)
        return;
    g_autofree char *step = steps_latest(terminal.steps, clock_seconds());

    if (terminal.total) {
        for (int i = 0; i < BAR_WIDTH; i++)
            g_string_append_c(line, i < BAR_WIDTH * terminal.done / terminal.total ? '#' : '.');
        g_string_append_printf(line, " %d/%d", terminal.done, terminal.total);
        if (knows_time_left())
            g_string_append_printf(line, ", %s left", time_left().text);
        g_string_append(line, "  ");
    }
    g_string_append(line, step);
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

/* Prints progress as a line, where standard error is no terminal and so has no bar. */
static void print_progress(const char *text)
{
    g_autofree char *label = knows_time_left() ? g_strdup_printf("[%s left] ", time_left().text) : g_strdup("");

    print_message(label, text);
}

static void remind(void)
{
    g_autoptr(GPtrArray) lines = steps_take_reminders(terminal.steps, clock_seconds());

    for (guint i = 0; i < lines->len; i++)
        print_progress(lines->pdata[i]);
}

static void *tick(void *context)
{
    WITH_TERMINAL();

    (void)context;
    while (terminal.steps) {
        if (terminal.interactive)
            draw();
        else
            remind();
        g_cond_wait_until(&terminal.cleared, &terminal.lock,
                          g_get_monotonic_time() + (gint64)(MIN(terminal.pause, 1) * G_TIME_SPAN_SECOND));
    }
    return NULL;
}

static void start_ticking(void)
{
    if (terminal.steps)
        return;
    terminal.steps = steps_new(terminal.pause, clock_seconds());
    terminal.ticker = g_thread_new("progress", tick, NULL);
}

static void on_notice(void *context, NoticeKind kind, const char *text)
{
    WITH_TERMINAL();

    (void)context;
    start_ticking();
    if (kind == NOTICE_STATUS) {
        g_autofree char *shown = text_without_credentials(text), *safe = text_printable(shown),
                        *plain = g_str_to_ascii(safe, "C");

        steps_set(terminal.steps, g_thread_self(), g_strdelimit(plain, "\n\t", ' '), clock_seconds());
    } else {
        steps_note_line(terminal.steps, g_thread_self(), text, clock_seconds());
    }
    if (kind == NOTICE_EVENT || kind == NOTICE_WARNING)
        print_message(kind == NOTICE_WARNING ? "warning: " : "", text);
    else if (kind == NOTICE_TRIAL && !terminal.interactive)
        print_progress(text);
    draw();
}

static void on_progress(void *context, int done, int total, double seconds_left)
{
    WITH_TERMINAL();

    (void)context;
    start_ticking();
    terminal.done = done;
    terminal.total = total;
    terminal.ends_at = clock_seconds() + seconds_left;
    draw();
}

static void lock_terminal(void)
{
    g_mutex_lock(&terminal.lock);
}

static void unlock_terminal(void)
{
    g_mutex_unlock(&terminal.lock);
}

const Notifier *terminal_notifier(void)
{
    static const Notifier notifier = {.notice = on_notice, .progress = on_progress};
    const char *wanted = g_getenv("PGJOUST_PROGRESS");
    double pause;

    terminal.interactive = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    terminal.pause = DEFAULT_PAUSE_SECONDS;
    if (wanted && *wanted) {
        if (parse_duration(wanted, &pause) && pause >= LEAST_PAUSE_SECONDS)
            terminal.pause = pause;
        else
            print_message("warning: ", "$PGJOUST_PROGRESS is ignored: it takes a time of at least 100ms, such as 1m");
    }
    /* A download runs in a forked child, which must not inherit a lock that the ticker holds inside a library. */
    pthread_atfork(lock_terminal, unlock_terminal, unlock_terminal);
    return &notifier;
}

void terminal_clear(void)
{
    lock_terminal();
    GThread *ticker = g_steal_pointer(&terminal.ticker);

    erase();
    terminal.total = 0;
    g_clear_pointer(&terminal.steps, steps_free);
    g_cond_signal(&terminal.cleared);
    unlock_terminal();
    if (ticker)
        g_thread_join(ticker);
}

void terminal_error(const GError *error)
{
    terminal_clear();
    print_message(error_is(error, ERROR_INTERRUPTED) ? "" : "error: ", error->message);
}
