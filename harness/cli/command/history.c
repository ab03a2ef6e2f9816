/* The history command, and the dashboard. */
#include "harness/cli/dashboard.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/cli/output.h"
#include "harness/cli/stored.h"
#include "harness/history/pages.h"
#include "harness/history/watch.h"

static GPtrArray *load_all(Arena *arena, Store *store, int nights, GError **error)
{
    const GPtrArray *names = store_watches(store, arena, error);
    GPtrArray *histories = arena_list(arena);

    EACH (char, name, names) {
        History *history = history_load(arena, store, name, nights, error);

        if (!history)
            return NULL;
        g_ptr_array_add(histories, history);
    }
    return names ? histories : NULL;
}

static bool write_page(const char *folder, const char *name, const char *html, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL), *shown = text_without_credentials(html);

    return files_write(path, shown, strlen(shown), 0666, error);
}

/* The page of an experiment that has been deleted says so, since others link to it. */
static bool write_experiment(const Call *call, Store *store, const char *folder, const char *id, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GError) cause = NULL;
    Call plain = {arena, call->command, arena_list(arena), arena_list(arena), .notifier = call->notifier};
    Experiment *experiment = stored_load(&plain, store, id, KIND_ANY, &cause);
    GPtrArray *one = arena_list(arena);
    Document *excuse = document_new(arena);

    g_ptr_array_add(one, experiment);
    const Report *report = experiment ? output_analyse(&plain, one, &cause) : NULL;

    if (!report)
        document_add(excuse, PART_QUOTE, "%s", cause->message);
    return write_page(folder, page_experiment_file(arena, id),
                      arena_take(arena, report ? report_render(report, format_find("html")) : document_html(excuse)),
                      error);
}

static bool write_history(const Call *call, Store *store, const char *folder, const History *history, GError **error)
{
    const Night *last = history_last_night(history);
    g_autofree char *html = document_html(page_history(history, (PageOptions){.plots = true, .links = true}));

    EACH (Finding, finding, history->findings) {
        if (finding->experiment && (finding_stands(finding) || finding->kind == FINDING_REGRESSION) &&
            !write_experiment(call, store, folder, finding->experiment, error))
            return false;
    }
    return (!last || write_experiment(call, store, folder, last->id, error)) &&
           write_page(folder, page_file(call->arena, history->watch), html, error);
}

bool dashboard_write(const Call *call, Store *store, const char *folder, int nights, GError **error)
{
    const GPtrArray *histories = load_all(call->arena, store, nights, error);

    folder = arena_take(call->arena, files_resolve(folder, NULL));
    EACH (History, history, histories) {
        if (!write_history(call, store, folder, history, error))
            return false;
    }
    if (!histories)
        return false;
    g_autofree char *index = document_html(page_overview(call->arena, histories, (PageOptions){.links = true}));

    if (!write_page(folder, "index.html", index, error))
        return false;
    notify(call->notifier, NOTICE_EVENT, "the dashboard is %s/index.html", folder);
    return true;
}

static bool show_one(const Call *call, Store *store, int nights, PageOptions options, GError **error)
{
    const char *name = list_at(call->arguments, 0);
    const History *history = history_load(call->arena, store, name, nights, error);

    if (history && !history->nights->len && !history->findings->len)
        return error_set(error, ERROR_INPUT,
                         "nightly has run no matrix named \"%s\"\nhint: \"pgjoust history\" lists those that it has.",
                         name);
    return history &&
           output_document(call, output_wants_rows(call) ? page_history_rows(history) : page_history(history, options),
                           error);
}

static bool show_all(const Call *call, Store *store, int nights, PageOptions options, GError **error)
{
    const GPtrArray *histories = load_all(call->arena, store, nights, error);

    return histories && output_document(call,
                                        output_wants_rows(call) ? page_overview_rows(call->arena, histories)
                                                                : page_overview(call->arena, histories, options),
                                        error);
}

bool command_history(Call *call, GError **error)
{
    PageOptions options = {call_flag(call, "details"), .plots = g_strcmp0(call_flag(call, "format"), "html") == 0};
    const char *limit = call_flag(call, "nights"), *folder = call_flag(call, "dashboard");
    gint64 nights = HISTORY_NIGHTS;

    if (limit && (!parse_integer(limit, &nights) || nights < 1 || nights > 1000000))
        return error_at(error, "--nights", "\"%s\" is no whole number from 1 to 1000000", limit);
    if (folder && call->arguments->len)
        return error_set(error, ERROR_INPUT, "a dashboard has every matrix, so name none");

    Store *store = output_check(call, false, error) ? stored_open(call, false, error) : NULL;

    if (store && folder)
        return dashboard_write(call, store, folder, (int)nights, error);
    return store && (call->arguments->len ? show_one : show_all)(call, store, (int)nights, options, error);
}
