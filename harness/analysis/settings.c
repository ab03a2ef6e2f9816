#include "harness/analysis/settings.h"

#include <string.h>

/* Starts a line of overrides.sql. */
#define OVERRIDDEN "overridden "

/* Starts a line of settings.sql. */
#define FROM_SETUP "set-up "

/* Starts a line of unread.sql. */
#define UNREAD "unread "

/* The lines that are this prefix, a name and a value. */
static GPtrArray *read_lines(Arena *arena, const Trial *trial, const char *prefix)
{
    GPtrArray *settings = arena_list(arena);

    if (!trial || !trial->settings || !strstr(trial->settings, prefix))
        return settings;
    for (char *line = arena_copy(arena, trial->settings), *end; (end = strchr(line, '\n')); line = end + 1) {
        char *equals = memchr(line, '=', (size_t)(end - line));

        if (!equals)
            continue;
        *end = *equals = '\0';
        if (g_str_has_prefix(line, prefix) && !strchr(line + strlen(prefix), ' '))
            pairs_set(arena, settings, arena_take(arena, g_ascii_strdown(line + strlen(prefix), -1)), equals + 1);
    }
    return settings;
}

GPtrArray *settings_seen(Arena *arena, const Trial *trial)
{
    return read_lines(arena, trial, "");
}

GPtrArray *settings_overridden(Arena *arena, const Trial *trial)
{
    return read_lines(arena, trial, OVERRIDDEN);
}

GPtrArray *settings_from_setup(Arena *arena, const Trial *trial)
{
    return read_lines(arena, trial, FROM_SETUP);
}

/* A setting that only the patch has, or that only one query of a suite uses, is read. */
static bool is_read(const TrialIndex *index, const Experiment *experiment, GPtrArray *cells, const char *name)
{
    EACH (Cell, cell, cells) {
        EACH (Variant, variant, experiment->variants) {
            g_autoptr(Arena) arena = arena_new();
            const Trial *trial = trial_index_settings(index, cell, variant);

            if (trial && !pairs_get(read_lines(arena, trial, UNREAD), name) &&
                pairs_get(experiment_settings(arena, experiment, cell, variant), name))
                return true;
        }
    }
    return false;
}

GPtrArray *settings_unread(Arena *arena, const TrialIndex *index, const Experiment *experiment, GPtrArray *cells)
{
    GPtrArray *judged = arena_list(arena), *unread = arena_list(arena);

    EACH (Cell, cell, cells) {
        EACH (Variant, variant, experiment->variants) {
            g_autoptr(Arena) scratch = arena_new();

            EACH (Pair, setting, read_lines(scratch, trial_index_settings(index, cell, variant), UNREAD)) {
                if (list_contains(judged, setting->name))
                    continue;
                g_ptr_array_add(judged, arena_copy(arena, setting->name));
                if (!is_read(index, experiment, cells, setting->name))
                    g_ptr_array_add(unread, list_last(judged));
            }
        }
    }
    return unread;
}

/* The default of krb_server_keyfile is a path after "FILE:". */
static const char *file_name(const char *value)
{
    return *value == '/' || g_str_has_prefix(value, "FILE:/") ? strrchr(value, '/') : NULL;
}

/* The server shows timing_clock_source as "auto (tsc)", with what it has chosen at this start. */
bool settings_agree(const char *a, const char *b)
{
    if (g_str_has_prefix(a, "auto (") && g_str_has_prefix(b, "auto ("))
        return true;
    return strcmp(a, b) == 0 || (file_name(a) && file_name(b) && strcmp(file_name(a), file_name(b)) == 0);
}
