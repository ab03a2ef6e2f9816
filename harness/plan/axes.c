#include "harness/plan/axes.h"

#include "harness/source/constant/constant.h"
#include "tuner/grid.h"

static bool axes_wanted(const Matrix *matrix)
{
    EACH (Constant, constant, matrix->constants) {
        if (constant->values.list->len)
            return true;
    }
    return false;
}

static const char *present_value(const Matrix *matrix, Source *source, const char *tree, const VariantSpec *spec,
                                 const Constant *constant, GError **error)
{
    const char *value = pairs_get(spec->constants, constant->name);

    if (constant->setting) {
        EACH (Workload, workload, matrix->workloads) {
            if (pairs_get(workload->settings, constant->setting)) {
                error_at(error, constant->origin, "constant \"%s\" is a setting that workload \"%s\" sets too",
                         constant->name, workload->name);
                return NULL;
            }
        }
    }
    if (!value && constant->setting)
        value = pairs_get(spec->settings, constant->setting);
    if (!value && constant->setting)
        value = pairs_get(matrix->settings, constant->setting);
    if (!value && !variant_has_tree(spec) && !constant->present)
        error_at(error, constant->origin,
                 "the present value of constant \"%s\" is unknown\nhint: Give it as \"default\".", constant->name);
    if (!value && !variant_has_tree(spec))
        return constant->present;
    return value ? value : constant_present(source, tree, constant, spec->name, error);
}

static int by_number(const void *a, const void *b)
{
    double first = 0, second = 0;

    constant_number(*(char *const *)a, &first);
    constant_number(*(char *const *)b, &second);
    return (first > second) - (first < second);
}

static Constant *make_axis(Arena *arena, const Constant *constant, const char *present)
{
    Constant *axis = ARENA_NEW(arena, Constant, 1);
    bool numbers = true;
    double number;

    *axis = *constant;
    axis->present = NULL;
    axis->values.list = arena_list(arena);
    EACH (char, value, constant->values.list) {
        g_ptr_array_add(axis->values.list, value);
        if (constant_equal(value, present))
            axis->present = value;
    }
    if (!axis->present)
        g_ptr_array_add(axis->values.list, (void *)(axis->present = arena_copy(arena, present)));
    EACH (char, value, axis->values.list)
        numbers &= constant_number(value, &number);
    if (numbers)
        g_ptr_array_sort(axis->values.list, by_number);
    return axis;
}

/* Only a server knows what a setting takes, but a word among numbers is surely a slip. */
static bool check_kind(const Constant *axis, GError **error)
{
    double number;

    if (!constant_number(axis->present, &number))
        return true;
    EACH (char, value, axis->values.list) {
        if (!constant_number(value, &number))
            return error_at(error, axis->values.origin,
                            "value \"%s\" of constant \"%s\" is not a number, as its present one, %s, is", value,
                            axis->name, axis->present);
    }
    return true;
}

bool axes_resolve(Experiment *experiment, Source *source, const char *tree, const VariantSpec *spec, GError **error)
{
    const Matrix *matrix = experiment->matrix;
    double points = 1;

    if (!axes_wanted(matrix))
        return error_at(error, matrix->origin,
                        "the matrix has nothing to tune\nhint: Add \"constants\", each with its \"values\"; or give "
                        "--constant or --set several values.");
    EACH (Constant, constant, matrix->constants) {
        if (!constant->values.list->len)
            continue;
        const char *present = present_value(matrix, source, tree, spec, constant, error);
        Constant *axis = present ? make_axis(experiment->arena, constant, present) : NULL;

        if (!axis || !check_kind(axis, error))
            return false;
        if (axis->values.list->len < 2)
            return error_at(error, constant->origin, "constant \"%s\" has no value to try but its present one, %s",
                            constant->name, present);
        g_ptr_array_add(experiment->axes, axis);
        points *= axis->values.list->len;
    }
    if (experiment->axes->len > TUNER_MAX_AXES || points > TUNER_MAX_POINTS)
        return error_at(
            error, matrix->origin,
            "the grid has %u constants and %.0f points, and the limits are %d and %d\nhint: Search a coarse "
            "grid first.",
            experiment->axes->len, points, TUNER_MAX_AXES, TUNER_MAX_POINTS);
    return true;
}
