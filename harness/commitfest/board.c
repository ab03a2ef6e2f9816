#include "harness/commitfest/board.h"

#include <math.h>
#include <string.h>

#include "harness/base/json.h"
#include "harness/base/text.h"
#include "harness/model/finding.h"
#include "harness/model/reach.h"
#include "harness/report/section/words.h"

/* Whether a change is a loss or a gain depends on the metric. This converts both ways. */
static double as_loss(const Comparison *comparison, double change)
{
    return metric_info[comparison->metric].lower_is_better ? change : -change;
}

/*
 * The largest loss within a row's interval. It is infinite for a row that cannot have a verdict, as with too few runs.
 */
static double far_end(const Comparison *comparison)
{
    double loss = fmax(as_loss(comparison, comparison->interval.low), as_loss(comparison, comparison->interval.high));

    return isnan(loss) || isnan(comparison->loss_bound) ? INFINITY : loss;
}

/* It is rounded toward the loss, so that it never claims more than was shown. */
static const char *far_end_text(Arena *arena, const Comparison *comparison)
{
    Comparison end = *comparison;
    double loss = far_end(comparison);

    if (isinf(loss))
        return "unknown";
    end.verdict = loss > 0 ? STATS_SLOWER : STATS_FASTER;
    end.interval.change = as_loss(comparison, loss);
    double factor = words_factor(&end), steps = factor < 100 ? 10 : 1;

    if (factor > 0) {
        factor = (loss > 0 ? ceil(steps * factor - 1e-9) : floor(steps * factor + 1e-9)) / steps;
        end.interval.change = (end.interval.change > 0 ? factor : 1 / factor) - 1;
    } else {
        end.interval.change = as_loss(comparison, ceil(1000 * loss - 1e-9) / 1000);
    }
    return words_size(arena, &end);
}

static void read_figures(Arena *arena, BoardRow *row, const Experiment *experiment)
{
    g_autoptr(Arena) scratch = arena_new();

    EACH (Reach, reach, experiment->reaches) {
        row->changed_lines = reach->changed_lines;
        row->run_lines = MAX(row->run_lines, reach->run_lines);
    }
    EACH (SearchFinding, finding, findings_read(scratch, experiment)) {
        row->changed_lines = finding->changed_lines;
        row->run_lines = MAX(row->run_lines, finding->compared_lines);
    }
    if (row->outcome < OUTCOME_SLOWER || row->outcome > OUTCOME_SAME)
        return;
    const Analysis *analysis = analysis_new(scratch, experiment, experiment_metric(experiment));
    const Overview *overview = list_at(analysis->overviews, 0);
    const Comparison *worst = NULL,
                     *found = overview->best[row->outcome == OUTCOME_SLOWER ? STATS_SLOWER : STATS_FASTER];

    EACH (Comparison, comparison, analysis->comparisons) {
        if (!worst || far_end(comparison) > far_end(worst))
            worst = comparison;
    }
    if (worst)
        row->worst = (WorstRow){.workload = arena_copy(arena, worst->cell->workload),
                                .text = far_end_text(arena, worst),
                                .loss = far_end(worst),
                                .estimate = as_loss(worst, worst->interval.change)};
    if (analysis->gaps->len)
        row->gap = arena_copy(arena, ((Gap *)list_at(analysis->gaps, 0))->text);
    if (found && row->outcome <= OUTCOME_FASTER)
        row->finding = arena_printf(arena, "%s in %s", words_size(scratch, found), found->cell->workload);
    const Comparison *best = overview->best[STATS_FASTER];

    if (best && row->outcome <= OUTCOME_FASTER && !analysis_is_slight(analysis, best))
        row->best = (BestRow){.workload = arena_copy(arena, best->cell->workload),
                              .text = words_size(arena, best),
                              .estimate = as_loss(best, best->interval.change)};
}

void board_put(Board *board, const StoredEntry *entry)
{
    Arena *arena = board->workspace->arena;
    g_autoptr(Arena) scratch = arena_new();
    BoardRow *row = ARENA_NEW(arena, BoardRow, 1);
    const Censor *censor = board->censor;
    const Experiment *experiment = NULL;

    row->outcome = MIN((Outcome)text_index(outcome_names, entry->outcome), OUTCOME_WAITING);
    row->worst.loss = -INFINITY;
    if (entry->experiment)
        experiment = experiment_own(scratch, store_load(board->workspace->store, entry->experiment, KIND_ANY, NULL));
    if (experiment) {
        read_figures(arena, row, experiment);
        censor = censor_new(scratch, board->template, experiment);
    }
    row->entry = (StoredEntry){.number = entry->number,
                               .version = arena_copy(arena, entry->version),
                               .title = arena_copy(arena, entry->title),
                               .base = arena_copy(arena, entry->base),
                               .outcome = outcome_names[row->outcome],
                               .detail = censor_text(censor, arena, entry->detail),
                               .experiment = arena_copy(arena, entry->experiment),
                               .checked_at = entry->checked_at};
    g_hash_table_insert(board->rows, GINT_TO_POINTER(entry->number), row);
    board->updated_at = clock_epoch();
}

Board *board_load(const Workspace *workspace, const Matrix *template, const Revision *base, double started_at,
                  GError **error)
{
    Arena *arena = workspace->arena;
    g_autoptr(Arena) scratch = arena_new();
    const GPtrArray *entries = store_entries(workspace->store, scratch, error);
    Board *board = ARENA_NEW(arena, Board, 1);

    if (!entries)
        return NULL;
    *board = (Board){.workspace = workspace,
                     .template = template,
                     .censor = censor_new(arena, template, NULL),
                     .base = arena_copy(arena, base->commit),
                     .base_label = arena_copy(arena, base->label),
                     .started_at = started_at,
                     .updated_at = clock_epoch(),
                     .rows = arena_own(arena, g_hash_table_new(NULL, NULL), (GDestroyNotify)g_hash_table_unref)};
    EACH (StoredEntry, entry, entries)
        board_put(board, entry);
    return board;
}

static int by_outcome(const void *a, const void *b)
{
    const BoardRow *first = *(BoardRow *const *)a, *second = *(BoardRow *const *)b;

    if (first->outcome != second->outcome)
        return (int)first->outcome - (int)second->outcome;
    if (first->worst.loss != second->worst.loss)
        return first->worst.loss > second->worst.loss ? -1 : 1;
    return first->entry.number - second->entry.number;
}

GPtrArray *board_rows(Arena *arena, const Board *board, const GArray *numbers)
{
    GPtrArray *rows = arena_list(arena);
    GHashTableIter each;

    if (numbers && numbers->len) {
        for (guint i = 0; i < numbers->len; i++)
            g_ptr_array_add(rows, g_hash_table_lookup(board->rows, GINT_TO_POINTER(g_array_index(numbers, int, i))));
    } else {
        g_hash_table_iter_init(&each, board->rows);
        for (void *row; g_hash_table_iter_next(&each, NULL, &row);)
            g_ptr_array_add(rows, row);
    }
    g_ptr_array_sort(rows, by_outcome);
    return rows;
}

bool board_row_is_blind(const BoardRow *row)
{
    return row->outcome == OUTCOME_UNCLEAR && !row->run_lines;
}

const char *board_row_objection(const BoardRow *row)
{
    if (row->outcome == OUTCOME_NO_CODE)
        return NULL;
    if (row->outcome < OUTCOME_FASTER || row->outcome > OUTCOME_SAME)
        return outcome_names[row->outcome];
    return board_row_is_blind(row) ? "no workload is known to run it" : row->gap;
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
    for (Outcome outcome = OUTCOME_UNCOMPILED; outcome <= OUTCOME_WAITING; outcome++) {
        GPtrArray *numbers = arena_list(document->arena);

        EACH (BoardRow, row, rows) {
            if (row->outcome == outcome)
                g_ptr_array_add(numbers, arena_printf(document->arena, "%d", row->entry.number));
        }
        if (numbers->len)
            document_add(document, PART_PARAGRAPH, "%s: %s", outcome_names[outcome],
                         arena_take(document->arena, text_join(numbers, " ")));
    }
}

static void add_line(Document *document, const Board *board, const BoardRow *row)
{
    const StoredEntry *entry = &row->entry;
    g_autoptr(GString) text = g_string_new(entry->outcome);

    if (row->finding)
        g_string_append_printf(text, " (%s)", row->finding);
    if (row->worst.workload)
        g_string_append_printf(text, "; at worst %s, in %s", row->worst.text, row->worst.workload);
    if (row->best.workload && row->outcome != OUTCOME_FASTER)
        g_string_append_printf(text, "; at best %s, in %s", row->best.text, row->best.workload);
    if (board_row_is_blind(row))
        g_string_append(text, ", but no workload is known to run it");
    else if (row->gap)
        g_string_append_printf(text, ", but %s", row->gap);
    g_string_append_printf(text, ". \"%s\"", entry->title);
    if (entry->experiment)
        g_string_append_printf(text, " (report %s)", entry->experiment);
    if (entry->checked_at < board->started_at || strcmp(entry->base, board->base) != 0)
        g_string_append_printf(text, " Kept from %.10s, on commit %.12s.", format_time(entry->checked_at).text,
                               entry->base);
    document_field(document, arena_printf(document->arena, "%d", entry->number), "%s", text->str);
}

static void add_table(Document *document, const GPtrArray *rows)
{
    Part *table = document_table(document, NULL, "rllllllll");

    DOCUMENT_ROW(document, table, "entry", "version", "title", "verdict", "workload", "worst", "experiment", "base",
                 "checked");
    EACH (BoardRow, row, rows) {
        const StoredEntry *entry = &row->entry;

        DOCUMENT_ROW(document, table, arena_printf(document->arena, "%d", entry->number), entry->version, entry->title,
                     entry->outcome, or_empty(row->worst.workload), row->worst.workload ? row->worst.text : "",
                     or_empty(entry->experiment), entry->base, format_time(entry->checked_at).text);
    }
}

Document *board_summary(Arena *arena, const Board *board, const GPtrArray *rows, bool for_programs)
{
    Document *document = document_new(arena);

    document_add(document, PART_PARAGRAPH, "%s", board_counts(arena, rows));
    if (for_programs) {
        add_table(document, rows);
        return document;
    }
    EACH (BoardRow, row, rows) {
        if (row->outcome < OUTCOME_UNCOMPILED)
            add_line(document, board, row);
    }
    add_unmeasured(document, rows);
    return document;
}

static json_t *worst_json(const WorstRow *worst)
{
    if (!isfinite(worst->loss))
        return json_null();
    return json_pack("{so sf so so}", "workload", json_text(worst->workload), "loss_pct", 100 * worst->loss,
                     "estimate_pct", json_figure(100 * worst->estimate), "text", json_text(worst->text));
}

static json_t *best_json(const BestRow *best)
{
    if (!best->workload)
        return json_null();
    return json_pack("{so so so}", "workload", json_text(best->workload), "estimate_pct",
                     json_figure(100 * best->estimate), "text", json_text(best->text));
}

static json_t *row_json(const BoardRow *row)
{
    const StoredEntry *entry = &row->entry;
    g_autofree char *page = g_strdup_printf("%d.html", entry->number), *mail = g_strdup_printf("%d.txt", entry->number);

    return json_pack(
        "{si so so so so so so so so so so sf}", "entry", entry->number, "version", json_text(entry->version), "title",
        json_text(entry->title), "verdict", json_text(entry->outcome), "detail", json_text(entry->detail), "base",
        json_text(entry->base), "experiment", json_text(entry->experiment), "reach",
        row->changed_lines ? json_pack("{si si}", "changed_lines", row->changed_lines, "run_lines", row->run_lines)
                           : json_null(),
        "worst", worst_json(&row->worst), "best", best_json(&row->best), "links",
        json_pack("{ss so}", "report", page, "mail", json_text(entry->experiment ? mail : NULL)), "checked_at",
        entry->checked_at);
}

char *board_json(const Board *board, const GPtrArray *rows)
{
    json_t *entries = json_array();

    EACH (BoardRow, row, rows)
        json_array_append_new(entries, row_json(row));
    return json_finish(json_pack("{ss ss sf so}", "pgjoust", PGJOUST_VERSION, "base", board->base, "updated_at",
                                 board->updated_at, "entries", entries));
}
