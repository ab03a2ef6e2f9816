/* The first line is the variant's name. Each other has a mark, a path, a name and the callers, with tabs between. */
#include "harness/model/patched_functions.h"

#include <string.h>

#include "harness/base/text.h"

enum { MARK, PATH, NAME, FIRST_CALLER };

bool patched_function_is_clients(const char *path, const char *name)
{
    if (strcmp(name, "main") == 0)
        return !g_str_has_prefix(path, "src/backend/main/");
    return g_regex_match_simple("^src/(bin|fe_utils|interfaces/ecpg|tools)/", path, G_REGEX_RAW, 0);
}

const char *patched_functions_write(Arena *arena, const Variant *variant, const GPtrArray *functions)
{
    GString *text = g_string_new(variant->name);

    g_string_append_c(text, '\n');
    EACH (PatchedFunction, function, functions) {
        g_autofree char *path = g_strdelimit(g_strdup(function->path), "\t\n", ' ');

        g_string_append_printf(text, "%s\t%s\t%s", function->changed ? "changed" : "caller", path, function->name);
        EACH (char, caller, function->callers)
            g_string_append_printf(text, "\t%s", caller);
        g_string_append_c(text, '\n');
    }
    return arena_take(arena, g_string_free(text, FALSE));
}

static GPtrArray *read_lines(Arena *arena, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    GPtrArray *functions = arena_list(arena);

    for (char **line = lines; *line; line++) {
        char **fields = arena_own(arena, g_strsplit(*line, "\t", -1), (GDestroyNotify)g_strfreev);

        if (g_strv_length(fields) < FIRST_CALLER)
            continue;
        PatchedFunction *function = ARENA_NEW(arena, PatchedFunction, 1);

        *function = (PatchedFunction){.path = fields[PATH],
                                      .name = fields[NAME],
                                      .changed = strcmp(fields[MARK], "changed") == 0,
                                      .callers = arena_list(arena)};
        for (char **caller = fields + FIRST_CALLER; *caller; caller++)
            g_ptr_array_add(function->callers, *caller);
        g_ptr_array_add(functions, function);
    }
    return functions;
}

GPtrArray *patched_functions_read(Arena *arena, const Experiment *experiment, const Variant *variant)
{
    g_autofree char *first_line = g_strconcat(variant->name, "\n", NULL);

    EACH (Decision, decision, experiment->decisions) {
        if (decision->kind == DECISION_FUNCTIONS && g_str_has_prefix(decision->detail, first_line))
            return read_lines(arena, decision->detail + strlen(first_line));
    }
    return NULL;
}
