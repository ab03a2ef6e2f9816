/* What both kinds of work share when their instructions are counted. docs/instructions.md has the method. */
#pragma once

#include "harness/load/kind.h"

/* The executions before those that are counted, if one takes so many seconds. A count that `explains` has the fewest.
 */
int counting_warmups(const Workload *workload, double seconds, bool explains);

/* Why the workload's instructions cannot be counted, as a clause; or NULL. */
const char *counting_why_not(const Workload *workload);

/* The method for work of which one execution or transaction takes so many seconds. The kind sets `executions`. */
Method counting_method(const MethodQuestion *question, double seconds);

/* Fills in the order's `keeps_jit` and `keeps_aio`. */
void counting_note_changes(const Experiment *experiment, TrialOrder *order);

/* Puts the side's server under callgrind. */
void counting_add_request(Arena *arena, const TrialOrder *order, SideRequest *side);

/* Adds the count, and takes out the figures that callgrind has distorted. False, with an error, if there is none. */
bool counting_read(const SideResult *side, Trial *trial);
