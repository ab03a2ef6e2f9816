#include "harness/commitfest/site_index.h"

#include "harness/base/units.h"
#include "harness/report/history/dashboard.h"

typedef enum { BY_ENTRY, BY_TITLE, BY_VERSION, BY_REACH, BY_VERDICT, BY_WORST, BY_BEST, BY_DATE, N_ORDERS } Order;

static const char *const headings[] = {"entry",   "title",    "version", "reach",
                                       "verdict", "at worst", "at best", "checked"};
static const char *const files[] = {"by-entry.html", "by-title.html", "by-version.html", "by-reach.html",
                                    "index.html",    "by-worst.html", "by-best.html",    "by-date.html"};

/* The largest comes first. */
static double key_of(const BoardRow *row, Order order)
{
    switch (order) {
    case BY_ENTRY:
        return -row->entry.number;
    case BY_VERSION:
        return g_ascii_strtod(row->entry.version + (*row->entry.version == 'v'), NULL);
    case BY_REACH:
        return row->changed_lines ? (double)row->run_lines / row->changed_lines : -1;
    case BY_WORST:
        return row->worst.loss;
    case BY_BEST:
        return -row->best.estimate;
    case BY_DATE:
        return row->outcome == OUTCOME_WAITING ? 0 : row->entry.checked_at;
    default:
        return 0;
    }
}

static int compare_rows(const void *a, const void *b, void *context)
{
    const BoardRow *first = *(BoardRow *const *)a, *second = *(BoardRow *const *)b;
    Order order = *(Order *)context;

    if (order == BY_TITLE)
        return g_ascii_strcasecmp(first->entry.title, second->entry.title);
    return (key_of(second, order) > key_of(first, order)) - (key_of(second, order) < key_of(first, order));
}

static void add_row(Document *document, Part *table, const BoardRow *row)
{
    Arena *arena = document->arena;
    const StoredEntry *entry = &row->entry;
    const char *texts[N_ORDERS] = {[BY_ENTRY] = arena_printf(arena, "%d", entry->number),
                                   [BY_TITLE] = entry->title,
                                   [BY_VERSION] = entry->version,
                                   [BY_REACH] = "",
                                   [BY_VERDICT] = entry->outcome,
                                   [BY_WORST] = "",
                                   [BY_BEST] = "",
                                   [BY_DATE] = ""};

    if (row->changed_lines)
        texts[BY_REACH] = arena_printf(arena, "%d of %d", row->run_lines, row->changed_lines);
    if (board_row_is_blind(row))
        texts[BY_VERDICT] = "unclear: no workload is known to run it";
    if (row->finding)
        texts[BY_VERDICT] = arena_printf(arena, "%s: %s", entry->outcome, row->finding);
    if (row->worst.workload)
        texts[BY_WORST] = arena_printf(arena, "%s in %s", row->worst.text, row->worst.workload);
    if (row->best.workload)
        texts[BY_BEST] = arena_printf(arena, "%s in %s", row->best.text, row->best.workload);
    if (row->outcome != OUTCOME_WAITING)
        texts[BY_DATE] = arena_printf(arena, "%.10s on %.7s", format_time(entry->checked_at).text, entry->base);
    document_row(document, table, texts);
    document_link(document, table, BY_ENTRY, arena_printf(arena, "%d.html", entry->number));
}

static bool write_order(const Board *board, const char *folder, const GPtrArray *all, Order order, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GPtrArray) rows = g_ptr_array_copy((GPtrArray *)all, NULL, NULL);
    Document *document = document_new(arena);

    g_ptr_array_sort_with_data(rows, compare_rows, &order);
    document->title = "The commitfest, measured";
    document_add(document, PART_PARAGRAPH, "%s", board_counts(arena, rows));
    document_add(document, PART_PARAGRAPH, "As of %s. The base is %s.", format_time(board->updated_at).text,
                 board->base_label);
    Part *table = document_table(
        document, arena_printf(arena, "Sorted by \"%s\". Choose a heading for another order.", headings[order]),
        "rlllllll");

    document_row(document, table, headings);
    for (int column = 0; column < N_ORDERS; column++)
        document_link(document, table, column, files[column]);
    EACH (BoardRow, row, rows)
        add_row(document, table, row);
    document_add(
        document, PART_PARAGRAPH,
        "Each entry is timed against the base on the few workloads that were chosen for it, which its page shows. "
        "\"Reach\" counts the changed lines that ran. \"Slower\", \"faster\" and \"different result\" were both "
        "counted and timed, or found twice on separate builds. \"At worst\" is the worst end of any interval in the "
        "entry's report, and \"at best\" its largest gain. No verdict speaks for "
        "other workloads. A measured verdict is kept when the entry is only rebased: \"checked\" gives its "
        "date and base.");
    document_add(document, PART_PARAGRAPH, "The same as JSON")->link = "index.json";
    return dashboard_put(folder, files[order], arena_take(arena, document_html(document)), error);
}

bool site_index_write(const Board *board, const char *folder, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    const GPtrArray *rows = board_rows(arena, board, NULL);

    for (Order order = 0; order < N_ORDERS; order++) {
        if (!write_order(board, folder, rows, order, error))
            return false;
    }
    return dashboard_put(folder, "index.json", arena_take(arena, board_json(board, rows)), error);
}
