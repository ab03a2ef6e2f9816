/* Reads a setting's value by the server's rules: parse_bool(), parse_int() and parse_real(). */
#include "harness/source/constant/guc.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"

typedef struct {
    const char *name;
    const char *flag; /* of the settings that count in it, or NULL */
    bool memory;
    double size;
} Unit;

static const Unit units[] = {
    {"B", "BYTE", true, 1},     {"kB", "KB", true, 0x1p10}, {"MB", "MB", true, 0x1p20}, {"GB", NULL, true, 0x1p30},
    {"TB", NULL, true, 0x1p40}, {"us", NULL, false, 1e-3},  {"ms", "MS", false, 1},     {"s", "S", false, 1e3},
    {"min", "MIN", false, 6e4}, {"h", NULL, false, 36e5},   {"d", NULL, false, 864e5},
};

static bool refuse_name(const GucTable *table, const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();

    EACH (Guc, guc, table->gucs)
        g_ptr_array_add(names, (void *)guc->name);
    g_ptr_array_add(names, NULL);
    const char *nearest = text_nearest(name, (const char *const *)names->pdata);

    error_set(error, ERROR_INPUT, "there is no setting \"%s\"\nhint: ", name);
    if (text_distance(name, nearest) <= MAX(2, (int)strlen(name) / 4))
        return error_append(error, "Did you mean \"%s\"?", nearest);
    return error_append(error, "A setting that only a patch or a later release has belongs in that variant's "
                               "\"settings\".");
}

static bool refuse_value(const Guc *guc, const char *value, const char *wanted, GError **error)
{
    return error_set(error, ERROR_INPUT, "\"%s\" is no value for setting \"%s\"\nhint: It takes %s.", value, guc->name,
                     wanted);
}

/* The server accepts any unique prefix of true, false, yes, no, on and off. */
static bool check_bool(const Guc *guc, const char *value, GError **error)
{
    static const char *const words[] = {"true", "false", "yes", "no", "on", "off", "1", "0"};
    int matches = 0;

    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        matches += g_ascii_strncasecmp(value, words[i], strlen(value)) == 0;
    return matches == 1 || refuse_value(guc, value, "on or off", error);
}

static bool check_enum(const Guc *guc, const char *value, GError **error)
{
    g_autofree char *all = text_join(guc->choices, ", "), *wanted = g_strconcat("one of: ", all, NULL);

    EACH (char, choice, guc->choices) {
        if (g_ascii_strcasecmp(choice, value) == 0)
            return true;
    }
    return !guc->choices || refuse_value(guc, value, wanted, error);
}

/* The unit that the setting counts in. Its name is empty if there is none, and NULL if it is unknown. */
static Unit own_unit(const Guc *guc, double block_size)
{
    for (size_t i = 0; guc->unit && i < G_N_ELEMENTS(units); i++) {
        if (g_strcmp0(units[i].flag, guc->unit) == 0)
            return units[i];
    }
    if (guc->unit && g_str_has_suffix(guc->unit, "BLOCKS"))
        return (Unit){.name = "pages", .flag = guc->unit, .memory = true, .size = block_size};
    return (Unit){.name = guc->unit ? NULL : ""};
}

/* In the setting's own unit. Returns false if the text is no such number. */
static bool read_number(const Guc *guc, const Unit *own, const char *text, double *number)
{
    char *end = NULL;

    if (guc->type == GUC_INTEGER)
        *number = (double)g_ascii_strtoll(text, &end, 0);
    if (!end || *end == '.' || *end == 'e' || *end == 'E')
        *number = g_ascii_strtod(text, &end);
    if (end == text || isnan(*number))
        return false;
    g_autofree char *suffix = g_strstrip(g_strdup(end));

    for (size_t i = 0; guc->unit && i < G_N_ELEMENTS(units); i++) {
        if (units[i].memory == own->memory && strcmp(units[i].name, suffix) == 0) {
            *number *= units[i].size / own->size;
            return true;
        }
    }
    return !*suffix;
}

static bool check_number(const Guc *guc, const char *value, double block_size, GError **error)
{
    Unit own = own_unit(guc, block_size);
    bool whole = guc->type == GUC_INTEGER;
    double number = NAN, min = whole ? fmax(guc->min, G_MININT) : guc->min,
           max = whole ? fmin(guc->max, G_MAXINT) : guc->max;
    /* The server rounds an integer, and before that a fraction of a unit. */
    double slack = whole ? 0.501 : guc->unit ? 0.001 : 0;

    if (!own.name)
        return true;
    if (!read_number(guc, &own, value, &number))
        return refuse_value(guc, value,
                            !guc->unit   ? "a number without a unit"
                            : own.memory ? "a number, with one of the units B, kB, MB, GB and TB or none"
                                         : "a number, with one of the units us, ms, s, min, h and d or none",
                            error);
    bool low = number + slack < min;

    if (!low && !(number - slack > max))
        return true;
    return error_set(error, ERROR_INPUT, "%s is out of range for setting \"%s\"\ndetail: The %s is %.10g%s%s.", value,
                     guc->name, low ? "least" : "most", low ? min : max, *own.name ? " " : "", own.name);
}

bool guc_check(const GucTable *table, const char *name, const char *value, double block_size, GError **error)
{
    g_autofree char *key = g_strdelimit(g_ascii_strdown(name, -1), "-", '_');
    const Guc *guc = g_hash_table_lookup(table->named, key);

    /* A name with a dot is an extension's. */
    if (!guc)
        return strchr(key, '.') || g_hash_table_contains(table->words, key) || refuse_name(table, key, error);
    if (guc->read_only)
        return error_set(error, ERROR_INPUT,
                         "setting \"%s\" is read-only\nhint: Some such values follow from the build's \"options\", or "
                         "from a workload's \"initdb\".",
                         key);
    switch (guc->type) {
    case GUC_BOOL:
        return check_bool(guc, value, error);
    case GUC_ENUM:
        return check_enum(guc, value, error);
    case GUC_INTEGER:
    case GUC_REAL:
        return check_number(guc, value, block_size, error);
    case GUC_OTHER:
        break;
    }
    return true;
}
