#include "harness/report/history/dashboard.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/history/watch.h"
#include "harness/report/history/pages.h"
#include "harness/report/report.h"

bool dashboard_put(const char *folder, const char *name, const char *text, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL), *shown = text_without_credentials(text);
    g_autofree char *old = NULL;

    /* Replacing a file waits for the disk, and most pages are as they were. */
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && g_file_get_contents(path, &old, NULL, NULL) &&
        strcmp(old, shown) == 0)
        return true;
    return files_write(path, shown, strlen(shown), 0666, error);
}

/* The page of an experiment that has been deleted says so, since others link to it. */
static bool write_experiment(Store *store, const char *folder, const char *id, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GError) cause = NULL;
    Experiment *experiment = experiment_own(arena, store_load(store, id, KIND_ANY, &cause));
    Report report = {arena, .analyses = arena_list(arena)};
    const char *name = page_experiment_file(arena, id);
    Document *document = document_new(arena);

    if (experiment && report_analyse(&report, arena_list_of(arena, experiment), NULL, &cause))
        return dashboard_put(folder, name, arena_take(arena, report_html(&report)), error);
    document_add(document, PART_QUOTE, "%s", cause->message);
    return dashboard_put(folder, name, arena_take(arena, document_html(document)), error);
}

static bool write_history(Store *store, const char *folder, const History *history, GError **error)
{
    const Night *last = history_last_night(history);
    g_autofree char *html = document_html(page_history(history, (PageOptions){.plots = true, .links = true}));

    EACH (Finding, finding, history->findings) {
        if (finding->experiment && (finding_stands(finding) || finding->kind == FINDING_REGRESSION) &&
            !write_experiment(store, folder, finding->experiment, error))
            return false;
    }
    return (!last || write_experiment(store, folder, last->id, error)) &&
           dashboard_put(folder, page_file(history->arena, history->watch), html, error);
}

bool dashboard_write(const Workspace *workspace, const char *folder, int nights, GError **error)
{
    const GPtrArray *histories = history_load_all(workspace->arena, workspace->store, nights, error);

    folder = arena_take(workspace->arena, files_resolve(folder, NULL));
    EACH (History, history, histories) {
        if (!write_history(workspace->store, folder, history, error))
            return false;
    }
    if (!histories)
        return false;
    g_autofree char *index = document_html(page_overview(workspace->arena, histories, (PageOptions){.links = true}));

    if (!dashboard_put(folder, "index.html", index, error))
        return false;
    notify(workspace->notifier, NOTICE_EVENT, "the dashboard is %s/index.html", folder);
    return true;
}
