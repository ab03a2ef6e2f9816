/* A bisection as a document. */
#include "harness/report/history/pages.h"

#include <math.h>

#include "harness/base/text.h"
#include "harness/model/change.h"

#define MOST_LISTED 20

static StatsInterval interval_of(const BisectStep *step)
{
    return step->note ? (StatsInterval){NAN, NAN, NAN} : step->comparison.interval;
}

static void add_found(Document *document, const BisectStep *ends, const BisectStep *last, const char *where)
{
    StatsInterval all = interval_of(ends), own = interval_of(last);

    document_add(document, PART_PARAGRAPH, "Commit %s, \"%s\", is %s than its parent %s: %s, in %d fresh blocks.",
                 last->commit->id, last->commit->subject,
                 verdict_word(last->comparison.metric, last->comparison.verdict), where,
                 change_with_bounds(document->arena, own, false), last->comparison.n);
    if (all.change < 0 ? own.low > all.high : own.high < all.low)
        document_add(document, PART_PARAGRAPH,
                     "That is only a part of the whole change, %s. Bisect the other commits for the rest.",
                     change_with_bounds(document->arena, all, false));
}

static void add_conclusion(Document *document, const Bisection *bisection)
{
    Arena *arena = document->arena;
    const BisectStep *ends = list_at(bisection->steps, 0), *last = list_last(bisection->steps);
    const char *where = arena_printf(arena, "by %s in %s", metric_names[ends->comparison.metric],
                                     history_place(arena, ends->comparison.cell));
    const char *change = change_with_bounds(arena, interval_of(last), false);

    switch (bisection->outcome) {
    case BISECT_FOUND:
        add_found(document, ends, last, where);
        break;
    case BISECT_NO_CHANGE:
        document_add(document, PART_PARAGRAPH,
                     "Cannot tell: the two ends are not shown to differ. The change %s is %s, in %d blocks.", where,
                     change, last->comparison.n);
        break;
    case BISECT_UNCLEAR:
        document_add(document, PART_PARAGRAPH,
                     "Cannot tell: after %d blocks, commit %.12s is neither clearly good nor clearly bad %s. "
                     "More blocks (--max-blocks) or longer trials may settle it.",
                     last->comparison.n, last->commit->id, where);
        break;
    case BISECT_SKIPPED:
        document_add(
            document, PART_PARAGRAPH,
            "Cannot tell which of %d commits it is, since all but the last were skipped. Together they give %s %s.",
            bisection->bad - bisection->good, change, where);
        break;
    case BISECT_UNCONFIRMED:
        document_add(
            document, PART_PARAGRAPH,
            "Cannot tell: the steps led to commit %.12s, but fresh blocks against %.12s do not confirm it: %s %s. "
            "The change may be spread over many commits.",
            last->commit->id, last->against->id, change, where);
    }
}

static void add_steps(Document *document, const Bisection *bisection)
{
    Arena *arena = document->arena;
    Part *table = document_table(document, "Steps", "llrrrl");

    DOCUMENT_ROW(document, table, "commit", "against", "blocks", "change", "95% interval", "result");
    EACH (BisectStep, step, bisection->steps)
        DOCUMENT_ROW(document, table, arena_printf(arena, "%.10s", step->commit->id),
                     arena_printf(arena, "%.10s", step->against->id), arena_printf(arena, "%d", step->comparison.n),
                     change_text(interval_of(step).change, false).text, change_bounds(arena, interval_of(step), false),
                     step_result_names[step->result]);

    GPtrArray *ids = arena_list(arena);

    EACH (BisectStep, step, bisection->steps) {
        if (step->note)
            document_add(document, PART_ITEM, "%.10s was skipped: %s.", step->commit->id, step->note);
        if (step->experiment)
            g_ptr_array_add(ids, (void *)step->experiment);
    }
    document_add(document, PART_PARAGRAPH, "Their experiments: %s", arena_take(arena, text_join(ids, " ")));
}

static void add_candidates(Document *document, const Bisection *bisection)
{
    int count = bisection->bad - bisection->good;

    document_add(document, PART_HEADING, "The %d commit%s left", count, plural(count));
    for (int i = 1; i <= MIN(count, MOST_LISTED); i++) {
        const Commit *commit = list_at(bisection->commits, bisection->good + i);

        document_add(document, PART_ITEM, "%.12s %s", commit->id, commit->subject);
    }
    if (count > MOST_LISTED)
        document_add(document, PART_ITEM, "and %d more, up to %.12s", count - MOST_LISTED,
                     ((Commit *)list_at(bisection->commits, bisection->bad))->id);
}

static void add_rows(Document *document, const Bisection *bisection)
{
    Arena *arena = document->arena;
    const Cell *cell = ((BisectStep *)list_at(bisection->steps, 0))->comparison.cell;
    Part *table = document_table(document, NULL, "lllllrrrrrlll");

    DOCUMENT_ROW(document, table, "commit", "subject", "against", "host", "workload", "clients", "n", "change_pct",
                 "low_pct", "high_pct", "result", "note", "experiment");
    EACH (BisectStep, step, bisection->steps) {
        StatsInterval interval = interval_of(step);

        DOCUMENT_ROW(document, table, step->commit->id, step->commit->subject, step->against->id, cell->host,
                     cell->workload, arena_printf(arena, "%d", cell->clients),
                     arena_printf(arena, "%d", step->comparison.n), change_number(interval.change).text,
                     change_number(interval.low).text, change_number(interval.high).text,
                     step_result_names[step->result], or_empty(step->note), or_empty(step->experiment));
    }
}

Document *page_bisection(Arena *arena, const Bisection *bisection, bool rows)
{
    Document *document = document_new(arena);

    if (rows) {
        add_rows(document, bisection);
        return document;
    }
    document->title = "Bisection";
    add_conclusion(document, bisection);
    add_steps(document, bisection);
    if (bisection->outcome == BISECT_UNCLEAR || bisection->outcome == BISECT_SKIPPED)
        add_candidates(document, bisection);
    return document;
}
