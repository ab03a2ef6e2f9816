/* The dashboard's files, kept up to date during a sweep. Each is replaced whole, so a web server may read meanwhile. */
#pragma once

#include "harness/commitfest/board.h"

typedef struct Site Site;

/* Writes the pages of all entries into a folder. It lives in the arena of the board's workspace. */
Site *site_open(const Board *board, const char *folder, GError **error);

/* After board_put(): writes that entry's pages, and the index. */
bool site_update(Site *site, int number, GError **error);

/* Writes whatever is still out of date. */
bool site_finish(Site *site, GError **error);
