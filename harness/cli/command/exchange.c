/* The commands export and import. */
#include "harness/store/exchange.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/cli/output.h"
#include "harness/cli/stored.h"

typedef struct {
    Store *store;
    const char *id;
} Export;

static bool write_export(FILE *stream, const void *context, GError **error)
{
    const Export *export = context;

    return exchange_export(export->store, export->id, stream, error);
}

bool command_export(Call *call, GError **error)
{
    Store *store = stored_open(call, false, error);
    const char *id = store ? store_find(store, call->arena, list_at(call->arguments, 0), error) : NULL;

    return id && store_guard_inputs(store, id, error) && output_check(call, false, error) &&
           output_stream(call, write_export, &(Export){store, id}, error);
}

static Store *read_export(const Call *call, const char *path, const char *name, GError **error)
{
    g_autoptr(Lines) lines = lines_open(path, error);

    return lines ? arena_own(call->arena, exchange_read(lines, name, error), (GDestroyNotify)store_close) : NULL;
}

bool command_import(Call *call, GError **error)
{
    static const char *const outcomes[] = {
        [IMPORT_ADDED] = "imported", [IMPORT_UPDATED] = "updated", [IMPORT_NOTHING_NEW] = "nothing new in"};
    const char *path = list_at(call->arguments, 0), *name = strcmp(path, "-") == 0 ? "standard input" : path;
    Store *file = read_export(call, path, name, error);
    int trials = 0;
    const Experiment *experiment = file ? experiment_own(call->arena, store_load_outline(file, &trials, error)) : NULL;
    ImportOutcome outcome;

    /* An experiment that cannot be analysed is not imported. */
    if (!experiment || !output_analyse(call, arena_list_of(call->arena, experiment), error))
        return false;
    Store *store = stored_open(call, true, error);

    if (!store || !exchange_import(store, file, experiment->id, name, &outcome, error))
        return false;
    notify(call->notifier, NOTICE_EVENT, "%s experiment %s (%s), with %d trial%s", outcomes[outcome], experiment->id,
           arena_take(call->arena, text_printable(experiment->matrix->name)), trials, plural(trials));
    return output_text(call, arena_printf(call->arena, "%s\n", experiment->id), error);
}
