/* The dashboard's table of all entries. The pages run no script, so each order of the table is a page of its own. */
#pragma once

#include "harness/commitfest/board.h"

/* Writes the table in each order, and then index.json. */
bool site_index_write(const Board *board, const char *folder, GError **error);
