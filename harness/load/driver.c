#include "harness/load/driver.h"

#include <math.h>

#include "harness/base/text.h"

/* The output may quote the user's data, which need not be UTF-8. */
#define BY_LINE (G_REGEX_MULTILINE | G_REGEX_RAW)

extern const Driver sysbench_driver, statement_driver, command_driver;

const Driver *const drivers[] = {&pgbench_driver, &sysbench_driver, &statement_driver, &command_driver, NULL};

int driver_given_scale(const Workload *workload, int most_clients)
{
    (void)most_clients;
    return workload->scale;
}

void words_add(Words *words, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_ptr_array_add(words->list, arena_take(words->arena, g_strdup_vprintf(format, arguments)));
    va_end(arguments);
}

double driver_figure(DriverOutput *output, const char *pattern, double fallback)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, BY_LINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    if (!g_regex_match(regex, output->text, 0, &match))
        return fallback;
    double number = text_match_number(match, 1, NAN);

    output->repeated |= g_match_info_next(match, NULL);
    return number;
}

bool driver_says(const DriverOutput *output, const char *pattern)
{
    return g_regex_match_simple(pattern, output->text, BY_LINE, 0);
}

GPtrArray *driver_progress(Arena *arena, const Driver *driver, const char *output)
{
    g_autoptr(GRegex) regex = g_regex_new(driver->progress, BY_LINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GPtrArray *points = arena_list(arena);

    for (g_regex_match(regex, output, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        ProgressPoint *point = ARENA_NEW(arena, ProgressPoint, 1);

        *point = (ProgressPoint){text_match_number(match, 1, NAN), text_match_number(match, 2, NAN),
                                 text_match_number(match, 3, NAN)};
        g_ptr_array_add(points, point);
    }
    return points;
}
