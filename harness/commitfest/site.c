#include "harness/commitfest/site.h"

#include <string.h>

#include "harness/base/json.h"
#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/commitfest/site_index.h"
#include "harness/report/history/dashboard.h"
#include "harness/report/report.h"

/*
 * Writing the index takes time for each of its rows. If that were done after each of thousands of entries that take no
 * time themselves, a sweep would be quadratic. So two writes are at least so far apart, for each row.
 */
#define INDEX_SECONDS_PER_ROW 0.001

struct Site {
    const Board *board;
    const char *folder;
    GArray *unwritten; /* int: the entries whose pages are out of date */
    bool index_is_old;
    double indexed_at; /* by clock_seconds() */
};

static void remove_files(const Site *site, int number, const char *const *endings)
{
    for (; *endings; endings++) {
        g_autofree char *path = g_strdup_printf("%s/%d.%s", site->folder, number, *endings);

        files_remove(path, NULL);
    }
}

/* The last index says which pages are the dashboard's own. The folder may also hold a 404.html of the user's. */
static void remove_closed(const Site *site)
{
    g_autofree char *path = g_build_filename(site->folder, "index.json", NULL);
    json_t *index = json_load_file(path, 0, NULL), *entries = json_object_get(index, "entries");

    for (size_t i = 0; i < json_array_size(entries); i++) {
        int number = (int)json_integer_value(json_object_get(json_array_get(entries, i), "entry"));

        if (number && !g_hash_table_contains(site->board->rows, GINT_TO_POINTER(number)))
            remove_files(site, number, (const char *const[]){"html", "txt", "json", NULL});
    }
    json_decref(index);
}

static const char *censored_json(const Censor *censor, const Report *report)
{
    g_autofree char *whole = report_json(report);
    json_t *root = json_loads(whole, JSON_ALLOW_NUL, NULL);

    g_assert(root);
    censor_json(censor, root);
    return arena_take(report->arena, json_finish(root));
}

/* Writes the report as a mail and as JSON, and adds it to the entry's page. */
static bool write_report(const Site *site, const BoardRow *row, Report *report, Document *page, GError **error)
{
    int number = row->entry.number;
    Arena *arena = report->arena;
    const Analysis *analysis = list_at(report->analyses, 0);
    const Censor *censor = censor_new(arena, site->board->template, analysis->experiment);
    const char *mail = arena_printf(arena, "%d.txt", number), *json = arena_printf(arena, "%d.json", number);
    Document *document = document_new(arena);

    if (board_row_is_blind(row))
        document_add(document, PART_PARAGRAPH, "%s", row->entry.detail);
    g_ptr_array_extend(document->parts, report_document(report)->parts, NULL, NULL);
    censor_document(censor, document);
    if (!dashboard_put(site->folder, mail, arena_take(arena, document_text(document)), error) ||
        !dashboard_put(site->folder, json, censored_json(censor, report), error))
        return false;
    document_add(page, PART_ITEM, "This report as a mail")->link = mail;
    document_add(page, PART_ITEM, "This report as JSON")->link = json;
    report->figures = true;
    document = report_document(report);
    censor_document(censor, document);
    g_ptr_array_extend(page->parts, document->parts, NULL, NULL);
    return true;
}

static bool write_entry(const Site *site, const BoardRow *row, GError **error)
{
    const StoredEntry *entry = &row->entry;
    g_autoptr(Arena) arena = arena_new();
    Report report = {.arena = arena, .analyses = arena_list(arena)};
    Document *page = document_new(arena);
    Experiment *experiment = NULL;

    if (entry->experiment)
        experiment =
            experiment_own(arena, store_load(site->board->workspace->store, entry->experiment, KIND_ANY, NULL));
    bool reported = experiment && report_analyse(&report, arena_list_of(arena, experiment), NULL, NULL);
    bool is_log = strchr(entry->detail, '\n');

    page->title =
        arena_take(arena, text_printable(arena_printf(arena, "Entry %d%s%s: %s", entry->number,
                                                      *entry->version ? " " : "", entry->version, entry->title)));
    document_add(page, PART_PARAGRAPH, "Verdict: %s.", entry->outcome);
    if (row->outcome != OUTCOME_WAITING)
        document_add(page, PART_PARAGRAPH, "It is from %s, on commit %.12s.", format_time(entry->checked_at).text,
                     entry->base);
    if (row->worst.workload)
        document_add(page, PART_PARAGRAPH, "At worst %s, in %s.", row->worst.text, row->worst.workload);
    /* The report quotes the log of a crash or a hang itself. */
    if (*entry->detail && !(reported && is_log && row->outcome != OUTCOME_FAILS))
        document_add(page, is_log ? PART_QUOTE : PART_PARAGRAPH, "%s", entry->detail);
    document_add(page, PART_ITEM, "All entries")->link = "index.html";
    if (!reported)
        remove_files(site, entry->number, (const char *const[]){"txt", "json", NULL});
    else if (!write_report(site, row, &report, page, error))
        return false;
    return dashboard_put(site->folder, arena_printf(arena, "%d.html", entry->number),
                         arena_take(arena, document_html(page)), error);
}

static bool write_entries(Site *site, GError **error)
{
    while (site->unwritten->len) {
        int number = g_array_index(site->unwritten, int, site->unwritten->len - 1);

        if (!write_entry(site, g_hash_table_lookup(site->board->rows, GINT_TO_POINTER(number)), error))
            return false;
        g_array_set_size(site->unwritten, site->unwritten->len - 1);
    }
    return true;
}

static bool write_index(Site *site, GError **error)
{
    site->index_is_old = !site_index_write(site->board, site->folder, error);
    site->indexed_at = clock_seconds();
    return !site->index_is_old;
}

Site *site_open(const Board *board, const char *folder, GError **error)
{
    Arena *arena = board->workspace->arena;
    Site *site = ARENA_NEW(arena, Site, 1);

    *site =
        (Site){.board = board,
               .folder = arena_take(arena, files_resolve(folder, NULL)),
               .unwritten = arena_own(arena, g_array_new(FALSE, FALSE, sizeof(int)), (GDestroyNotify)g_array_unref)};
    EACH (BoardRow, row, board_rows(arena, board, NULL))
        g_array_append_val(site->unwritten, row->entry.number);
    remove_closed(site);
    if (!write_entries(site, error) || !write_index(site, error))
        return NULL;
    return site;
}

bool site_update(Site *site, int number, GError **error)
{
    const BoardRow *row = g_hash_table_lookup(site->board->rows, GINT_TO_POINTER(number));
    double pause = INDEX_SECONDS_PER_ROW * g_hash_table_size(site->board->rows);

    g_array_append_val(site->unwritten, number);
    site->index_is_old = true;
    if (!write_entries(site, error))
        return false;
    /* After an entry that was measured the index is always written, since that takes little time beside the trials. */
    if (!row->entry.experiment && clock_seconds() < site->indexed_at + pause)
        return true;
    return write_index(site, error);
}

bool site_finish(Site *site, GError **error)
{
    if (!write_entries(site, error) || (site->index_is_old && !write_index(site, error)))
        return false;
    notify(site->board->workspace->notifier, NOTICE_EVENT, "the dashboard is %s/index.html", site->folder);
    return true;
}
