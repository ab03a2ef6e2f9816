#include "harness/commitfest/board.h"

#include <math.h>

#include "harness/base/json.h"
#include "harness/base/text.h"
#include "harness/model/reach.h"
#include "harness/report/section/words.h"

static void read_figures(Arena *arena, BoardRow *row, const Experiment *experiment)
{
    g_autoptr(Arena) scratch = arena_new();

    EACH (Reach, reach, reach_recorded(scratch, experiment)) {
        row->changed_lines = reach->changed_lines;
        row->run_lines = MAX(row->run_lines, reach->run_lines);
    }
    if (row->outcome < OUTCOME_SLOWER || row->outcome > OUTCOME_SAME)
        return;
    const Analysis *analysis = analysis_new(scratch, experiment, experiment_metric(experiment));
    const Comparison *worst = NULL;

    EACH (Comparison, comparison, analysis->comparisons) {
        double change = comparison->interval.change,
               loss = metric_info[comparison->metric].lower_is_better ? change : -change;
        bool counts = row->outcome != OUTCOME_SLOWER || comparison->verdict == STATS_SLOWER;

        if (counts && !isnan(loss) && (!worst || loss > row->loss)) {
            worst = comparison;
            row->loss = loss;
        }
    }
    if (!worst)
        return;
    row->workload = arena_copy(arena, worst->cell->workload);
    row->worst =
        arena_printf(arena, "%s%s", words_size(scratch, worst), worst->verdict < STATS_FASTER ? ", within noise" : "");
    const Comparison *best = ((Overview *)list_at(analysis->overviews, 0))->best[STATS_FASTER];

    if (row->outcome == OUTCOME_FASTER && best && best != worst)
        row->gain = arena_printf(arena, "%s in %s", words_size(scratch, best), best->cell->workload);
}

static int by_outcome(const void *a, const void *b)
{
    const BoardRow *first = *(BoardRow *const *)a, *second = *(BoardRow *const *)b;

    if (first->outcome != second->outcome)
        return (int)first->outcome - (int)second->outcome;
    return (second->loss > first->loss) - (second->loss < first->loss);
}

GPtrArray *board_rows(const Workspace *workspace, const GArray *numbers, GError **error)
{
    const GPtrArray *entries = store_entries(workspace->store, workspace->arena, error);
    GPtrArray *rows = arena_list(workspace->arena);

    EACH (StoredEntry, entry, entries) {
        bool wanted = !numbers || !numbers->len;

        for (guint i = 0; !wanted && i < numbers->len; i++)
            wanted = g_array_index(numbers, int, i) == entry->number;
        if (!wanted)
            continue;
        g_autoptr(Experiment) experiment =
            entry->experiment ? store_load(workspace->store, entry->experiment, KIND_ANY, NULL) : NULL;
        BoardRow *row = ARENA_NEW(workspace->arena, BoardRow, 1);

        *row = (BoardRow){entry, MIN((Outcome)text_index(outcome_names, entry->outcome), OUTCOME_WAITING), .loss = NAN};
        if (experiment)
            read_figures(workspace->arena, row, experiment);
        g_ptr_array_add(rows, row);
    }
    g_ptr_array_sort(rows, by_outcome);
    return entries ? rows : NULL;
}

const char *board_counts(Arena *arena, const GPtrArray *rows)
{
    GPtrArray *phrases = arena_list(arena);

    for (Outcome outcome = 0; outcome <= OUTCOME_WAITING; outcome++) {
        int count = 0;

        EACH (BoardRow, row, rows)
            count += row->outcome == outcome;
        if (count)
            g_ptr_array_add(phrases, arena_printf(arena, "%s: %d", outcome_names[outcome], count));
    }
    return arena_printf(arena, "%u %s (%s).", rows->len, rows->len == 1 ? "entry" : "entries",
                        arena_take(arena, text_join(phrases, ", ")));
}

static void add_unmeasured(Document *document, const GPtrArray *rows)
{
    for (Outcome outcome = OUTCOME_UNREACHED; outcome <= OUTCOME_WAITING; outcome++) {
        GPtrArray *numbers = arena_list(document->arena);

        EACH (BoardRow, row, rows) {
            if (row->outcome == outcome)
                g_ptr_array_add(numbers, arena_printf(document->arena, "%d", row->entry->number));
        }
        if (numbers->len)
            document_add(document, PART_PARAGRAPH, "%s: %s", outcome_names[outcome],
                         arena_take(document->arena, text_join(numbers, " ")));
    }
}

Document *board_summary(Arena *arena, const GPtrArray *rows, bool for_programs)
{
    Document *document = document_new(arena);

    document_add(document, PART_PARAGRAPH, "%s", board_counts(arena, rows));
    Part *table = for_programs ? document_table(document, NULL, "rllllll") : NULL;

    if (table)
        DOCUMENT_ROW(document, table, "entry", "version", "title", "verdict", "workload", "worst", "experiment");
    EACH (BoardRow, row, rows) {
        const StoredEntry *entry = row->entry;
        const char *number = arena_printf(arena, "%d", entry->number);

        if (table)
            DOCUMENT_ROW(document, table, number, entry->version, entry->title, entry->outcome,
                         row->worst ? row->workload : "", row->worst ? row->worst : "",
                         entry->experiment ? entry->experiment : "");
        else if (row->outcome < OUTCOME_UNREACHED)
            document_field(document, number, "%s%s%s. \"%s\"%s", entry->outcome,
                           row->gain ? arena_printf(arena, " (%s)", row->gain) : "",
                           row->worst ? arena_printf(arena, "; at worst %s, in %s", row->worst, row->workload) : "",
                           entry->title,
                           entry->experiment ? arena_printf(arena, " (report %s)", entry->experiment) : "");
    }
    if (!table)
        add_unmeasured(document, rows);
    return document;
}

static json_t *row_json(const BoardRow *row)
{
    const StoredEntry *entry = row->entry;
    g_autofree char *page = g_strdup_printf("%d.html", entry->number), *mail = g_strdup_printf("%d.txt", entry->number);
    g_autofree char *detail = text_without_credentials(entry->detail);

    return json_pack(
        "{si so so so so so so so so so sf}", "entry", entry->number, "version", json_text(entry->version), "title",
        json_text(entry->title), "verdict", json_text(entry->outcome), "detail", json_text(detail), "base",
        json_text(entry->base), "experiment", json_text(entry->experiment), "reach",
        row->changed_lines ? json_pack("{si si}", "changed_lines", row->changed_lines, "run_lines", row->run_lines)
                           : json_null(),
        "worst",
        row->worst ? json_pack("{so sf so}", "workload", json_text(row->workload), "loss_pct", 100 * row->loss, "text",
                               json_text(row->worst))
                   : json_null(),
        "links", json_pack("{ss so}", "report", page, "mail", json_text(entry->experiment ? mail : NULL)), "checked_at",
        entry->checked_at);
}

char *board_json(const GPtrArray *rows)
{
    json_t *entries = json_array();

    EACH (BoardRow, row, rows)
        json_array_append_new(entries, row_json(row));
    return json_finish(json_pack("{ss so}", "pgjoust", PGJOUST_VERSION, "entries", entries));
}
