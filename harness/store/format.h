/* The database's format, and the way from one format to the next. Private to this package. */
#pragma once

#include "harness/store/sql.h"

/* SQL scripts, until NULL. The first takes format 1 to format 2, and so on; today's format is the last one's. */
extern const char *const format_steps[];

/*
 * Refuses another program's file, or a newer format. It reads the header itself, since SQLite would first apply that
 * file's journal.
 */
bool format_check_header(const char *path, bool *empty, GError **error);

/* Gives an empty database the schema, and takes any to the format of the last step: all in one transaction. */
bool format_upgrade(Store *store, const char *const *steps, GError **error);
