/* Says so where a table leaves out the stalls of the disk. */
#include "harness/report/section/sections.h"

#include <math.h>

void section_stalls(Document *document, const Analysis *analysis)
{
    int rows = 0;
    double most = 0;

    EACH (Comparison, row, analysis->comparisons) {
        rows += row->steady;
        most = fmax(most, fmax(row->baseline_stalls, row->variant_stalls));
    }
    if (!rows)
        return;
    const char *where =
        rows < list_length(analysis->comparisons) ? arena_printf(analysis->arena, " of %d of the rows", rows) : "";

    document_add(document, PART_PARAGRAPH,
                 "Stalls of the disk are left out%s: only the quicker half of a run's turns counts. With all turns, "
                 "rates are up to %.0f%% lower. That part was not shown to differ between the sides.",
                 where, 100 * most);
}
