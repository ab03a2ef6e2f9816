#include "harness/model/matrix.h"

#include <math.h>
#include <string.h>

#include "harness/base/units.h"

#define MAX_CLIENTS 100000

typedef struct {
    const char *origin, *name;
} Named;

void *named_find(const GPtrArray *list, const char *name)
{
    EACH (void, item, list) {
        Named named;

        memcpy(&named, item, sizeof named);
        if (strcmp(named.name, name) == 0)
            return item;
    }
    return NULL;
}

const char *pairs_get(const GPtrArray *pairs, const char *name)
{
    const Pair *pair = named_find(pairs, name);

    return pair ? pair->value : NULL;
}

void pairs_set(Arena *arena, GPtrArray *pairs, const char *name, const char *value)
{
    Pair *pair = named_find(pairs, name);

    if (!pair) {
        pair = ARENA_NEW(arena, Pair, 1);
        g_ptr_array_add(pairs, pair);
    }
    pair->name = name;
    pair->value = value;
}

char *pairs_format(const GPtrArray *pairs, const char *separator)
{
    GString *text = g_string_new(NULL);

    EACH (Pair, pair, pairs)
        g_string_append_printf(text, "%s%s=%s", text->len ? separator : "", pair->name, pair->value);
    return g_string_free(text, FALSE);
}

int clients_resolve(const char *entry, int threads)
{
    const char *unit;
    double number;
    gint64 count;

    if (parse_integer(entry, &count))
        return count > 0 && count <= MAX_CLIENTS ? (int)count : 0;
    if (!parse_quantity(entry, &number, &unit) || strcmp(unit, "x") != 0 || number <= 0 || number > 1000)
        return 0;
    return (int)CLAMP(round(number * threads), 1, MAX_CLIENTS);
}

bool workload_uses(const Workload *workload, const char *builtin)
{
    EACH (Script, script, workload->scripts) {
        if (script->builtin && (!builtin || strcmp(script->builtin, builtin) == 0))
            return true;
    }
    return false;
}

bool constant_number(const char *value, double *number)
{
    guint64 hex;

    if (g_str_has_prefix(value, "0x") && g_ascii_string_to_unsigned(value + 2, 16, 0, G_MAXUINT64, &hex, NULL)) {
        *number = (double)hex;
        return true;
    }
    return parse_number(value, number) || parse_size(value, number) || parse_duration(value, number);
}

bool constant_equal(const char *a, const char *b)
{
    double first, second;
    /* A setting's bare number is in the setting's own unit, so 1 need not be 1s. */
    bool same_kind =
        g_str_has_prefix(a, "0x") || g_str_has_prefix(b, "0x") || parse_number(a, &first) == parse_number(b, &second);

    return strcmp(a, b) == 0 ||
           (same_kind && constant_number(a, &first) && constant_number(b, &second) && first == second);
}
