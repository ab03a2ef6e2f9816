#include "harness/report/section/found.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/model/reach.h"
#include "harness/report/section/sections.h"

#define FUNCTIONS_SHOWN 4
#define MOST_MOVED 0.05

static const char *unrun_sentence(Arena *arena, const SearchFinding *finding)
{
    GPtrArray *names = arena_list(arena);
    int more = list_length(finding->unrun) - FUNCTIONS_SHOWN;

    EACH (char, name, finding->unrun) {
        if (names->len < FUNCTIONS_SHOWN)
            g_ptr_array_add(names, name);
    }
    if (more > 0)
        g_ptr_array_add(names, arena_printf(arena, "%d more", more));
    return names->len && finding->run_lines ? arena_printf(arena, " It ran none in %s.", words_list(arena, names)) : "";
}

void found_add_opening(Document *document, const SearchFinding *finding, const char *subject, const char *baseline)
{
    Arena *arena = document->arena;
    const char *compared = "";

    if (!finding->changed_lines) {
        document_add(document, PART_PARAGRAPH, "A search found no line that %s changes and that it can count.",
                     subject);
        return;
    }
    if (finding->compared_lines < finding->run_lines)
        compared = arena_printf(arena, ", %d of them in SQL that %s can run too", finding->compared_lines, baseline);
    document_add(document, PART_PARAGRAPH,
                 "A search for the worst and the best SQL ran %d of the %d line%s that %s changes%s.%s%s",
                 finding->run_lines, finding->changed_lines, plural(finding->changed_lines), subject, compared,
                 unrun_sentence(arena, finding),
                 finding->all_counted ? "" : " It may miss what changes outside functions.");
}

/* A client program's lines, or a replica's, are run by no statement. */
static void add_further_reach(Document *document, const Experiment *experiment, const SearchFinding *finding)
{
    const Reach *most = NULL;

    EACH (Reach, reach, experiment->reaches) {
        if (strcmp(reach->variant, finding->variant) == 0 && (!most || reach->run_lines > most->run_lines))
            most = reach;
    }
    if (most && most->run_lines > finding->run_lines)
        document_add(document, PART_PARAGRAPH, "The workload %s runs %d of the %d changed line%s.", most->workload,
                     most->run_lines, most->changed_lines, plural(most->changed_lines));
}

void section_searched(Document *document, const Analysis *analysis)
{
    EACH (SearchFinding, finding, analysis->searches) {
        const Variant *variant = named_find(analysis->experiment->variants, finding->variant);

        found_add_opening(document, finding, words_subject(variant),
                          experiment_baseline(analysis->experiment, variant)->name);
        add_further_reach(document, analysis->experiment, finding);
    }
}

static const char *counts_phrase(Arena *arena, const double *both)
{
    return arena_printf(arena, "%s -> %s (%s)", words_amount(both[0]).text, words_amount(both[1]).text,
                        finding_change(arena, both));
}

/* Work that has only moved into the changed functions, or out of them, would look like a change of their cost. */
static bool is_inside_telling(const FoundCase *found)
{
    double moved = fabs(found->inside[1] - found->inside[0]) - 2 * fabs(found->total[1] - found->total[0]);

    return found->total[0] > 0 && found->inside[0] > 0 && found->inside[1] > 0 &&
           moved <= MOST_MOVED * found->inside[0];
}

static void add_case(Document *document, const FoundCase *found)
{
    static const char *const titles[] = {[CASE_FATAL] = "SQL that crashed or hung the server",
                                         [CASE_WORST] = "The worst case",
                                         [CASE_BEST] = "The best case",
                                         [CASE_BUSIEST] = "SQL that is busiest in the changed code",
                                         [CASE_REFUSED] = "SQL that fails only with the change is"};
    Arena *arena = document->arena;
    GString *text =
        g_string_new(*found->workload ? arena_printf(arena, "Row \"%s\" is", found->workload) : titles[found->kind]);
    bool too_small = !*found->workload && found->kind != CASE_REFUSED;

    g_string_append_printf(text, "%s from %s.", too_small ? " is too small a change to time. It is" : "",
                           found->source);
    if (*found->error)
        g_string_append_printf(text, " The error is \"%s\".", found->error);
    if (found->total[0] > 0)
        g_string_append_printf(text, " Its instructions go %s", counts_phrase(arena, found->total));
    if (is_inside_telling(found))
        g_string_append_printf(text, ", and in the changed code %s", counts_phrase(arena, found->inside));
    g_string_append(text, found->total[0] > 0 ? "." : "");
    if (*found->series)
        g_string_append_printf(text, " By %s.", found->series);
    document_add(document, PART_PARAGRAPH, "%s", arena_take(arena, g_string_free(text, FALSE)));
    document_add(document, PART_CODE, "%s", found->sql);
}

void section_cases(Document *document, const Analysis *analysis)
{
    EACH (SearchFinding, finding, analysis->searches) {
        EACH (FoundCase, found, finding->cases)
            add_case(document, found);
        if (finding->counted)
            document_add(document, PART_PARAGRAPH,
                         "These were chosen by the instructions of %d statements, and only then timed, so the choice "
                         "does not bias the "
                         "intervals.%s",
                         finding->counted,
                         finding->cut_short ? " The search used up its time; --search gives it more." : "");
    }
}
