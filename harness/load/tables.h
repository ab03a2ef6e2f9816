/* The actions that read the tables which the work has changed. tables.sql has their statements. */
#pragma once

#include "harness/load/action.h"

void tables_add_opening(const Actions *actions);

/* Finds the tables. A crash loses the counts that this goes by, so it comes before any. */
void tables_add_listing(const Actions *actions, ActionList list, const Workload *workload);
