/*
 * psql runs a set-up on the host, in an empty folder. So the scripts that it includes by a relative path are put into
 * its text, and the files that it copies from go with it. An absolute path is the host's.
 */
#include "harness/matrix/joined.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/load/psql.h"
#include "harness/load/setup.h"
#include "harness/matrix/series.h"

typedef struct {
    SqlReading *reading;
    InputFile *joined;
    GString *writers;  /* the commands so far that may have made a file on the host */
    const char *below; /* where \cd has led, as a relative path with its last slash; NULL after an absolute one */
    gsize size;
} Joining;

/* A script that names its own encoding is left in that. */
static const char *script_text(Arena *arena, const InputFile *file)
{
    gsize size = 0;
    const char *bytes = g_bytes_get_data(file->content, &size);
    const char *raw = size ? arena_take(arena, g_strndup(bytes, size)) : "";

    if (strlen(raw) == size && !g_utf8_validate(raw, -1, NULL) &&
        g_regex_match_simple("client_encoding|\\\\encoding", raw, G_REGEX_RAW | G_REGEX_CASELESS, 0))
        return raw;
    return input_text(arena, file);
}

/* The only argument of a command, or NULL. */
static const char *named_path(Arena *arena, const PsqlItem *item)
{
    const GPtrArray *arguments = psql_arguments(arena, item, NULL);

    return arguments && arguments->len == 1 ? list_at(arguments, 0) : NULL;
}

static bool is_relative(const char *name)
{
    return *name && !strchr("/~", *name);
}

/* Sets `found` if the command reads a file of the user's. One that is not found is left for psql to complain of. */
static bool find_input(Joining *joining, const InputFile *script, const PsqlItem *item, const InputFile **found,
                       GError **error)
{
    Arena *arena = joining->reading->binder->arena;
    bool beside = psql_is(item, "ir include_relative");
    PsqlCopy copy = psql_is(item, "copy") ? psql_copy(arena, item) : (PsqlCopy){0};
    const char *name = beside || psql_is(item, "i include") ? named_path(arena, item) : copy.reads ? copy.file : NULL;

    if (psql_is(item, "o out g gx w write ! lo_export") || (copy.file && !copy.reads))
        g_string_append(joining->writers, item->arguments);
    if (!name || !is_relative(name) || strstr(joining->writers->str, name) || (!beside && !joining->below))
        return true;
    return reading_find(joining->reading, script, item->line,
                        beside ? name : arena_printf(arena, "%s%s", joining->below, name), beside, found, error);
}

/* Returns whether psql need not see the command. */
static bool change_folder(Joining *joining, const PsqlItem *item)
{
    Arena *arena = joining->reading->binder->arena;
    const char *name = named_path(arena, item);

    joining->below = joining->below && name && is_relative(name) && !strstr(joining->writers->str, name)
                         ? arena_printf(arena, "%s%s/", joining->below, name)
                         : NULL;
    return joining->below;
}

static bool add_script(Joining *joining, const InputFile *script, int depth, bool last, GError **error);

static bool add_input(Joining *joining, const InputFile *script, const PsqlItem *item, const InputFile *input,
                      int depth, GError **error)
{
    Arena *arena = joining->reading->binder->arena;

    if (psql_is(item, "copy")) {
        PsqlCopy copy = psql_copy(arena, item);
        const char *name = joined_add_data(arena, joining->joined, input);

        joined_add(arena, joining->joined, arena_printf(arena, "\\copy %s '%s'%s", copy.head, name, copy.options),
                   script, item->line);
        return true;
    }
    if (depth == MOST_INCLUDES_DEEP)
        return error_at(error, input_place(arena, script, item->line), "files include each other more than %d deep",
                        MOST_INCLUDES_DEEP);
    return add_script(joining, input, depth + 1, false, error);
}

/* Unless it is the `last`, a \q must end this script alone. */
static bool add_script(Joining *joining, const InputFile *script, int depth, bool last, GError **error)
{
    Arena *arena = joining->reading->binder->arena;
    g_autoptr(Arena) scratch = arena_new();
    const char *kept = script_text(arena, script);
    PsqlReader reader = {.at = kept, .line = 1};
    int line = 1, conditions = 0;
    bool unsent = false;

    if (!kept)
        return error_at(error, script->origin, "%s is not a text file", script->path);
    if ((joining->size += strlen(kept) + 1) > MAX_PATCH_SIZE)
        return error_at(error, script->origin, "a set-up may have at most %s of SQL", format_size(MAX_PATCH_SIZE).text);
    for (PsqlItem item; psql_next(scratch, &reader, &item);) {
        const InputFile *input = NULL;
        bool quits = !last && psql_is(&item, "q quit");

        unsent = item.command ? unsent && !psql_is(&item, "g gx gset gexec gdesc r reset") : !item.ended;
        conditions += psql_is(&item, "if") - psql_is(&item, "endif");
        if (quits && conditions > 0)
            return error_at(error, input_place(arena, script, item.line),
                            "a \\q within \\if is only for the last set-up");
        if (item.command && !find_input(joining, script, &item, &input, error))
            return false;
        if (!input && !quits && !(psql_is(&item, "cd") && change_folder(joining, &item)))
            continue;
        joined_add(arena, joining->joined, arena_take(arena, g_strndup(kept, (gsize)(item.start - kept))), script,
                   line);
        if (input && !add_input(joining, script, &item, input, depth, error))
            return false;
        kept = quits ? "" : reader.at;
        line = reader.line;
        if (quits)
            break;
    }
    joined_add(arena, joining->joined, kept, script, line);
    /*
     * A file's end also ends a statement that lacks its semicolon, or a COPY's rows. A needless semicolon would harm:
     * after a COPY FROM STDIN, psql 15.20 takes it for another, and discards the rest of the script as its rows.
     */
    if (unsent || reader.rows_are_open)
        joined_add(arena, joining->joined, reader.rows_are_open ? "\\." : ";", script, reader.line);
    return true;
}

bool join_setups(SqlReading *reading, GError **error)
{
    Arena *arena = reading->binder->arena;
    const GPtrArray *setups = reading->workload->setups;
    g_autoptr(GString) writers = g_string_new(NULL);

    if (!setups->len)
        return true;
    Joining joining = {
        .reading = reading, .joined = joined_new(arena, list_at(setups, 0)), .writers = writers, .below = ""};

    for (int i = 0; i < list_length(setups); i++) {
        if (!add_script(&joining, list_at(setups, i), 0, i + 1 == list_length(setups), error))
            return false;
    }
    reading->workload->setup = joined_finish(arena, joining.joined);
    return true;
}
