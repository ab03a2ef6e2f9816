#include "harness/base/units.h"

#include <math.h>
#include <string.h>
#include <time.h>

typedef struct {
    const char *name;
    double factor;
} Unit;

static const Unit time_units[] = {{"us", 1e-6}, {"ms", 1e-3},   {"s", 1},       {"sec", 1},  {"second", 1},
                                  {"m", 60},    {"min", 60},    {"minute", 60}, {"h", 3600}, {"hour", 3600},
                                  {"d", 86400}, {"day", 86400}, {NULL, 0}};
static const Unit size_units[] = {{"B", 1}, {"kB", 0x1p10}, {"MB", 0x1p20}, {"GB", 0x1p30}, {"TB", 0x1p40}, {NULL, 0}};

bool parse_integer(const char *text, gint64 *value)
{
    return g_ascii_string_to_signed(text, 10, G_MININT64, G_MAXINT64, value, NULL);
}

bool parse_quantity(const char *text, double *value, const char **unit)
{
    /* The number's characters are copied out first, because strtod would also take "0x1f", "inf" and leading space. */
    g_autofree char *digits = g_strndup(text, strspn(text, "+-.0123456789eE"));
    char *end;

    *value = g_ascii_strtod(digits, &end);
    *unit = text + (end - digits);
    *unit += strspn(*unit, " ");
    return end != digits && isfinite(*value);
}

bool parse_number(const char *text, double *value)
{
    const char *unit;

    return parse_quantity(text, value, &unit) && !*unit;
}

/*
 * A single letter must have the right case, so 16M is not 16 minutes. A word may be plural, and MB may be written MiB.
 */
static bool is_unit(const char *word, size_t length, const char *name)
{
    size_t size = strlen(name);

    if (size == 1)
        return length == 1 && word[0] == name[0];
    if (name[1] == 'B' && length == 3)
        return g_ascii_strncasecmp(word, name, 1) == 0 && g_ascii_strncasecmp(word + 1, "iB", 2) == 0;
    return (length == size || (size > 2 && length == size + 1 && word[size] == 's')) &&
           g_ascii_strncasecmp(word, name, size) == 0;
}

/* A sum of numbers that each have a unit. */
static bool parse_with_units(const char *text, const Unit *units, double *total)
{
    *total = 0;
    if (strcmp(text, "0") == 0)
        return true;
    do {
        const Unit *unit = units;
        size_t length = 0;
        double value;

        if (!parse_quantity(text, &value, &text) || value < 0)
            return false;
        while (g_ascii_isalpha(text[length]))
            length++;
        while (unit->name && !is_unit(text, length, unit->name))
            unit++;
        if (!unit->name)
            return false;
        *total += value * unit->factor;
        text += length + strspn(text + length, " ");
    } while (*text);
    return isfinite(*total);
}

bool parse_duration(const char *text, double *seconds)
{
    return parse_with_units(text, time_units, seconds);
}

bool parse_size(const char *text, double *bytes)
{
    return parse_with_units(text, size_units, bytes);
}

bool parse_percent(const char *text, double *fraction)
{
    const char *unit;

    if (!parse_quantity(text, fraction, &unit) || strcmp(unit, "%") != 0)
        return false;
    *fraction /= 100;
    return true;
}

Label format_duration(double seconds)
{
    long whole = lround(seconds), minutes = lround(seconds / 60);
    Label label;

    if (whole < 60)
        g_snprintf(label.text, sizeof label.text, "%lds", whole);
    else if (whole < 600 && whole % 60)
        g_snprintf(label.text, sizeof label.text, "%ldm%02lds", whole / 60, whole % 60);
    else if (minutes < 60)
        g_snprintf(label.text, sizeof label.text, "%ldm", minutes);
    else
        g_snprintf(label.text, sizeof label.text, "%ldh%02ldm", minutes / 60, minutes % 60);
    return label;
}

Label format_size(double bytes)
{
    const Unit *unit = size_units;
    Label label;

    while (unit[1].name && bytes >= unit[1].factor)
        unit++;
    bytes /= unit->factor;
    g_snprintf(label.text, sizeof label.text, "%.*f %s", bytes < 10 && unit != size_units, bytes, unit->name);
    return label;
}

Label format_change(double fraction)
{
    fraction = fabs(fraction) < 1e-12 ? 0 : fraction; /* a rounding error has no sign */

    double percent = fabs(fraction * 100);
    int digits = percent >= 1000 ? 0 : percent >= 0.05 || percent == 0 ? 1 : percent >= 0.005 ? 2 : 3;
    Label label = {"?"};

    if (isfinite(fraction))
        g_snprintf(label.text, sizeof label.text, percent < 1e6 ? "%+.*f%%" : "%+.*e%%", digits, fraction * 100);
    return label;
}

double clock_seconds(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

double clock_epoch(void)
{
    return (double)g_get_real_time() / G_USEC_PER_SEC;
}

Label format_time(double epoch)
{
    time_t seconds = (time_t)epoch;
    struct tm parts;
    Label label = {"?"};

    if (gmtime_r(&seconds, &parts))
        strftime(label.text, sizeof label.text, "%Y-%m-%d %H:%M UTC", &parts);
    return label;
}

Label format_fixed(double value, int decimals, const char *suffix)
{
    Label label;

    g_snprintf(label.text, sizeof label.text, fabs(value) < 1e12 ? "%.*f%s" : "%.*e%s", decimals, value, suffix);
    return isfinite(value) ? label : (Label){"-"};
}
