/* Which libraries the builds have, and which changed code they leave out. */
#include "harness/report/section/sections.h"

#include "harness/base/text.h"
#include "harness/model/uncompiled.h"

void section_uncompiled(Document *document, const Analysis *analysis)
{
    const Experiment *experiment = analysis->experiment;

    EACH (Uncompiled, uncompiled, experiment->uncompiled) {
        const char *subject = words_subject(list_at(experiment->variants, uncompiled->variant));
        const char *place =
            experiment->matrix->hosts->len > 1 ? arena_printf(document->arena, " on %s", uncompiled->host) : "";

        if (uncompiled->extent == UNCOMPILED_ALL)
            document_add(document, PART_PARAGRAPH,
                         "The code that %s changes is not compiled%s: %s. The figures say nothing about that code.",
                         subject, place, uncompiled->cause);
        else
            document_add(document, PART_PARAGRAPH,
                         "Some code that %s changes is not compiled%s (%d of %d lines): %s. The figures are only about "
                         "the rest.",
                         subject, place, uncompiled->lines, uncompiled->changed_lines, uncompiled->cause);
    }
}

void section_libraries(Document *document, const Experiment *experiment)
{
    GPtrArray *texts = arena_list(document->arena);
    const char *label = "Libraries";

    EACH (Decision, decision, experiment->decisions) {
        if (decision->kind == DECISION_LIBRARIES)
            list_add_once(texts, experiment->matrix->hosts->len > 1
                                     ? arena_printf(document->arena, "%s: %s", decision->host, decision->detail)
                                     : decision->detail);
    }
    EACH (char, text, texts) {
        document_field(document, label, "%s", text);
        label = "";
    }
}
