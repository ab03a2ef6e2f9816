#include "harness/base/json.h"

#include <math.h>

#include "harness/base/units.h"

json_t *json_text(const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;

    return valid ? json_string(valid) : json_null();
}

json_t *json_figure(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_value(const char *text)
{
    gint64 whole;
    double number;

    if (parse_integer(text, &whole))
        return json_integer(whole);
    return parse_number(text, &number) ? json_real(number) : json_text(text);
}

char *json_finish(json_t *root)
{
    g_autofree char *text = json_dumps(root, JSON_INDENT(1) | JSON_REAL_PRECISION(12));

    json_decref(root);
    return g_strconcat(text, "\n", NULL);
}
