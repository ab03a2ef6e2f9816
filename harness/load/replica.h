/* Workloads with a standby, a subscriber or a crash. replica.sql has their statements. */
#pragma once

#include "harness/load/action.h"

/* Whether what is timed is a replica that catches up with the workload's work, or a server that recovers it. */
bool replica_is_timed(const Workload *workload);

/* Gives a side its primary and any replica, each with the settings that it needs and that the side lacks. */
void replica_add_instances(Arena *arena, const Workload *workload, SideRequest *side);

/* Gets the replica to follow its primary. */
void replica_add_opening(const Actions *actions, const Workload *workload);

/* Where replica_is_timed(): the work, which is not timed, and then the catching up. */
void replica_add_execution(const Actions *actions, const Load *load);
