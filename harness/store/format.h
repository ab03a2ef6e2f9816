/* The database's format, and the way from one format to the next. Private to this package. */
#pragma once

#include "harness/store/sql.h"

/* Of the databases and exports that this version writes. */
#define CURRENT_FORMAT 2

/*
 * SQL scripts. The first takes format 1 to format 2, and so on. They may call yaml_text(YAML, KEY...), which gives the
 * text at that path, '' for a map or a list, and NULL for nothing.
 */
extern const char *const format_steps[CURRENT_FORMAT - 1];

/*
 * Refuses another program's file, or a newer format. It reads the header itself, since SQLite would first apply that
 * file's journal.
 */
bool format_check_header(const char *path, bool *empty, GError **error);

/* Gives an empty database the schema, and takes any through the steps up to format `last`: all in one transaction. */
bool format_upgrade(Store *store, const char *const *steps, int last, GError **error);

/* As store_open_scratch(), but of any format up to today's. */
Store *store_open_scratch_as(int format, GError **error);
