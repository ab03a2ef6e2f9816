/* Builds one extension with PGXS. */
#pragma once

#include "harness/agent/build/build.h"

typedef struct {
    const Confinement *confinement;
    const char *folder; /* that has its makefile */
    const char *prefix; /* that has bin/pg_config */
    const char *staged; /* the DESTDIR to install to, or NULL for the prefix itself */
} ExtensionMake;

/* The folder may hold what another build has left. If a command fails, that is the build's failed step. */
bool extension_make(Build *build, const ExtensionMake *make);
