/* The dashboard's files. The pages run no script, so each order of the table is a page of its own. */
#include "harness/commitfest/board.h"

#include <math.h>
#include <string.h>

#include "harness/base/json.h"
#include "harness/base/text.h"
#include "harness/report/history/dashboard.h"
#include "harness/report/report.h"

typedef enum { BY_ENTRY, BY_TITLE, BY_VERSION, BY_REACH, BY_VERDICT, BY_WORST, N_ORDERS } Order;

static const char *const headings[] = {"entry", "title", "version", "reach", "verdict", "worst row"};
static const char *const files[] = {"by-entry.html", "by-title.html", "by-version.html",
                                    "by-reach.html", "index.html",    "by-worst.html"};

/* The largest comes first. */
static double key_of(const BoardRow *row, Order order)
{
    if (order == BY_VERSION)
        return g_ascii_strtod(row->entry->version + (*row->entry->version == 'v'), NULL);
    if (order == BY_REACH)
        return row->changed_lines ? (double)row->run_lines / row->changed_lines : -1;
    if (order == BY_WORST)
        return isnan(row->loss) ? -INFINITY : row->loss;
    return order == BY_ENTRY ? -row->entry->number : 0;
}

static int compare_rows(const void *a, const void *b, void *context)
{
    const BoardRow *first = *(BoardRow *const *)a, *second = *(BoardRow *const *)b;
    Order order = *(Order *)context;

    if (order == BY_TITLE)
        return g_ascii_strcasecmp(first->entry->title, second->entry->title);
    return (key_of(second, order) > key_of(first, order)) - (key_of(second, order) < key_of(first, order));
}

static bool write_index(const char *folder, const GPtrArray *all, Order order, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GPtrArray) rows = g_ptr_array_copy((GPtrArray *)all, NULL, NULL);
    Document *document = document_new(arena);

    g_ptr_array_sort_with_data(rows, compare_rows, &order);
    document->title = "The commitfest, measured";
    document_add(document, PART_PARAGRAPH, "%s", board_counts(arena, rows));
    Part *table = document_table(
        document, arena_printf(arena, "Sorted by %s. Choose a heading for another order.", headings[order]), "rlllll");

    document_row(document, table, headings);
    for (int column = 0; column < N_ORDERS; column++)
        document_link(document, table, column, files[column]);
    EACH (BoardRow, row, rows) {
        const StoredEntry *entry = row->entry;

        DOCUMENT_ROW(document, table, arena_printf(arena, "%d", entry->number), entry->title, entry->version,
                     row->changed_lines ? arena_printf(arena, "%d of %d", row->run_lines, row->changed_lines) : "",
                     row->gain ? arena_printf(arena, "%s: %s", entry->outcome, row->gain) : entry->outcome,
                     row->worst ? arena_printf(arena, "%s: %s", row->workload, row->worst) : "");
        document_link(document, table, BY_ENTRY, arena_printf(arena, "%d.html", entry->number));
    }
    document_add(document, PART_PARAGRAPH,
                 "Each entry is timed against master on the few workloads that run its changed lines most. \"Reach\" "
                 "counts those lines. "
                 "\"Slower\", \"faster\" and \"different result\" were found twice, on separate builds. No verdict "
                 "speaks for other workloads.");
    document_add(document, PART_PARAGRAPH, "The same as JSON")->link = "index.json";
    return dashboard_put(folder, files[order], arena_take(arena, document_html(document)), error);
}

static void remove_pages(const char *folder, int number)
{
    for (const char *const *ending = (const char *const[]){"html", "txt", "json", NULL}; *ending; ending++) {
        g_autofree char *path = g_strdup_printf("%s/%d.%s", folder, number, *ending);

        files_remove(path, NULL);
    }
}

/* The last index says which pages are the dashboard's own. The folder may also hold a 404.html of the user's. */
static void remove_closed(const char *folder, const GPtrArray *rows)
{
    g_autofree char *path = g_build_filename(folder, "index.json", NULL);
    json_t *index = json_load_file(path, 0, NULL), *entries = json_object_get(index, "entries");

    for (size_t i = 0; i < json_array_size(entries); i++) {
        int number = (int)json_integer_value(json_object_get(json_array_get(entries, i), "entry"));
        bool open = false;

        EACH (BoardRow, row, rows)
            open |= row->entry->number == number;
        if (number && !open)
            remove_pages(folder, number);
    }
    json_decref(index);
}

static bool write_entry(Store *store, const char *folder, const BoardRow *row, GError **error)
{
    const StoredEntry *entry = row->entry;
    g_autoptr(Arena) arena = arena_new();
    Experiment *experiment =
        entry->experiment ? experiment_own(arena, store_load(store, entry->experiment, KIND_ANY, NULL)) : NULL;
    const char *mail = arena_printf(arena, "%d.txt", entry->number),
               *json = arena_printf(arena, "%d.json", entry->number);
    Report report = {arena, .analyses = arena_list(arena)};
    bool reported = experiment && row->outcome != OUTCOME_UNBUILT &&
                    report_analyse(&report, arena_list_of(arena, experiment), NULL, NULL);
    Document *page = document_new(arena);

    page->title =
        arena_take(arena, text_printable(arena_printf(arena, "Entry %d%s%s: %s", entry->number,
                                                      *entry->version ? " " : "", entry->version, entry->title)));
    document_add(page, PART_PARAGRAPH, "Verdict: %s.", entry->outcome);
    if (*entry->detail && !(reported && row->outcome != OUTCOME_FAILS && strchr(entry->detail, '\n')))
        document_add(page, strchr(entry->detail, '\n') ? PART_QUOTE : PART_PARAGRAPH, "%s", entry->detail);
    document_add(page, PART_ITEM, "All entries")->link = files[BY_VERDICT];
    if (!reported) {
        remove_pages(folder, entry->number);
    } else {
        if (!dashboard_put(folder, mail, arena_take(arena, document_text(report_document(&report))), error) ||
            !dashboard_put(folder, json, arena_take(arena, report_json(&report)), error))
            return false;
        document_add(page, PART_ITEM, "This report as a mail")->link = mail;
        document_add(page, PART_ITEM, "This report as JSON")->link = json;
        report.figures = true;
        g_ptr_array_extend(page->parts, report_document(&report)->parts, NULL, NULL);
    }
    return dashboard_put(folder, arena_printf(arena, "%d.html", entry->number), arena_take(arena, document_html(page)),
                         error);
}

bool board_write(const Workspace *workspace, const char *folder, GError **error)
{
    const GPtrArray *rows = board_rows(workspace, NULL, error);
    bool ok = rows;

    folder = arena_take(workspace->arena, files_resolve(folder, NULL));
    EACH (BoardRow, row, rows)
        ok = ok && write_entry(workspace->store, folder, row, error);
    for (Order order = 0; order < N_ORDERS; order++)
        ok = ok && write_index(folder, rows, order, error);
    if (ok)
        remove_closed(folder, rows);
    if (!ok || !dashboard_put(folder, "index.json", arena_take(workspace->arena, board_json(rows)), error))
        return false;
    notify(workspace->notifier, NOTICE_EVENT, "the dashboard is %s/index.html", folder);
    return true;
}
