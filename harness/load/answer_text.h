/* A trial's answers as the text that is stored with it: a line for each field of the agent's record. */
#pragma once

#include "harness/base/arena.h"
#include "harness/protocol/jobs.h"

/* Both results live in the arena. The second is NULL if the text is NULL, or is not such a text. */
const char *answer_text_write(Arena *arena, const AnswersResult *answers);
const AnswersResult *answer_text_read(Arena *arena, const char *text);
