#include "harness/history/figures.h"

#include <math.h>

#include "harness/report/section/words.h"

const char *figure_change(Arena *arena, double change)
{
    return arena_copy(arena, words_change(&(Report){.arena = arena}, change).text);
}

const char *figure_interval(Arena *arena, StatsInterval interval)
{
    return words_interval(&(Report){.arena = arena}, interval);
}

const char *figure_both(Arena *arena, StatsInterval interval)
{
    return arena_printf(arena, "%s (%s)", figure_change(arena, interval.change), figure_interval(arena, interval));
}

const char *figure_number(Arena *arena, double change)
{
    return isfinite(change) ? arena_printf(arena, "%.3f", 100 * change) : "";
}
