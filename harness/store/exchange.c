/*
 * The file is JSON, a row a line, and not a small database: its reader can see what it discloses, and SQLite never
 * opens a stranger's schema. Its checksum finds damage. It is no signature, so the rows are checked as well.
 */
#include "harness/store/exchange.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/store/rows.h"

#define FORMAT 1

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

static void append_line(GString *out, const json_t *object)
{
    g_autofree char *line = json_dumps(object, JSON_COMPACT);

    g_string_append_printf(out, "%s\n", line);
}

static char *last_line(const char *text, gsize size)
{
    g_autofree char *hash = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)text, size);

    return g_strdup_printf("{\"sha256\":\"%s\"}", hash);
}

/* NULL on failure. */
static json_t *read_rows(Store *store, const char *id, GError **error)
{
    g_autoptr(json_t) rows = rows_read(store, sql_begin(store, false, id));

    return sql_end(store, error) ? g_steal_pointer(&rows) : NULL;
}

char *exchange_export(Store *store, const char *id, GError **error)
{
    g_autoptr(json_t) rows = read_rows(store, id, error), header = json_pack("{si}", "pgjoust_export", FORMAT);

    if (!rows)
        return NULL;
    GString *out = g_string_new(NULL);

    append_line(out, header);
    for (size_t i = 0; i < json_array_size(rows); i++)
        append_line(out, json_array_get(rows, i));
    g_autofree char *last = last_line(out->str, out->len);

    g_string_append_printf(out, "%s\n", last);
    return g_string_free(out, FALSE);
}

/* Returns where the last line starts, or NULL. */
static const char *check_frame(const char *text, const char *name, GError **error)
{
    g_autoptr(json_t) header = json_loadb(text, strcspn(text, "\n"), 0, NULL);
    json_int_t format = json_integer_value(json_object_get(header, "pgjoust_export"));
    const char *end = text + strlen(text);

    while (end > text && g_ascii_isspace(end[-1]))
        end--;
    while (end > text && end[-1] != '\n')
        end--;
    g_autofree char *expected = last_line(text, (gsize)(end - text)), *last = g_strstrip(g_strdup(end));

    if (format < 1)
        error_set(error, ERROR_INPUT,
                  "%s is not an exported experiment\nhint: \"pgjoust export\" writes those. For other tools' results, "
                  "see \"pgjoust analyze\".",
                  name);
    else if (format > FORMAT)
        error_set(error, ERROR_INPUT, "%s was exported by a newer pgjoust\nhint: Upgrade pgjoust.", name);
    else if (strcmp(last, expected) != 0)
        error_set(error, ERROR_INPUT, "%s is damaged\ndetail: %s\nhint: Export it again.", name,
                  g_str_has_prefix(last, "{\"sha256\":") ? "Its checksum does not match." : "Its end is missing.");
    else
        return end;
    return NULL;
}

static bool insert_lines(Store *store, const char *text, const char *end, GError **error)
{
    Owners owners = {0};
    int number = 1;

    sql_begin(store, true, NULL);
    for (const char *line = strchr(text, '\n') + 1; line < end && !store->error; line = strchr(line, '\n') + 1) {
        g_autoptr(json_t) row = json_loadb(line, strcspn(line, "\n"), JSON_REJECT_DUPLICATES, NULL);

        rows_insert(store, &owners, row);
        number++;
    }
    g_prefix_error(&store->error, "line %d: ", number);
    return sql_end(store, error);
}

Store *exchange_read(const char *text, const char *name, GError **error)
{
    const char *end = check_frame(text, name, error);
    g_autoptr(Store) store = end ? store_open_scratch(error) : NULL;
    g_autoptr(GError) cause = NULL;

    if (!store)
        return NULL;
    g_autoptr(Experiment) experiment =
        insert_lines(store, text, end, &cause) ? store_load(store, NULL, NULL, &cause) : NULL;

    if (experiment)
        return g_steal_pointer(&store);
    g_autofree char *why = text_printable(cause->message);

    error_set(error, ERROR_INPUT, "%s does not hold a sound experiment\n%.*s", name, (int)strcspn(why, "\n"), why);
    return NULL;
}

static size_t first_trial(const json_t *rows)
{
    size_t i = 0;

    while (i < json_array_size(rows) &&
           strcmp(json_string_value(json_object_get(json_array_get(rows, i), "table")), "trial") != 0)
        i++;
    return i;
}

static bool same_field(const json_t *ours, const json_t *theirs, const char *name)
{
    return json_equal(json_object_get(json_array_get(ours, 0), name), json_object_get(json_array_get(theirs, 0), name));
}

/* Trials are only ever added, so of two copies of an experiment one starts with all the trials of the other. */
static bool are_copies(const json_t *ours, const json_t *theirs)
{
    for (size_t i = first_trial(ours), j = first_trial(theirs);
         i < json_array_size(ours) && j < json_array_size(theirs);) {
        if (!json_equal(json_array_get(ours, i++), json_array_get(theirs, j++)))
            return false;
    }
    return same_field(ours, theirs, "created_at") && same_field(ours, theirs, "matrix");
}

static bool is_later(const json_t *ours, const json_t *theirs)
{
    size_t old = json_array_size(ours) - first_trial(ours), new = json_array_size(theirs) - first_trial(theirs);
    const char *state = json_string_value(json_object_get(json_array_get(theirs, 0), "state"));

    return new > old || (new == old && !same_field(ours, theirs, "state") && g_strcmp0(state, "finished") == 0);
}

/* Removes the copy that is here if the new rows are to take its place. */
static ImportOutcome make_room(Store *store, const char *id, const json_t *rows, const char *name)
{
    if (!sql_step(store, sql_query(store, "key_of", "s", id)))
        return IMPORT_ADDED;
    gint64 key = sql_key(store, id);
    g_autoptr(json_t) ours = rows_read(store, key);
    bool imported = sql_step(store, sql_query(store, "is_imported", "l", key));

    if (store->error || (are_copies(ours, rows) && !is_later(ours, rows)))
        return IMPORT_NOTHING_NEW;
    if (!are_copies(ours, rows) || !imported)
        error_set(&store->error, ERROR_INPUT,
                  "%s would replace experiment %s\ndetail: %s\nhint: Import it into another database, with --db.", name,
                  id, imported ? "It does not continue the one that was imported before." : "That was measured here.");
    SQL_RUN(store, "delete_experiment", "l", key);
    return IMPORT_UPDATED;
}

bool exchange_import(Store *store, Store *from, const char *id, const char *name, ImportOutcome *outcome,
                     GError **error)
{
    g_autoptr(json_t) rows = read_rows(from, id, error);
    Owners owners = {0};

    if (!rows)
        return false;
    sql_begin(store, true, NULL);
    *outcome = make_room(store, id, rows, name);
    if (*outcome == IMPORT_NOTHING_NEW)
        return sql_end(store, error);
    for (size_t i = 0; i < json_array_size(rows); i++)
        rows_insert(store, &owners, json_array_get(rows, i));
    SQL_RUN(store, "add_decision", "ldsss", owners.experiment, clock_epoch(), "", DECISION_IMPORTED, name);
    return sql_end(store, error);
}
