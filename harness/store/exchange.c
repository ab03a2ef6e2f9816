/*
 * An export is JSON with one row a line, and not a small database. So people can read what it discloses, and SQLite
 * never opens an untrusted schema. The checksum finds damage but is no signature, so each row is checked as well.
 */
#include "harness/store/exchange.h"

#include <errno.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/store/format.h"
#include "harness/store/rows.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

static void add_line(GChecksum *sum, const char *line)
{
    g_checksum_update(sum, (const guchar *)line, (gssize)strlen(line));
    g_checksum_update(sum, (const guchar *)"\n", 1);
}

static char *last_line(GChecksum *sum)
{
    return g_strdup_printf("{\"sha256\":\"%s\"}", g_checksum_get_string(sum));
}

bool exchange_export(Store *store, const char *id, FILE *out, GError **error)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    Rows rows = rows_of(store, sql_begin(store, false, id));

    json_t *row = json_pack("{si}", "pgjoust_export", CURRENT_FORMAT);

    for (; row; row = rows_next(&rows)) {
        g_autofree char *line = json_dumps(row, JSON_COMPACT);

        add_line(sum, line);
        fprintf(out, "%s\n", line);
        json_decref(row);
        if (ferror(out))
            break;
    }
    g_autofree char *last = last_line(sum);
    int cause = errno;

    if (!sql_end(store, error))
        return false;
    errno = cause;
    fprintf(out, "%s\n", last);
    return true;
}

/* Returns false at the end of the file, and also after an error. */
static bool read_line(Lines *lines, const char *name, GString *line, GError **error)
{
    LinesStatus status = lines_next(lines, line, error);

    if (status == LINES_NOT_TEXT)
        error_set(error, ERROR_INPUT,
                  "%s is not an exported experiment\ndetail: It is not text.\nhint: If it is compressed, unpack it "
                  "first. If it is a database, use \"pgjoust export ID --db FILE\".",
                  name);
    return status == LINES_MORE;
}

/* Reads the first line. Returns the file's format, or 0 after an error. */
static int read_header(Lines *lines, const char *name, GString *line, GError **error)
{
    GError *cause = NULL;

    read_line(lines, name, line, &cause);
    g_autoptr(json_t) header = json_loads(line->str, 0, NULL);
    json_int_t format = json_integer_value(json_object_get(header, "pgjoust_export"));

    if (cause)
        g_propagate_error(error, cause);
    else if (format < 1)
        error_set(error, ERROR_INPUT,
                  "%s is not an exported experiment\nhint: \"pgjoust export\" writes those. For other tools' "
                  "results, see \"pgjoust analyze\".",
                  name);
    else if (format > CURRENT_FORMAT)
        error_set(error, ERROR_INPUT, "%s was exported by a newer pgjoust\nhint: Upgrade pgjoust.", name);
    else
        return (int)format;
    return 0;
}

typedef struct {
    Store *store;
    GChecksum *sum;
    Owners owners;
    gint64 number; /* of the last line that was taken */
} Intake;

/* Lines after a bad row are still added to the checksum. If that is wrong too, the file is reported as damaged. */
static void take_line(Intake *intake, const char *line)
{
    add_line(intake->sum, line);
    intake->number++;
    if (intake->number == 1 || intake->store->error)
        return;
    g_autoptr(json_t) row = json_loads(line, JSON_REJECT_DUPLICATES, NULL);

    rows_insert(intake->store, &intake->owners, row);
    if (!intake->store->disk_failed)
        g_prefix_error(&intake->store->error, "line %" G_GINT64_FORMAT ": ", intake->number);
}

/*
 * Each line is held back until another follows, since the last one that is not blank is the checksum. At first `held`
 * has the header.
 */
static bool take_lines(Intake *intake, Lines *lines, GString *held, const char *name, GError **error)
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_autoptr(GError) cause = NULL;

    for (gint64 blanks = 0; read_line(lines, name, line, &cause);) {
        if (!line->str[strspn(line->str, " \t\f\v")]) {
            blanks++;
            continue;
        }
        for (take_line(intake, held->str); blanks > 0; blanks--)
            take_line(intake, "");
        g_string_assign(held, line->str);
    }
    if (cause) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    g_autofree char *expected = last_line(intake->sum);
    const char *last = g_strstrip(held->str);

    return strcmp(last, expected) == 0 ||
           error_set(error, ERROR_INPUT, "%s is damaged\ndetail: %s\nhint: Export it again.", name,
                     g_str_has_prefix(last, "{\"sha256\":") ? "Its checksum does not match." : "Its end is missing.");
}

/* The rows go into a database of the file's own format, which is then upgraded like any other. */
Store *exchange_read(Lines *lines, const char *name, GError **error)
{
    g_autoptr(GString) header = g_string_new(NULL);
    int format = read_header(lines, name, header, error), trials;
    g_autoptr(Store) store = format ? store_open_scratch_as(format, error) : NULL;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autoptr(GError) cause = NULL;

    if (!store)
        return NULL;
    sql_begin(store, true, NULL);
    bool whole = take_lines(&(Intake){.store = store, .sum = sum}, lines, header, name, error);
    bool stored = sql_end(store, &cause);

    if (!whole)
        return NULL;
    if (stored && format_upgrade(store, format_steps, CURRENT_FORMAT, &cause)) {
        g_autoptr(Experiment) experiment = store_load_outline(store, &trials, &cause);

        if (experiment)
            return g_steal_pointer(&store);
    }
    g_autofree char *why = text_printable(cause->message);
    int length = (int)strcspn(why, "\n");
    const char *detail = strstr(why, "\ndetail: ");

    if (store->disk_failed)
        error_set(error, ERROR_FAILED, "could not check %s: %.*s\nhint: Set TMPDIR to a folder with room for it.", name,
                  length, why);
    else
        error_set(error, ERROR_INPUT, "%s does not hold a sound experiment\n%.*s%.*s", name, length, why,
                  detail ? 1 + (int)strcspn(detail + 1, "\n") : 0, or_empty(detail));
    return NULL;
}

typedef enum { COPY_UNRELATED, COPY_NOT_LATER, COPY_LATER } Kinship;

static bool same_field(const json_t *ours, const json_t *theirs, const char *name)
{
    return json_equal(json_object_get(ours, name), json_object_get(theirs, name));
}

/* Trials are only ever added, so of two copies of an experiment one starts with all the trials of the other. */
static Kinship compare_copies(Rows ours, Rows theirs)
{
    g_autoptr(json_t) our_head = rows_next(&ours), their_head = rows_next(&theirs);
    const char *state = json_string_value(json_object_get(their_head, "state"));
    bool finishes = !same_field(our_head, their_head, "state") && g_strcmp0(state, "finished") == 0;

    if (!same_field(our_head, their_head, "created_at") || !same_field(our_head, their_head, "matrix"))
        return COPY_UNRELATED;
    ours = rows_of_trials(ours.store, ours.key);
    theirs = rows_of_trials(theirs.store, theirs.key);
    for (;;) {
        g_autoptr(json_t) our_row = rows_next(&ours), their_row = rows_next(&theirs);

        if (!our_row || !their_row)
            return their_row || (!our_row && finishes) ? COPY_LATER : COPY_NOT_LATER;
        if (!json_equal(our_row, their_row))
            return COPY_UNRELATED;
    }
}

/* Deletes this database's copy of the experiment, if the imported one is to replace it. */
static ImportOutcome make_room(Store *store, const char *id, Rows rows, const char *name)
{
    if (!sql_step(store, sql_query(store, "key_of", "s", id)))
        return IMPORT_ADDED;
    gint64 key = sql_key(store, id);
    Kinship kinship = compare_copies(rows_of(store, key), rows);
    bool imported = sql_step(store, sql_query(store, "is_imported", "l", key));

    if (store->error || rows.store->error || kinship == COPY_NOT_LATER)
        return IMPORT_NOTHING_NEW;
    if (kinship == COPY_UNRELATED || !imported)
        error_set(&store->error, ERROR_INPUT,
                  "%s would replace experiment %s\ndetail: %s\nhint: Import it into another database, with --db.", name,
                  id, imported ? "It does not continue the one that was imported before." : "That was measured here.");
    SQL_RUN(store, "delete_experiment", "l", key);
    return IMPORT_UPDATED;
}

bool exchange_import(Store *store, Store *from, const char *id, const char *name, ImportOutcome *outcome,
                     GError **error)
{
    Rows rows = rows_of(from, sql_begin(from, false, id));
    Owners owners = {0};

    sql_begin(store, true, NULL);
    *outcome = make_room(store, id, rows, name);
    if (*outcome != IMPORT_NOTHING_NEW) {
        while (!store->error) {
            g_autoptr(json_t) row = rows_next(&rows);

            if (!row)
                break;
            rows_insert(store, &owners, row);
        }
        SQL_RUN(store, "add_decision", "ldsss", owners.experiment, clock_epoch(), "", decision_names[DECISION_IMPORTED],
                name);
    }
    /* If the rows could not all be read, then none of them is kept. */
    sql_end(from, store->error ? NULL : &store->error);
    return sql_end(store, error);
}
