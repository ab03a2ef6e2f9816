/* What failed, and what may make the figures unsound. */
#include "harness/report/section/sections.h"

#include "harness/base/text.h"

/* For a crash, only the server log's lines about the crash are quoted, without their timestamps. */
static const char *excerpt(Arena *arena, const Failure *failure)
{
    g_autoptr(GRegex) telling =
        g_regex_new("(?:TRAP:|PANIC:|LOG: .* terminated by|LOG: .* exited with exit code|DETAIL: +Failed process).*",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GPtrArray *lines = arena_list(arena);

    for (g_regex_match(telling, failure->error, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL))
        g_ptr_array_add(lines, arena_take(arena, g_match_info_fetch(match, 0)));
    return failure->status == TRIAL_CRASHED && lines->len ? arena_take(arena, text_join(lines, "\n")) : failure->error;
}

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
            document_add(document, PART_QUOTE, "%s", excerpt(document->arena, failure));
    }
    EACH (Warning, warning, analysis->warnings)
        document_add(document, PART_ITEM, "%s%s%s", warning->text, warning->remedy ? " Remedy: " : "",
                     or_empty(warning->remedy));
    if (document->parts->len == before + 1)
        g_ptr_array_set_size(document->parts, (int)before);
}
