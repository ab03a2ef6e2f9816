/* Column names and types come from this database's own statements, and never from an imported row. */
#include "harness/store/rows.h"

#include <string.h>

#include "harness/base/text.h"

typedef enum { OWNER_NONE, OWNER_EXPERIMENT, OWNER_TRIAL } Owner;

/* `insert` takes the owner's key, and then the columns of `select` that are not keys. */
struct Table {
    const char *name, *select, *insert;
    Owner owner;
};

static const Table tables[] = {
    {"experiment", "export_experiment", "add_experiment", OWNER_NONE},
    {"content", "export_content", "add_content", OWNER_NONE},
    {"file", "export_file", "add_file", OWNER_EXPERIMENT},
    {"variant", "export_variant", "add_variant", OWNER_EXPERIMENT},
    {"ingredient", "export_ingredient", "add_ingredient", OWNER_EXPERIMENT},
    {"axis", "export_axis", "add_axis", OWNER_EXPERIMENT},
    {"machine", "export_machine", "add_machine", OWNER_EXPERIMENT},
    {"fact", "export_fact", "add_fact", OWNER_EXPERIMENT},
    {"cell", "export_cell", "add_cell", OWNER_EXPERIMENT},
    {"method", "export_method", "put_method", OWNER_EXPERIMENT},
    {"look_plan", "export_look_plan", "put_look_plan", OWNER_EXPERIMENT},
    {"look", "export_look", "add_look", OWNER_EXPERIMENT},
    {"provenance", "export_provenance", "add_provenance", OWNER_EXPERIMENT},
    {"variant_reach", "export_variant_reach", "add_variant_reach", OWNER_EXPERIMENT},
    {"build", "export_build", "add_build", OWNER_EXPERIMENT},
    {"uncompiled", "export_uncompiled", "put_uncompiled", OWNER_EXPERIMENT},
    {"block", "export_block", "put_block", OWNER_EXPERIMENT},
    {"decision", "export_decision", "add_decision", OWNER_EXPERIMENT},
    {"trial", "export_trial", "add_trial", OWNER_EXPERIMENT},
    {"measure", "export_measure", "add_measure", OWNER_TRIAL},
    {"progress", "export_progress", "add_progress", OWNER_TRIAL},
    {"output", "export_output", "add_output", OWNER_TRIAL},
    {0},
};

static bool is_key(const char *column)
{
    return g_strv_contains((const char *const[]){"key", "experiment", "trial", NULL}, column);
}

/* UTF-8, such as most patches, is written as a string, and other bytes as base64. */
static json_t *json_of_bytes(const char *bytes, gsize size)
{
    if (!size || g_utf8_validate_len(bytes, size, NULL))
        return json_stringn_nocheck(size ? bytes : "", size);
    g_autofree char *encoded = g_base64_encode((const guchar *)bytes, size);

    return json_pack("{ss}", "base64", encoded);
}

static json_t *read_text(sqlite3_stmt *row, int column)
{
    g_autofree char *text = text_without_credentials((const char *)sqlite3_column_text(row, column));

    return json_of_bytes(text, strlen(text));
}

static json_t *read_value(sqlite3_stmt *row, int column)
{
    switch (sqlite3_column_type(row, column)) {
    case SQLITE_NULL:
        return NULL;
    case SQLITE_INTEGER:
        return json_integer(sqlite3_column_int64(row, column));
    case SQLITE_FLOAT:
        return json_real(sqlite3_column_double(row, column));
    case SQLITE_TEXT:
        return read_text(row, column);
    default:
        return json_of_bytes(sqlite3_column_blob(row, column), (gsize)sqlite3_column_bytes(row, column));
    }
}

static json_t *read_row(const Table *table, sqlite3_stmt *row)
{
    json_t *object = json_pack("{ss}", "table", table->name);

    for (int i = 0; i < sqlite3_column_count(row); i++) {
        const char *name = sqlite3_column_name(row, i);

        if (is_key(name))
            continue;
        json_t *value = read_value(row, i);

        json_object_set_new_nocheck(object, name, value ? value : json_null());
    }
    return object;
}

Rows rows_of(Store *store, gint64 key)
{
    return (Rows){store, key, .table = tables};
}

Rows rows_of_trials(Store *store, gint64 key)
{
    Rows rows = rows_of(store, key);

    while (rows.table[1].owner != OWNER_TRIAL)
        rows.table++;
    return rows;
}

/* Steps through one table's rows. At their end it sets `row` to NULL. */
static bool step(Store *store, const Table *table, gint64 owner, sqlite3_stmt **row)
{
    if (!*row)
        *row = sql_query(store, table->select, "l", owner);
    if (!sql_step(store, *row))
        *row = NULL;
    return *row != NULL;
}

json_t *rows_next(Rows *rows)
{
    for (; rows->child && rows->child->name; rows->child++) {
        if (step(rows->store, rows->child, sqlite3_column_int64(rows->row, 0), &rows->child_row))
            return read_row(rows->child, rows->child_row);
    }
    for (rows->child = NULL; rows->table->owner != OWNER_TRIAL; rows->table++) {
        if (!rows->store->error && interrupt_check(&rows->store->error) &&
            step(rows->store, rows->table, rows->key, &rows->row)) {
            rows->child = rows->table[1].owner == OWNER_TRIAL ? rows->table + 1 : NULL;
            return read_row(rows->table, rows->row);
        }
    }
    return NULL;
}

/* NULL if the value is of another kind. */
static GBytes *bytes_of(const json_t *value)
{
    const char *encoded = json_string_value(json_object_get(value, "base64"));
    gsize size;

    if (!encoded)
        return json_is_string(value) ? g_bytes_new(json_string_value(value), json_string_length(value)) : NULL;
    guchar *decoded = g_base64_decode(encoded, &size);

    return g_bytes_new_take(decoded, size);
}

static bool bind_value(sqlite3_stmt *insert, int position, const char *type, const json_t *value)
{
    if (json_is_null(value))
        return sqlite3_bind_null(insert, position) == SQLITE_OK;
    if (strcmp(type, "INTEGER") == 0)
        return json_is_integer(value) && sqlite3_bind_int64(insert, position, json_integer_value(value)) == SQLITE_OK;
    if (strcmp(type, "REAL") == 0)
        return json_is_number(value) && sqlite3_bind_double(insert, position, json_number_value(value)) == SQLITE_OK;

    g_autoptr(GBytes) bytes = bytes_of(value);
    gsize size = bytes ? g_bytes_get_size(bytes) : 0;
    const char *data = size ? g_bytes_get_data(bytes, NULL) : "";

    if (strcmp(type, "BLOB") == 0)
        return bytes && sqlite3_bind_blob64(insert, position, data, size, SQLITE_TRANSIENT) == SQLITE_OK;
    return bytes && !memchr(data, '\0', size) &&
           sqlite3_bind_text64(insert, position, data, size, SQLITE_TRANSIENT, SQLITE_UTF8) == SQLITE_OK;
}

/* Experiments share file contents by their hash, so a false hash would change a later experiment's patch. */
static bool hash_is_true(const json_t *row)
{
    g_autoptr(GBytes) bytes = bytes_of(json_object_get(row, "bytes"));
    g_autofree char *hash = bytes ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes) : NULL;

    return hash && g_strcmp0(hash, json_string_value(json_object_get(row, "sha256"))) == 0;
}

/* Checks a column whose text is used unescaped in file names and messages. */
static bool is_word(const json_t *row, const char *column)
{
    const char *text = json_string_value(json_object_get(row, column));

    return text && g_regex_match_simple("^[0-9a-z]{1,32}\\z", text, 0, 0);
}

static void insert(Store *store, const Table *table, gint64 owner, const json_t *row)
{
    sqlite3_stmt *columns = sql_query(store, table->select, "");
    sqlite3_stmt *statement = sql_query(store, table->insert, table->owner == OWNER_NONE ? "" : "l", owner);

    for (int i = 0, position = table->owner != OWNER_NONE; !store->error && i < sqlite3_column_count(columns); i++) {
        const char *name = sqlite3_column_name(columns, i);

        if (!is_key(name) &&
            !bind_value(statement, ++position, sqlite3_column_decltype(columns, i), json_object_get(row, name)))
            error_set(&store->error, ERROR_INPUT, "%s.%s is missing, or of the wrong type", table->name, name);
    }
    sql_step(store, statement);
}

void rows_insert(Store *store, Owners *owners, const json_t *row)
{
    const Table *table = tables;

    while (table->name && g_strcmp0(table->name, json_string_value(json_object_get(row, "table"))) != 0)
        table++;
    if (store->error)
        return;
    if (!table->name || (table == tables) != !owners->experiment || (table->owner == OWNER_TRIAL && !owners->trial))
        error_set(&store->error, ERROR_INPUT, "this is no row that can stand here");
    else if (strcmp(table->name, "content") == 0 && !hash_is_true(row))
        error_set(&store->error, ERROR_INPUT, "a file does not have the SHA-256 that is given for it");
    else if (table == tables && !(is_word(row, "id") && is_word(row, "kind") && is_word(row, "state")))
        error_set(&store->error, ERROR_INPUT, "an experiment's id, kind and state may have only a-z and 0-9");
    else
        insert(store, table, table->owner == OWNER_TRIAL ? owners->trial : owners->experiment, row);
    if (table == tables)
        owners->experiment = sqlite3_last_insert_rowid(store->db);
    if (g_strcmp0(table->name, "trial") == 0)
        owners->trial = sqlite3_last_insert_rowid(store->db);
}
