/* The commands export and import. */
#include "harness/store/exchange.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/cli/output.h"
#include "harness/cli/stored.h"

#define LARGEST_EXPORT ((gsize)1 << 30)

bool command_export(Call *call, GError **error)
{
    Store *store = stored_open(call, false, error);
    const Experiment *experiment = stored_load(call, store, list_at(call->arguments, 0), NULL, error);
    const char *text = experiment && output_check(call, false, error)
                           ? arena_take(call->arena, exchange_export(store, experiment->id, error))
                           : NULL;

    return text && output_text(call, text, error);
}

/* Mail and editors change line ends and add byte order marks, which is no damage. */
static Store *read_export(const Call *call, const char *path, const char *name, GError **error)
{
    g_autoptr(GBytes) bytes = files_read_at_most(path, LARGEST_EXPORT, error);
    g_autofree char *text = bytes ? text_decode(bytes) : NULL;

    if (bytes && !text)
        error_set(error, ERROR_INPUT,
                  "%s is not an exported experiment\ndetail: It is not text.\nhint: If it is compressed, unpack it "
                  "first. If it is a database, use \"pgjoust export ID --db FILE\".",
                  name);
    return text ? arena_own(call->arena, exchange_read(text, name, error), (GDestroyNotify)store_close) : NULL;
}

bool command_import(Call *call, GError **error)
{
    static const char *const outcomes[] = {
        [IMPORT_ADDED] = "imported", [IMPORT_UPDATED] = "updated", [IMPORT_NOTHING_NEW] = "nothing new in"};
    const char *path = list_at(call->arguments, 0), *name = strcmp(path, "-") == 0 ? "standard input" : path;
    Store *file = read_export(call, path, name, error);
    const Experiment *experiment = stored_load(call, file, NULL, NULL, error);
    GPtrArray *one = arena_list(call->arena);
    ImportOutcome outcome;

    g_ptr_array_add(one, (void *)experiment);
    /* What cannot be reported is not taken in. */
    Store *store = experiment && output_analyse(call, one, error) ? stored_open(call, true, error) : NULL;

    if (!store || !exchange_import(store, file, experiment->id, name, &outcome, error))
        return false;
    notify(call->notifier, NOTICE_EVENT, "%s experiment %s (%s), with %u trial%s", outcomes[outcome], experiment->id,
           arena_take(call->arena, text_printable(experiment->matrix->name)), experiment->trials->len,
           plural(experiment->trials->len));
    return output_text(call, arena_printf(call->arena, "%s\n", experiment->id), error);
}
