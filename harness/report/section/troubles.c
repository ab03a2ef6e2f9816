/* What failed, and what may make the figures unsound. */
#include "harness/report/section/sections.h"

#include "harness/base/text.h"

void section_troubles(Document *document, const Analysis *analysis)
{
    const Experiment *experiment = analysis->experiment;
    guint before = document->parts->len;

    document_add(document, PART_HEADING, "Warnings");
    EACH (Build, build, experiment->builds) {
        const char *host = ((Machine *)list_at(experiment->machines, build->machine))->host;

        if (!build->error || experiment_build(experiment, host, build->variant) != build)
            continue;
        document_add(document, PART_ITEM, "A build failed on %s:", host);
        document_add(document, PART_QUOTE, "%s", build->error);
    }
    EACH (Failure, failure, analysis->failures) {
        document_add(document, PART_ITEM, "%d run%s of %s in %s ended as \"%s\", and %s in no figure.", failure->count,
                     plural(failure->count), failure->variant->name, analysis_place(analysis, failure->cell, true),
                     trial_status_names[failure->status], failure->count == 1 ? "is" : "are");
        if (failure->error && *failure->error)
            document_add(document, PART_QUOTE, "%s", failure->error);
    }
    EACH (Warning, warning, analysis->warnings)
        document_add(document, PART_ITEM, "%s%s%s", warning->text, warning->remedy ? " Remedy: " : "",
                     warning->remedy ? warning->remedy : "");
    if (document->parts->len == before + 1)
        g_ptr_array_set_size(document->parts, (int)before);
}
