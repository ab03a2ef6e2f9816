/* What each value of a constant does in each row. The search goes by the rows' mean, which may hide a difference. */
#include "harness/report/section/sections.h"

#include <math.h>

#include "harness/analysis/point_changes.h"

#define COLUMNS_SHOWN 5
#define ROWS_SHOWN 20

/* Against the default value, and averaged over the other constants' values. NAN if the row cannot tell. */
static double change_of(const TunerGrid *grid, const double *logs, int axis, int value)
{
    int step = (grid->axes[axis].default_value - value) * tuner_stride(grid, axis), count = 0;
    double sum = 0;

    for (int point = 0; point < tuner_points(grid); point++) {
        if (tuner_value(grid, point, axis) == value && isfinite(logs[point] - logs[point + step])) {
            sum += logs[point] - logs[point + step];
            count++;
        }
    }
    return count ? expm1(sum / count) : NAN;
}

static void add_columns(Document *document, const Report *report, const TunedHost *host, const GPtrArray *logs,
                        int axis, int first)
{
    const TunerGrid *grid = &report->tuning->result->grid;
    const Constant *constant = list_at(report->tuning->axes, axis);
    int width = MIN(list_length(constant->values.list) - first, COLUMNS_SHOWN);
    const char *texts[COLUMNS_SHOWN + 1] = {"row"};
    Part *table = document_table(
        document,
        arena_printf(report->arena, "Each row by the value of %s, against %s%s: estimates, without intervals",
                     constant->name, constant->present, grid->n_axes > 1 ? ", averaged over the other constants" : ""),
        arena_printf(report->arena, "l%.*s", width, "rrrrr"));

    for (int i = 0; i < width; i++)
        texts[i + 1] = list_at(constant->values.list, first + i);
    document_row(document, table, texts);
    for (int row = 0; row < list_length(logs); row++) {
        texts[0] = words_tuned_row(report->arena, host, list_at(host->cells, row));
        for (int i = 0; i < width; i++)
            texts[i + 1] =
                first + i == grid->axes[axis].default_value
                    ? "base"
                    : arena_copy(report->arena,
                                 words_change(report, change_of(grid, list_at(logs, row), axis, first + i)).text);
        document_row(document, table, texts);
    }
}

void section_tuned_rows(Document *document, const Report *report, const TunedHost *host)
{
    GPtrArray *logs = arena_list(report->arena);

    if (!host->experiment || host->cells->len < 2)
        return;
    EACH (Cell, cell, host->cells) {
        if (report->details || report->figures || logs->len < ROWS_SHOWN)
            g_ptr_array_add(logs, point_changes(report->arena, host->experiment, cell));
    }
    for (int axis = 0; axis < list_length(report->tuning->axes); axis++) {
        for (int first = 0; first < report->tuning->result->grid.axes[axis].values; first += COLUMNS_SHOWN)
            add_columns(document, report, host, logs, axis, first);
    }
    if (logs->len < host->cells->len)
        document_add(document, PART_PARAGRAPH, "--details shows the other %u rows.", host->cells->len - logs->len);
}
