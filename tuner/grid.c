/* A point's id is its values read as the digits of a number, with the first axis highest. */
#include "tuner/grid.h"

int tuner_points(const TunerGrid *grid)
{
    int points = 1;

    if (grid->n_axes < 1 || grid->n_axes > TUNER_MAX_AXES)
        return 0;
    for (int a = 0; a < grid->n_axes; a++) {
        const TunerAxis *axis = &grid->axes[a];

        if (axis->default_value < 0 || axis->default_value >= axis->values || axis->values > TUNER_MAX_POINTS / points)
            return 0;
        points *= axis->values;
    }
    return points;
}

int tuner_point(const TunerGrid *grid, const int *values)
{
    int point = 0;

    for (int a = 0; a < grid->n_axes; a++)
        point = point * grid->axes[a].values + values[a];
    return point;
}

int tuner_stride(const TunerGrid *grid, int axis)
{
    int stride = 1;

    for (int a = axis + 1; a < grid->n_axes; a++)
        stride *= grid->axes[a].values;
    return stride;
}

int tuner_value(const TunerGrid *grid, int point, int axis)
{
    return point / tuner_stride(grid, axis) % grid->axes[axis].values;
}

int tuner_default_point(const TunerGrid *grid)
{
    int values[TUNER_MAX_AXES];

    for (int a = 0; a < grid->n_axes; a++)
        values[a] = grid->axes[a].default_value;
    return tuner_point(grid, values);
}
