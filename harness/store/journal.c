/*
 * With a write-ahead log, no reader holds up a writer. But the log needs shared memory, which the network file systems
 * that clusters have as home folders do not give.
 */
#include "harness/store/journal.h"

#include <sys/vfs.h>
#include <unistd.h>

static bool is_on_local_disk(const char *file)
{
    /* ext2 to ext4, XFS, Btrfs, ZFS, F2FS, bcachefs, tmpfs and overlayfs */
    static const guint32 local[] = {0xEF53,     0x58465342, 0x9123683E, 0x2FC12FC1,
                                    0xF2F52010, 0xCA451A4E, 0x01021994, 0x794C7630};
    struct statfs system;

    for (size_t i = 0; i < G_N_ELEMENTS(local) && statfs(file, &system) == 0; i++) {
        if ((guint32)system.f_type == local[i])
            return true;
    }
    return false;
}

static bool has_log(const char *file)
{
    const Descriptors *descriptors = descriptors_of(file);
    guint8 version = 0;

    return descriptors && pread(descriptors->reader, &version, 1, 18) == 1 && version == 2;
}

/* Opens the file without its log and without locks. */
static int open_immutable(const char *file, sqlite3 **db)
{
    g_autofree char *uri = g_filename_to_uri(file, NULL, NULL), *name = g_strconcat(uri, "?immutable=1", NULL);

    return sqlite3_open_v2(name, db, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, NULL);
}

int journal_open(const char *file, sqlite3 **db)
{
    if (!file)
        return sqlite3_open("", db);
    g_autofree char *folder = g_path_get_dirname(file), *log = g_strconcat(file, "-wal", NULL);

    /* Without the log's file, no process has the database open, and all of it is in the file. */
    if (has_log(file) && access(log, F_OK) != 0 && (access(file, W_OK) != 0 || access(folder, W_OK) != 0))
        return open_immutable(file, db);
    return sqlite3_open(file, db);
}

bool journal_choose(Store *store, GError **error)
{
    bool wants_log = is_on_local_disk(store->file) && g_strcmp0(g_getenv("PGJOUST_JOURNAL"), "rollback") != 0;

    if (wants_log != has_log(store->file))
        sql_run_alone(store, wants_log ? "use_log" : "use_rollback_journal");
    if (!store->error)
        return true;
    g_propagate_error(error, g_steal_pointer(&store->error));
    return false;
}
