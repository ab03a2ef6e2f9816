/* What the agent is asked to do in a block; protocol/jobs.h lists the fields. All of it lives in the arena. */
#pragma once

#include "harness/load/kind.h"

const char *request_file_text(Arena *arena, const InputFile *file);

/* `settings` are Pairs, and have max_connections. */
void request_set_settings(Arena *arena, ServerRequest *request, const GPtrArray *settings);

/* Adds the load and the instruments to a side that has its ServerRequest. `with_settings` fetches pg_settings. */
void request_add_load(Arena *arena, SideRequest *side, const TrialOrder *order, const Variant *variant,
                      bool with_settings);

/* A block without sides. `phases` are the steps between "connect" and "stop", with spaces between them. */
BlockRequest request_block(Arena *arena, const TrialOrder *order, const char *phases);

/* After request_add_load(). Candidates take the place of the workload's own work. */
void request_add_survey(SideRequest *side, const TrialOrder *order, const SurveyRequest *survey);
