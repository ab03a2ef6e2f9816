/* The SQL that the agent runs around a trial. Each is the file of that name. */
#pragma once

extern const char overrides_sql[], sample_sql[], settings_sql[], snapshot_sql[], unread_sql[];
