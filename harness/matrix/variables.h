/* Which variables a workload's SQL, scripts and command have. */
#pragma once

#include "harness/model/matrix.h"

bool variables_in_workload(const Workload *workload, const char *name);

/* A set-up that includes other files, or has rows of data in it, counts as having all. */
bool variables_in_setup(const Workload *workload, const char *name);

/* The same without the set-up. */
bool variables_in_work(const Workload *workload, const char *name);
