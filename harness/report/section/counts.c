/* What a reader must know about a table of instructions. */
#include "harness/report/section/sections.h"

#include "harness/analysis/explanation.h"

/* A smaller spread is not mentioned. */
#define NOTABLE_SPREAD 0.0005

/* Whether a variant does the same work in every row, and no row ran a function that it changes. */
static bool is_unseen(const Analysis *analysis, const Overview *overview)
{
    EACH (Comparison, row, analysis->comparisons) {
        if (row->variant == overview->variant &&
            (row->verdict != STATS_SAME || !explanation_new(analysis, row)->patch_unseen))
            return false;
    }
    return overview->cells > 0;
}

void section_counts(Document *document, const Analysis *analysis)
{
    const Comparison *widest = NULL;
    const char *spread = "";

    if (analysis->metric != METRIC_INSTRUCTIONS || experiment_is_external(analysis->experiment))
        return;
    EACH (Comparison, row, analysis->comparisons) {
        if (row->spread > (widest ? widest->spread : NOTABLE_SPREAD))
            widest = row;
    }
    if (widest) {
        const char *place = words_row(analysis, widest->cell);

        spread = arena_printf(document->arena, " One side's own counts vary by up to %s%s%s.",
                              words_bound(widest->spread).text, *place ? ", for " : "", place);
    }
    document_add(document, PART_PARAGRAPH,
                 "A count of instructions is not a time: it sees no cache, lock or disk, and leaves out the kernel, "
                 "other sessions, the background processes and the flush of statistics.%s",
                 spread);
    EACH (Overview, overview, analysis->overviews) {
        if (is_unseen(analysis, overview))
            document_add(document, PART_PARAGRAPH, "No function that %s changes was among those counted.",
                         words_subject(overview->variant));
    }
}
