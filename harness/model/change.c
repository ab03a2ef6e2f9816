#include "harness/model/change.h"

#include <math.h>

/* From +100% on, a decimal only takes room. */
static Label whole_percent(double change)
{
    Label label;

    g_snprintf(label.text, sizeof label.text, "%+.0f%%", 100 * change);
    return label;
}

Label change_text(double change, bool ratio)
{
    if (isnan(change))
        return (Label){"-"};
    if (!ratio && change >= 1 && isfinite(change))
        return whole_percent(change);
    return ratio ? format_fixed(1 + change, 3, "") : format_change(change);
}

const char *change_bounds(Arena *arena, StatsInterval interval, bool ratio)
{
    if (isnan(interval.low) || isnan(interval.high))
        return "-";
    return arena_printf(arena, "%s .. %s", change_text(interval.low, ratio).text,
                        interval.high > 1000 ? (ratio ? ">1000" : ">100000%") : change_text(interval.high, ratio).text);
}

const char *change_with_bounds(Arena *arena, StatsInterval interval, bool ratio)
{
    return arena_printf(arena, "%s (%s)", change_text(interval.change, ratio).text,
                        change_bounds(arena, interval, ratio));
}

Label change_number(double change)
{
    return isfinite(change) ? format_fixed(100 * change, 3, "") : (Label){""};
}
