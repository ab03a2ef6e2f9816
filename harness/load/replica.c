#include "harness/load/replica.h"

#include <string.h>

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

static void add_setting(Message *request, const char *server, const char *setting)
{
    for (const Field *own = NULL; (own = message_find(request, "setting", own));) {
        if (strncmp(own->value.data, setting, strcspn(setting, "=") + 1) == 0)
            return;
    }
    message_add(request, server, setting);
}

void replica_request(Message *request, const Workload *workload)
{
    bool standby = workload->replica == REPLICA_STANDBY;

    /* Work that is not timed need not wait for the disk. */
    if (replica_is_timed(workload))
        add_setting(request, "primary_setting", "synchronous_commit=off");
    if (workload->replica == REPLICA_NONE)
        return;
    message_add(request, "replica", kind_of(workload));
    /* The agent's environment tells the replica where its primary is. */
    message_add(request, "replica_setting", standby ? "primary_conninfo=user=postgres" : NULL);
    message_add(request, "replica_setting", "synchronous_standby_names=");
    add_setting(request, "replica_setting", "wal_retrieve_retry_interval=10ms");
    add_setting(request, "replica_setting", standby ? "wal_receiver_create_temp_slot=on" : "wal_level=replica");
    add_setting(request, "primary_setting", standby ? "wal_keep_size=64MB" : "wal_level=logical");
    if (workload->replication == REPLICATION_SYNCHRONOUS || standby)
        add_setting(request, "primary_setting", "synchronous_standby_names=*");
    /* A standby is named in any case, so that the opening can wait for it. */
    if (workload->replication == REPLICATION_STREAMING && standby)
        add_setting(request, "primary_setting", "synchronous_commit=local");
}

/* Adds nothing if replica.sql has no such section for this kind of workload. */
static void add_section(const Actions *actions, const char *list, const Workload *workload, const char *name)
{
    const char *start = strstr(replica_sql, arena_printf(actions->arena, SECTION "%s %s\n", kind_of(workload), name));
    const char *end = start ? strstr(start + 1, SECTION) : NULL;
    g_autofree char *sql = end ? g_strndup(start, (gsize)(end - start)) : g_strdup(start ? start : "");

    EACH (SqlStatement, statement, sql_split(actions->arena, "", sql, NULL, NULL))
        actions_add(actions, list, strstr(statement->text, "/* replica */") ? "replica" : "sql", statement->text);
}

void replica_add_opening(const Actions *actions, const Workload *workload)
{
    if (workload->replica == REPLICA_NONE)
        return;
    add_section(actions, "opening", workload, "opening");
    if (workload->replication == REPLICATION_SYNCHRONOUS)
        add_section(actions, "opening", workload, "synchronous");
    if (workload_streams(workload) && workload->replica == REPLICA_SUBSCRIBER) {
        add_section(actions, "opening", workload, "send");
        add_section(actions, "opening", workload, "catch up");
    }
}

static void ask_for_position(const Actions *actions, const char *name)
{
    actions_add(actions, "before", "ask",
                arena_printf(actions->arena, "SELECT '%s=' || (pg_current_wal_insert_lsn() - '0/0')", name));
}

void replica_add_execution(const Actions *actions, const Load *load)
{
    const Workload *workload = load->workload;

    add_section(actions, "before", workload, "hold");
    ask_for_position(actions, "work_start");
    workload->driver->add_work(actions, load, "before");
    ask_for_position(actions, "work_end");
    add_section(actions, "before", workload, "send");
    add_section(actions, "timed", workload, "catch up");
    if (workload->recovery) {
        actions_add(actions, "before", "crash", NULL);
        actions_add(actions, "timed", "start", NULL);
    }
}
