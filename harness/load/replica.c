#include "harness/load/replica.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/load/kind.h"
#include "harness/load/tables.h"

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
    /* While no replica is named, no value of synchronous_commit makes a commit wait for one. */
    if (workload->replication == REPLICATION_STREAMING)
        add_setting(primary, side, "synchronous_standby_names=");
    else if (workload->replication == REPLICATION_SYNCHRONOUS || standby)
        add_setting(primary, side, "synchronous_standby_names=*");
    /* A replica must stay connected, however long it stands still for another side's turn. */
    if (workload_streams(workload)) {
        add_setting(primary, side, "wal_sender_timeout=1d");
        add_setting(replica, side, "wal_receiver_timeout=1d");
    }
    add_instance(side, ROLE_PRIMARY, primary);
    add_instance(side, standby ? ROLE_STANDBY : ROLE_SUBSCRIBER, replica);
}

/* Adds nothing if replica.sql has no section with this title. */
static void add_titled(const Actions *actions, ActionList list, const char *title)
{
    const char *start = strstr(replica_sql, arena_printf(actions->arena, SECTION "%s\n", title));
    const char *end = start ? strstr(start + 1, SECTION) : NULL;
    g_autofree char *sql = end ? g_strndup(start, (gsize)(end - start)) : g_strdup(or_empty(start));

    EACH (SqlStatement, statement, sql_split(actions->arena, "", sql, NULL, NULL))
        actions_add(actions, list, strstr(statement->text, "/* replica */") ? VERB_REPLICA : VERB_SQL, statement->text);
}

/* The section of that name for this kind of workload. */
static void add_section(const Actions *actions, ActionList list, const Workload *workload, const char *name)
{
    add_titled(actions, list, arena_printf(actions->arena, "%s %s", kind_of(workload), name));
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
    if (workload_streams(workload))
        add_titled(actions, LIST_OPENING, "note the sender");
}

void replica_add_closing(const Actions *actions, const Workload *workload)
{
    if (!workload_streams(workload))
        return;
    add_titled(actions, LIST_CLOSING,
               workload->replication == REPLICATION_SYNCHRONOUS ? "commits waited" : "commits did not wait");
    add_titled(actions, LIST_CLOSING, "same sender");
    add_section(actions, LIST_CLOSING, workload, "still applies");
}

bool replica_check_setting(const Workload *workload, const char *origin, const char *name, const char *value,
                           GError **error)
{
    bool synchronous = workload->replication == REPLICATION_SYNCHRONOUS;
    bool names = strcmp(name, "synchronous_standby_names") == 0;
    bool commit = strcmp(name, "synchronous_commit") == 0;

    if (!workload_streams(workload))
        return true;
    if (names && *value && !synchronous)
        return error_at(error, origin,
                        "workload \"%s\" has streaming replication, but with %s its commits would wait for the "
                        "replica\nhint: Leave the setting out, or use --replication synchronous.",
                        workload->family, name);
    if (synchronous && ((names && !*value) ||
                        (commit && !g_regex_match_simple("^(on|true|yes|1|remote_\\w+)$", value, G_REGEX_CASELESS, 0))))
        return error_at(error, origin,
                        "workload \"%s\" has synchronous replication, but with %s=%s its commits need not wait for "
                        "the replica\nhint: %s, or use --replication streaming.",
                        workload->family, name, commit && !*value ? "..." : value,
                        workload->library ? "If the library's workload sets that, take another, such as tpcb-like"
                                          : "Leave the setting out");
    return true;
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
    if (workload->recovery)
        tables_add_listing(actions, LIST_BEFORE, workload);
    add_section(actions, LIST_BEFORE, workload, "send");
    add_section(actions, LIST_TIMED, workload, "catch up");
    if (workload->recovery) {
        actions_add(actions, LIST_BEFORE, VERB_CRASH, NULL);
        actions_add(actions, LIST_TIMED, VERB_START, NULL);
    }
}

void replica_add_reading(const Actions *actions, const Workload *workload)
{
    if (workload->replica == REPLICA_NONE)
        return;
    if (workload_streams(workload)) {
        add_section(actions, LIST_TABLES, workload, "mark the end");
        /* The section's last statement is the one that waits. */
        ((Action *)list_last(actions->all))->verb = VERB_AWAIT;
    }
    actions_add(actions, LIST_TABLES, VERB_READ, "replica");
}
