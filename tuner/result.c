#include "tuner/result.h"

#include <math.h>

#include "tuner/arena.h"

void tuner_result_free(TunerResult *result)
{
    if (result)
        tuner_arena_free(result->memory);
}

static double mean_log_change(const TunerResult *result, int host, int axis_a, int value_a, int axis_b, int value_b)
{
    const TunerGrid *grid = &result->grid;
    int n = tuner_points(grid), count = 0;
    double sum = 0;

    for (int point = 0; point < n; point++) {
        double change = result->hosts[host].points[point].change;

        if (tuner_value(grid, point, axis_a) == value_a && tuner_value(grid, point, axis_b) == value_b &&
            !isnan(change)) {
            sum += log1p(change);
            count++;
        }
    }
    return count > 0 ? sum / count : NAN;
}

double tuner_pair_change(const TunerResult *result, int host, int axis_a, int value_a, int axis_b, int value_b)
{
    const TunerAxis *axes = result->grid.axes;

    return expm1(mean_log_change(result, host, axis_a, value_a, axis_b, value_b) -
                 mean_log_change(result, host, axis_a, axes[axis_a].default_value, axis_b, axes[axis_b].default_value));
}
