#include "harness/analysis/gaps.h"

#include <string.h>

#include "harness/analysis/settings.h"
#include "harness/base/text.h"

static void add(Analysis *analysis, const Variant *variant, const char *format, ...) G_GNUC_PRINTF(3, 4);

static void add(Analysis *analysis, const Variant *variant, const char *format, ...)
{
    Gap *gap = ARENA_NEW(analysis->arena, Gap, 1);
    va_list arguments;

    va_start(arguments, format);
    *gap = (Gap){variant, arena_take(analysis->arena, g_strdup_vprintf(format, arguments))};
    va_end(arguments);
    g_ptr_array_add(analysis->gaps, gap);
}

/* A search may well try points that fail, and drops them. */
static void add_failures(Analysis *analysis)
{
    EACH (Failure, failure, analysis->failures) {
        if (failure->variant->point == NO_POINT)
            add(analysis, failure->variant, "%d run%s of %s in %s ended as \"%s\"", failure->count,
                plural(failure->count), failure->variant->name, analysis_place(analysis, failure->cell, true),
                trial_status_names[failure->status]);
    }
}

static void add_comparisons(Analysis *analysis)
{
    bool finished = analysis->experiment->state == STATE_FINISHED;

    EACH (Comparison, row, analysis->comparisons) {
        const char *what = NULL;

        if (row->n == 0)
            what = "has no result";
        else if (row->early || (!finished && row->verdict == STATS_UNCLEAR))
            what = "is unfinished";
        if (what)
            add(analysis, row->variant, "%s %s in %s", row->variant->name, what,
                analysis_place(analysis, row->cell, true));
    }
}

/* One is enough for each variant: the warning lists them. */
static void add_overridden(Analysis *analysis, const Variant *variant)
{
    EACH (Cell, cell, analysis->cells) {
        EACH (Pair, setting,
              settings_overridden(analysis->arena, trial_index_settings(analysis->index, cell, variant))) {
            add(analysis, variant, "%s did not get its value of %s", variant->name, setting->name);
            return;
        }
    }
}

static bool has_cells(const Analysis *analysis, const Host *host)
{
    EACH (Cell, cell, analysis->cells) {
        if (strcmp(cell->host, host->name) == 0)
            return true;
    }
    return false;
}

void gaps_find(Analysis *analysis)
{
    const char *missing = experiment_decision(analysis->experiment, "", DECISION_MISSING);

    add_failures(analysis);
    EACH (Variant, variant, analysis->experiment->variants)
        add_overridden(analysis, variant);
    add_comparisons(analysis);
    EACH (Host, host, analysis->experiment->matrix->hosts) {
        if (!has_cells(analysis, host))
            add(analysis, NULL, "nothing was measured on %s", host->name);
    }
    if (missing)
        add(analysis, NULL, "%.*s", (int)strlen(missing) - g_str_has_suffix(missing, "."), missing);
}

bool gaps_concern(const Analysis *analysis, const Variant *variant)
{
    EACH (Gap, gap, analysis->gaps) {
        if (!gap->variant || gap->variant == variant ||
            gap->variant == experiment_baseline(analysis->experiment, variant))
            return true;
    }
    return false;
}
