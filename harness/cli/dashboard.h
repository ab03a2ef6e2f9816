/* Static pages for every matrix that nightly has run. */
#pragma once

#include "harness/cli/command.h"
#include "harness/store/store.h"

/* Each file is replaced whole, and the index last, so that a web server may read the folder meanwhile. */
bool dashboard_write(const Call *call, Store *store, const char *folder, int nights, GError **error);
