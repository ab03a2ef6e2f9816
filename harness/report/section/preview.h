/* The documents of plan and doctor, which come before any measurement. */
#pragma once

#include "harness/model/experiment.h"
#include "harness/report/document/document.h"

/*
 * What a resolved experiment would build and run, with so many cells on each host. `noises` are KnownNoises, and
 * `machines` come from doctor_known_machines(). It adds the cells that those would have to the experiment.
 */
Document *preview_plan(Arena *arena, Experiment *experiment, int cells, const GPtrArray *noises,
                       const GPtrArray *machines);

/* Adds the checks of one machine. Returns whether it can run an experiment. */
bool preview_diagnoses(Document *document, const char *url, const GPtrArray *facts);
