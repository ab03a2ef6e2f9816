/* What a script's steps do to their session, which a row's own session must have too. */
#pragma once

#include "harness/matrix/query_script.h"

/* Whether that is all that it does, as for SET and PREPARE. */
bool step_prepares_session(const ScriptStep *step);

/* The name of the setting or the prepared statement that a step is about, for the caller to free; or NULL. */
char *step_subject(const ScriptStep *step);

bool step_changes_role(const ScriptStep *step);

/* The settings that a set-up ends with become the defaults. All else that a step does to a session must be repeated. */
bool step_outlasts_setup(const ScriptStep *step);

/* Whether a step asks for the default of a setting that the first `count` steps may have left changed. */
bool step_resets_earlier(Arena *arena, const ScriptStep *step, const GPtrArray *steps, int count);

/* Whether one of the texts (char) would undo what a step has done to the session. */
bool step_is_undone(const ScriptStep *step, const GPtrArray *later);

/* Adds a step to those that prepare a session, in place of any that it makes needless. */
void session_add(GPtrArray *session, const ScriptStep *step);
