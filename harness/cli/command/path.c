/* The command that says where a build is. */
#include "harness/cli/output.h"
#include "harness/cli/stored.h"
#include "harness/runner/installs.h"

bool command_path(Call *call, GError **error)
{
    const Experiment *experiment =
        stored_load(call, stored_open(call, false, error), list_at(call->arguments, 0), KIND_ANY, error);
    const GPtrArray *places =
        experiment ? installs_find(call->arena, experiment, list_at(call->arguments, 1), error) : NULL;
    g_autoptr(GString) text = g_string_new(NULL);

    EACH (Pair, place, places)
        g_string_append_printf(text, "%s%s%s\n", places->len > 1 ? place->name : "", places->len > 1 ? ": " : "",
                               place->value);
    return places && output_text(call, text->str, error);
}
