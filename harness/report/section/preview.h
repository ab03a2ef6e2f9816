/* The documents of plan and doctor, which come before any measurement. */
#pragma once

#include "harness/model/experiment.h"
#include "harness/report/document/document.h"

/* What a resolved experiment would build and run, with so many cells on each host. `noises` are KnownNoises. */
Document *preview_plan(Arena *arena, const Experiment *experiment, int cells, const GPtrArray *noises);

/* Adds the checks of one machine. Returns whether it can run an experiment. */
bool preview_diagnoses(Document *document, const char *url, const GPtrArray *facts);
