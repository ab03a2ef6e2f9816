/* What is checked when a trial's work has ended. A trial that fails a check has not done the work that was asked for.
 */
#pragma once

#include "harness/load/action.h"

void closing_add(const Actions *actions, const Workload *workload);
