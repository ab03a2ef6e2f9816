/* Refuses work that would undo a setting which is compared, or the kind of replication that was asked for. */
#pragma once

#include "harness/base/error.h"
#include "harness/model/matrix.h"

/* Checks the work's own SQL. */
bool work_settings_check(const Workload *workload, GError **error);

/* Checks what the set-up has made, as far as the work may run it. `written` is the output of after_setup.sql. */
bool work_settings_check_objects(const Workload *workload, const char *written, GError **error);
