/* Workloads with a standby, a subscriber or a crash. replica.sql has their statements. */
#pragma once

#include "harness/load/action.h"

/* Whether what is timed is a replica that catches up with the workload's work, or a server that recovers it. */
bool replica_is_timed(const Workload *workload);

/* Gives a side its primary and any replica, each with the settings that it needs and that the side lacks. */
void replica_add_instances(Arena *arena, const Workload *workload, SideRequest *side);

/* Gets the replica to follow its primary. */
void replica_add_opening(const Actions *actions, const Workload *workload);

/* Where the replica follows the load: checks that it did so to the end, and in the way that the workload says. */
void replica_add_closing(const Actions *actions, const Workload *workload);

/* Refuses a setting that would change the kind of replication. An empty synchronous_commit is one that is not known. */
bool replica_check_setting(const Workload *workload, const char *origin, const char *name, const char *value,
                           GError **error);

/* Where replica_is_timed(): the work, which is not timed, and then the catching up. */
void replica_add_execution(const Actions *actions, const Load *load);

/* Reads the changed tables on the replica, if there is one, once it has caught up. */
void replica_add_reading(const Actions *actions, const Workload *workload);
