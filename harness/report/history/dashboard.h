/* Static pages for every matrix that nightly has run. */
#pragma once

#include "harness/runner/launch.h"

/* Each file is replaced whole, and the index last, so that a web server may read the folder meanwhile. */
bool dashboard_write(const Workspace *workspace, const char *folder, int nights, GError **error);

/* Writes one file that anyone may read, so without any password in a URL. */
bool dashboard_put(const char *folder, const char *name, const char *text, GError **error);
