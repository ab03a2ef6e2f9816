#include "harness/load/replica.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/load/kind.h"

#define SECTION "-- section: "

/* The file of that name. */
extern const char replica_sql[];

static const char *kind_of(const Workload *workload)
{
    return workload->recovery ? "recovery" : workload->replica == REPLICA_STANDBY ? "standby" : "subscriber";
}

bool replica_is_timed(const Workload *workload)
{
    return workload->recovery || (workload->replica != REPLICA_NONE && !workload_streams(workload));
}

/* Unless the side has that setting itself. */
static void add_setting(GPtrArray *settings, const SideRequest *side, const char *setting)
{
    for (size_t i = 0; i < side->common.settings.count; i++) {
        if (strncmp(side->common.settings.items[i], setting, strcspn(setting, "=") + 1) == 0)
            return;
    }
    g_ptr_array_add(settings, (void *)setting);
}

static void add_instance(SideRequest *side, InstanceRole role, const GPtrArray *settings)
{
    side->instances.items[side->instances.count++] = (InstanceRequest){.role = role, .settings = texts_of(settings)};
}

void replica_add_instances(Arena *arena, const Workload *workload, SideRequest *side)
{
    GPtrArray *primary = arena_list(arena), *replica = arena_list(arena);
    bool standby = workload->replica == REPLICA_STANDBY;

    side->instances.items = ARENA_NEW(arena, InstanceRequest, 2);
    /* Work that is not timed need not wait for the disk. */
    if (replica_is_timed(workload))
        add_setting(primary, side, "synchronous_commit=off");
    if (workload->replica == REPLICA_NONE) {
        add_instance(side, ROLE_PRIMARY, primary);
        return;
    }
    /* The agent's environment tells the replica where its primary is. */
    if (standby)
        g_ptr_array_add(replica, "primary_conninfo=user=postgres");
    g_ptr_array_add(replica, "synchronous_standby_names=");
    add_setting(replica, side, "wal_retrieve_retry_interval=10ms");
    add_setting(replica, side, standby ? "wal_receiver_create_temp_slot=on" : "wal_level=replica");
    add_setting(primary, side, standby ? "wal_keep_size=64MB" : "wal_level=logical");
    if (workload->replication == REPLICATION_SYNCHRONOUS || standby)
        add_setting(primary, side, "synchronous_standby_names=*");
    /* A standby is named in any case, so that the opening can wait for it. */
    if (workload->replication == REPLICATION_STREAMING && standby)
        add_setting(primary, side, "synchronous_commit=local");
    add_instance(side, ROLE_PRIMARY, primary);
    add_instance(side, standby ? ROLE_STANDBY : ROLE_SUBSCRIBER, replica);
}

/* Adds nothing if replica.sql has no such section for this kind of workload. */
static void add_section(const Actions *actions, ActionList list, const Workload *workload, const char *name)
{
    const char *start = strstr(replica_sql, arena_printf(actions->arena, SECTION "%s %s\n", kind_of(workload), name));
    const char *end = start ? strstr(start + 1, SECTION) : NULL;
    g_autofree char *sql = end ? g_strndup(start, (gsize)(end - start)) : g_strdup(or_empty(start));

    EACH (SqlStatement, statement, sql_split(actions->arena, "", sql, NULL, NULL))
        actions_add(actions, list, strstr(statement->text, "/* replica */") ? VERB_REPLICA : VERB_SQL, statement->text);
}

void replica_add_opening(const Actions *actions, const Workload *workload)
{
    if (workload->replica == REPLICA_NONE)
        return;
    add_section(actions, LIST_OPENING, workload, "opening");
    if (workload->replication == REPLICATION_SYNCHRONOUS)
        add_section(actions, LIST_OPENING, workload, "synchronous");
    if (workload_streams(workload) && workload->replica == REPLICA_SUBSCRIBER) {
        add_section(actions, LIST_OPENING, workload, "send");
        add_section(actions, LIST_OPENING, workload, "catch up");
    }
}

static void ask_for_position(const Actions *actions, const char *name)
{
    actions_add(actions, LIST_BEFORE, VERB_ASK,
                arena_printf(actions->arena, "SELECT '%s=' || (pg_current_wal_insert_lsn() - '0/0')", name));
}

void replica_add_execution(const Actions *actions, const Load *load)
{
    const Workload *workload = load->workload;

    add_section(actions, LIST_BEFORE, workload, "hold");
    ask_for_position(actions, "work_start");
    workload->driver->add_work(actions, load, LIST_BEFORE);
    ask_for_position(actions, "work_end");
    add_section(actions, LIST_BEFORE, workload, "send");
    add_section(actions, LIST_TIMED, workload, "catch up");
    if (workload->recovery) {
        actions_add(actions, LIST_BEFORE, VERB_CRASH, NULL);
        actions_add(actions, LIST_TIMED, VERB_START, NULL);
    }
}
