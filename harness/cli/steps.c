/*
 * A log gets a reminder of a step that has lasted for `pause` seconds, and of the current step if no line at all has
 * been written for that long. The second rule is for long work that is made of short steps.
 */
#include "harness/cli/steps.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "harness/base/units.h"

/*
 * The time between reminders grows to this fraction of the time so far, so that a wait of hours does not fill the log.
 */
#define PAUSE_SHARE 0.05
#define LONGEST_PAUSE 300

/* When something began, and when the log last had a line about it. */
typedef struct {
    double since, written_at;
} Span;

typedef struct {
    const void *thread;
    char *text;
    Span span;
} Step;

struct Steps {
    double pause;
    GPtrArray *list; /* Step; the one that has changed last is at the end */
    char *last_line; /* that was no reminder; NULL before the first */
    Span silence;    /* since that line */
};

static void step_free(void *data)
{
    Step *step = data;

    g_free(step->text);
    g_free(step);
}

Steps *steps_new(double pause, double now)
{
    Steps *steps = g_new(Steps, 1);

    *steps = (Steps){.pause = pause,
                     .list = g_ptr_array_new_with_free_func(step_free),
                     .silence = {.since = now, .written_at = now}};
    return steps;
}

void steps_free(Steps *steps)
{
    g_ptr_array_unref(steps->list);
    g_free(steps->last_line);
    g_free(steps);
}

static Step *find_step(const Steps *steps, const void *thread)
{
    for (guint i = 0; i < steps->list->len; i++) {
        Step *step = steps->list->pdata[i];

        if (step->thread == thread)
            return step;
    }
    return NULL;
}

void steps_set(Steps *steps, const void *thread, const char *text, double now)
{
    Step *old = find_step(steps, thread);
    Span span = old ? old->span : (Span){.since = now, .written_at = now};

    if (old)
        g_ptr_array_remove(steps->list, old);
    if (!*text)
        return;
    Step *step = g_new(Step, 1);

    *step = (Step){.thread = thread, .text = g_strdup(text), .span = span};
    g_ptr_array_add(steps->list, step);
}

void steps_note_line(Steps *steps, const void *thread, const char *text, double now)
{
    Step *step = find_step(steps, thread);

    if (step)
        step->span.written_at = now;
    g_free(steps->last_line);
    steps->last_line = g_strndup(text, strcspn(text, "\n"));
    steps->silence = (Span){.since = now, .written_at = now};
}

static char *describe(const Step *step, double now)
{
    double seconds = floor(now - step->span.since);

    if (seconds < 1)
        return g_strdup(step->text);
    return g_strdup_printf("%s, %s so far", step->text, format_duration(seconds).text);
}

char *steps_latest(const Steps *steps, double now)
{
    return steps->list->len ? describe(steps->list->pdata[steps->list->len - 1], now) : g_strdup("");
}

static bool is_due(const Steps *steps, Span span, double now)
{
    return now - span.written_at >= fmax(steps->pause, fmin(PAUSE_SHARE * (now - span.since), LONGEST_PAUSE));
}

GPtrArray *steps_take_reminders(Steps *steps, double now)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    bool silent = is_due(steps, steps->silence, now);

    for (guint i = 0; i < steps->list->len; i++) {
        Step *step = steps->list->pdata[i];

        if (silent || is_due(steps, step->span, now)) {
            g_ptr_array_add(lines, describe(step, now));
            step->span.written_at = now;
        }
    }
    if (silent && !lines->len && steps->last_line)
        g_ptr_array_add(lines,
                        g_strdup_printf("still working, %s after \"%s\"",
                                        format_duration(ceil(now - steps->silence.since)).text, steps->last_line));
    if (lines->len)
        steps->silence.written_at = now;
    return lines;
}
