/* A mail's reader has its attachments and a checkout of PostgreSQL, but none of the sender's folders. */
#pragma once

#include "harness/matrix/node.h"
#include "harness/model/experiment.h"

/* Replaces the local paths in a copy of the experiment's document. Returns what the reader then needs (char). */
GPtrArray *local_paths_remove(Arena *arena, const Experiment *experiment, Node *document);
