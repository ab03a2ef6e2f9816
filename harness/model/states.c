#include "harness/model/states.h"

#include <stddef.h>

const char *const kind_names[] = {"compare",    "run",     "tune",   "nightly", "confirm", "bisect", "calibrate",
                                  "commitfest", "recheck", "survey", "import",  "unknown", NULL};
const char *const state_names[] = {"running", "finished", "interrupted", "cancelled", "failed", "unknown", NULL};
const char *const build_status_names[] = {"clean", "incremental", "cached", "failed", "unknown", NULL};
const char *const trial_status_names[] = {"ok", "aborted", "hung", "crashed", "not-started", "unknown", NULL};
const char *const decision_names[] = {"warning",   "missing",   "imported", "failed",  "budget", "searched",
                                      "libraries", "functions", "found",    "unknown", NULL};
