/* Which changed lines the workloads run: in a report, and on its own. */
#include "harness/report/section/reach.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/report/section/found.h"
#include "harness/report/section/sections.h"

#define WORKLOADS_SHOWN 10
#define COLUMNS_SHOWN 3
#define LINES_SHOWN 30

static const char *lines_phrase(Arena *arena, const Reach *reach)
{
    if (!reach->changed_lines)
        return "no line that can be counted";
    return arena_printf(arena, "%d of %d changed line%s", reach->run_lines, reach->changed_lines,
                        plural(reach->changed_lines));
}

void section_unreached(Document *document, const Analysis *analysis)
{
    const Experiment *experiment = analysis->experiment;

    EACH (Variant, variant, experiment->variants) {
        if (reach_is_none(experiment, variant))
            document_add(document, PART_PARAGRAPH,
                         "%s none of the lines that %s changes, so these figures say nothing about that code.",
                         experiment->matrix->workloads->len > 1 ? "The workloads run" : "The workload runs",
                         words_subject(variant));
    }
}

void section_reach(Document *document, const Analysis *analysis)
{
    const char *label = "Reach";

    EACH (Reach, reach, analysis->experiment->reaches) {
        bool several = analysis->overviews->len > 1;

        document_field(document, label, "%s%s%s runs %s%s%s", several ? reach->variant : "", several ? ": " : "",
                       reach->workload, lines_phrase(document->arena, reach), *reach->why ? "; picked as it " : "",
                       reach->why);
        label = "";
    }
}

static void add_functions(Document *document, const ChangeReach *change)
{
    EACH (ChangedFile, file, change->code->files) {
        GPtrArray *names = arena_list(document->arena);

        EACH (CFunction, function, file->functions)
            g_ptr_array_add(names, (void *)function->name);
        document_add(document, PART_ITEM, "%s: %s", file->path,
                     names->len ? arena_take(document->arena, text_join(names, ", ")) : "outside any function");
    }
}

static void add_none(Document *document, const ChangeReach *change, const char *subject)
{
    const WorkloadReach *nearest = NULL;

    EACH (WorkloadReach, found, change->workloads)
        nearest = found->function_rate > (nearest ? nearest->function_rate : 0) ? found : nearest;
    if (!change->code->files->len && !change->code->beyond)
        document_add(
            document, PART_PARAGRAPH,
            "There is no verdict: %s edits only comments, names, documents or tests, which have no line to count.",
            subject);
    else if (!change->lines->len)
        document_add(document, PART_PARAGRAPH,
                     "There is no verdict: %s changes no line that can be counted. Macros, types, data and code that "
                     "is not compiled here "
                     "have none, and nor has a new function until it is built.",
                     subject);
    else
        document_add(document, PART_PARAGRAPH,
                     "Nothing reaches %s, so there is no verdict: no workload runs its %u changed line%s.", subject,
                     change->lines->len, plural(change->lines->len));
    add_functions(document, change);
    document_add(
        document, PART_PARAGRAPH, "%sTo time this code, give a workload of your own, as with --sql.",
        nearest ? arena_printf(document->arena, "%s runs other lines of these functions. ", nearest->workload->name)
                : "");
}

static void add_lines(Document *document, const ChangeReach *change, int reaching, bool details)
{
    int columns = MIN(reaching, COLUMNS_SHOWN), shown = 0;
    Part *table = document_table(document, "How often each changed line runs, in an execution or in a second of a loop",
                                 arena_printf(document->arena, "ll%.*s", columns, "rrr"));
    const char *texts[2 + COLUMNS_SHOWN] = {"line", "function"};

    for (int column = 0; column < columns; column++)
        texts[2 + column] = ((WorkloadReach *)list_at(change->workloads, column))->workload->name;
    document_row(document, table, texts);
    for (; shown < list_length(change->lines) && (details || shown < LINES_SHOWN); shown++) {
        const ChangedLine *line = list_at(change->lines, shown);
        const CFunction *function = changed_function_at(line->file, line->number);

        texts[0] = arena_printf(document->arena, "%s:%d",
                                arena_take(document->arena, g_path_get_basename(line->file->path)), line->number);
        texts[1] = function ? function->name : "";
        for (int column = 0; column < columns; column++) {
            double runs = ((WorkloadReach *)list_at(change->workloads, column))->runs[shown];

            texts[2 + column] = arena_printf(document->arena, "%.*f", runs > 0 && runs < 1 ? 2 : 0, runs);
        }
        document_row(document, table, texts);
    }
    if (shown < list_length(change->lines))
        document_add(document, PART_PARAGRAPH, "--details shows the other %d lines.",
                     list_length(change->lines) - shown);
}

static void add_change(Document *document, const ChangeReach *change, const char *subject,
                       const SearchFinding *searched, bool details)
{
    int reaching = 0, shown = 0;

    EACH (WorkloadReach, found, change->workloads)
        reaching += found->reach.run_lines > 0;
    if (!reaching && searched) {
        document_add(document, PART_PARAGRAPH, "No workload of the library runs them.%s",
                     searched->compared_lines ? ""
                                              : " So there is no verdict. To time this code, give SQL that both sides "
                                                "can run, as with --sql.");
        return;
    }
    if (!reaching) {
        add_none(document, change, subject);
        return;
    }
    const WorkloadReach *first = list_at(change->workloads, 0);

    document_add(document, PART_PARAGRAPH, "%d of %u workload%s run%s code that %s changes; %s runs it most often.%s",
                 reaching, change->workloads->len, plural(change->workloads->len), reaching == 1 ? "s" : "", subject,
                 first->workload->name,
                 first->reach.on_base ? " The lines are the base's, at the places of the changes." : "");
    Part *table = document_table(document, NULL, "lrr");

    DOCUMENT_ROW(document, table, "workload", "changed lines run", "runs a second");
    EACH (WorkloadReach, found, change->workloads) {
        if (details || change->workloads->len <= WORKLOADS_SHOWN ||
            (found->reach.run_lines && shown++ < WORKLOADS_SHOWN))
            DOCUMENT_ROW(document, table, found->workload->name,
                         arena_printf(document->arena, "%d of %d", found->reach.run_lines, found->reach.changed_lines),
                         arena_printf(document->arena, "%.0f", found->rate));
    }
    add_lines(document, change, reaching, details);
    document_add(document, PART_PARAGRAPH, "Counted in a slow build, without set-up and start-up.");
}

Document *reach_document(Arena *arena, const GPtrArray *changes, const GPtrArray *findings, bool details)
{
    Document *document = document_new(arena);

    EACH (ChangeReach, change, changes) {
        const char *subject = strcmp(change->variant, "patched") == 0 ? "the patch" : change->variant;
        const SearchFinding *searched = NULL;

        EACH (SearchFinding, finding, findings) {
            if (strcmp(finding->variant, change->variant) == 0 && finding->run_lines) {
                found_add_opening(document, finding, subject, "the base");
                searched = finding;
            }
        }
        add_change(document, change, subject, searched, details);
    }
    return document;
}
