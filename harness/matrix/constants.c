/* Checks the constants of a matrix, and expands their ranges. harness/source finds them in the code. */
#include "harness/matrix/bind.h"

#include <math.h>
#include <string.h>

#include "harness/base/units.h"
#include "harness/matrix/matrix.h"

#define MAX_VALUES 1000

static bool check_place(const Binder *binder, Constant *constant, GError **error)
{
    const char *hole = constant->literal ? strstr(constant->literal, "{}") : NULL;

    if (!g_regex_match_simple("^[A-Za-z][A-Za-z0-9_-]*$", constant->name, 0, 0))
        return error_at(error, constant->origin, "constant \"%s\" needs a name of letters, digits, \"_\" and \"-\"",
                        constant->name);
    if (!!constant->define + !!constant->literal + !!constant->setting != 1)
        return error_at(error, constant->origin,
                        "constant \"%s\" needs exactly one of \"define\", \"literal\" and \"setting\"", constant->name);
    if (!constant->define && !constant->file == !constant->setting)
        return error_at(error, constant->origin,
                        constant->file ? "constant \"%s\" is a setting, and takes no \"file\""
                                       : "constant \"%s\" needs a \"file\"",
                        constant->name);
    if (constant->literal && (!hole || strstr(hole + 2, "{}")))
        return error_at(error, constant->origin, "the literal of constant \"%s\" needs one {} in place of the number",
                        constant->name);
    if (!constant->setting)
        return true;

    Pair pair = {constant->origin, constant->setting, ""};
    g_autoptr(GPtrArray) one = g_ptr_array_new();

    g_ptr_array_add(one, &pair);
    bool ok = check_settings(binder, one, error);

    constant->setting = pair.name;
    return ok;
}

/* A number as C reads it. A leading zero would make it octal. */
static bool check_value(const Constant *constant, const char *value, const char *origin, GError **error)
{
    if (constant->setting || g_regex_match_simple("^(0x[0-9a-fA-F]{1,16}|-?(0|[1-9][0-9]{0,18})(\\.[0-9]+)?)$", value,
                                                  G_REGEX_DOLLAR_ENDONLY, 0))
        return true;
    return error_at(error, origin,
                    "value \"%s\" of constant \"%s\" is not a number\nhint: Write it as 100, 0.5 or 0x40. A suffix "
                    "such as L is kept from the source.",
                    value, constant->name);
}

/* A range's end or step, in the unit of its start. */
static bool in_unit(const char *text, const char *unit, double *value)
{
    g_autofree char *one = g_strconcat("1", unit, NULL);
    double size, factor;

    if (!*unit)
        return parse_number(text, value);
    if (!(parse_size(one, &factor) && parse_size(text, &size)) &&
        !(parse_duration(one, &factor) && parse_duration(text, &size)))
        return false;
    *value = size / factor;
    return true;
}

static bool expand_range(Arena *arena, Constant *constant, GError **error)
{
    Values *values = &constant->values;
    const char *unit = "";
    double from, to, step = 0;

    if (!values->from && !values->to && !values->step && values->factor == 0)
        return true;
    if (values->list->len || !values->from || !values->to || !values->step == (values->factor == 0))
        return error_at(error, values->origin,
                        "the values of constant \"%s\" must be a list, {from, to, step} or {from, to, factor}",
                        constant->name);
    if (!parse_quantity(values->from, &from, &unit) || !in_unit(values->to, unit, &to) ||
        (values->step && !in_unit(values->step, unit, &step)))
        return error_at(error, values->origin,
                        "the range of constant \"%s\" needs numbers, all with units of one kind or none",
                        constant->name);
    if (to < from || (values->step ? step <= 0 : from <= 0))
        return error_at(error, values->origin, "the range of constant \"%s\" does not rise from %s to %s",
                        constant->name, values->from, values->to);

    /* A range that starts from a whole number by a factor, such as 1.5, is meant to stay whole. */
    bool whole = !values->step && !strchr(values->from, '.');

    for (int i = 0;; i++) {
        double value = values->step ? from + i * step : from * pow(values->factor, i);
        char *text = arena_printf(arena, "%.15g%s", whole ? round(value) : value, unit);

        if (value > to + fabs(to) * 1e-9)
            return true;
        if (i == MAX_VALUES)
            return error_at(error, values->origin, "constant \"%s\" has more than %d values", constant->name,
                            MAX_VALUES);
        if (i == 0 || strcmp(text, values->list->pdata[values->list->len - 1]) != 0)
            g_ptr_array_add(values->list, text);
    }
}

static bool check_values(const Binder *binder, Constant *constant, GError **error)
{
    const GPtrArray *list = constant->values.list;

    if (!expand_range(binder->arena, constant, error) ||
        (constant->present && !check_value(constant, constant->present, constant->origin, error)))
        return false;
    if (list->len > MAX_VALUES)
        return error_at(error, constant->values.origin, "constant \"%s\" has more than %d values", constant->name,
                        MAX_VALUES);
    for (guint i = 0; i < list->len; i++) {
        if (!check_value(constant, list->pdata[i], constant->values.origin, error))
            return false;
        for (guint j = 0; j < i && !binder->stored; j++) {
            if (constant_equal(list->pdata[i], list->pdata[j]))
                return error_at(error, constant->values.origin, "value %s of constant \"%s\" is repeated",
                                (char *)list->pdata[i], constant->name);
        }
    }
    return true;
}

bool budget_parse(const char *text, Budget *budget)
{
    gint64 trials = 0;

    *budget = (Budget){0};
    if (!text)
        return true;
    if (!parse_integer(text, &trials))
        return parse_duration(text, &budget->seconds) && budget->seconds > 0;
    budget->trials = (int)CLAMP(trials, 0, MAX_BUDGET);
    return trials > 0 && trials <= MAX_BUDGET;
}

bool check_budget(const Matrix *matrix, const char *section, const char *text, GError **error)
{
    Budget budget;

    return budget_parse(text, &budget) ||
           error_at(error, node_get(node_get(matrix->document, section), "budget")->origin,
                    "the budget must be a time such as 2h, or up to %d trials, not \"%s\"", MAX_BUDGET, text);
}

bool check_constants(const Binder *binder, Matrix *matrix, GError **error)
{
    const TuneOptions *tune = &matrix->tune;

    EACH (Constant, constant, matrix->constants) {
        if (!check_place(binder, constant, error) || !check_values(binder, constant, error))
            return false;
        EACH (Constant, other, matrix->constants) {
            if (other == constant || binder->stored)
                break;
            if (other->setting && g_strcmp0(other->setting, constant->setting) == 0)
                return error_at(error, constant->origin, "constants \"%s\" and \"%s\" are the same setting",
                                other->name, constant->name);
        }
    }
    EACH (VariantSpec, variant, matrix->variants) {
        EACH (Pair, pair, variant->constants) {
            const Constant *constant = named_find(matrix->constants, pair->name);

            if (!constant)
                return unknown_name(error, pair->origin, "constant", pair->name, matrix->constants);
            if (!check_value(constant, pair->value, pair->origin, error))
                return false;
        }
    }
    if (tune->variant && !named_find(matrix->variants, tune->variant))
        return unknown_name(error, tune->origin, "variant", tune->variant, matrix->variants);
    return binder->stored || check_budget(matrix, "tune", tune->budget, error);
}
