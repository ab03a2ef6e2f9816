#include "harness/cli/stored.h"

#include "harness/base/text.h"

const char *stored_path(const Call *call)
{
    const char *named = call_flag(call, "db");

    return arena_take(call->arena, named ? files_resolve(named, NULL) : files_data_path("results.db"));
}

Store *stored_open(const Call *call, bool create, GError **error)
{
    return arena_own(call->arena, store_open_notifying(stored_path(call), create, call->notifier, error),
                     (GDestroyNotify)store_close);
}

Workspace stored_workspace(const Call *call, bool create, GError **error)
{
    return (Workspace){call->arena, stored_open(call, create, error), call->notifier};
}

Experiment *stored_load(const Call *call, Store *store, const char *which, ExperimentKind kind, GError **error)
{
    return store ? experiment_own(call->arena, store_load(store, which, kind, error)) : NULL;
}

const char *stored_command(const Call *call, const char *verb, const Experiment *experiment)
{
    g_autofree char *db = call_flag(call, "db") ? text_shell_word(call_flag(call, "db")) : NULL;

    return arena_printf(call->arena, "pgjoust %s %s%s%s", verb, experiment->id, db ? " --db " : "", or_empty(db));
}
