/*
 * A claim is a lock on one byte of the database file, far beyond its end. So there is no lock file to delete, and every
 * name of the file has the same claims. It is an open file description's lock, which SQLite's own unlocking leaves
 * alone.
 */
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for F_OFD_SETLK
#include "harness/store/claim.h"

#include <errno.h>
#include <fcntl.h>

#include "harness/base/text.h"
#include "harness/store/journal.h"

#define FIRST_BYTE ((gint64)1 << 61)

static gint64 byte_of(const char *id)
{
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, id, -1);

    hash[15] = '\0';
    return FIRST_BYTE + g_ascii_strtoll(hash, NULL, 16);
}

/* A length of 0 reaches to the end. */
static bool is_locked(const Store *store, gint64 start, gint64 length)
{
    struct flock lock = {.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = start, .l_len = length};

    return store->descriptors && fcntl(store->descriptors->reader, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

bool claim_any_held(const Store *store)
{
    return is_locked(store, FIRST_BYTE, 0);
}

ExperimentState claim_state(const Store *store, const char *id, const char *state)
{
    ExperimentState stored = (ExperimentState)text_index(state_names, state);

    return stored != STATE_RUNNING || is_locked(store, byte_of(id), 1) ? stored : STATE_INTERRUPTED;
}

FileLock *store_claim(Store *store, const char *id, GError **error)
{
    Descriptors *descriptors = store->descriptors;

    if (!descriptors) {
        error_set(error, ERROR_INPUT, "%s has no experiment yet", store->path);
        return NULL;
    }
    if (descriptors->writer < 0)
        descriptors->writer = open(store->file, O_RDWR | O_CLOEXEC);
    if (descriptors->writer < 0) {
        error_set(error, ERROR_FAILED, "could not write database %s: %s", store->path, g_strerror(errno));
        return NULL;
    }
    /* This process's own claims share one descriptor, and so would not exclude each other. */
    bool taken = is_locked(store, byte_of(id), 1);
    g_autoptr(FileLock) lock = NULL;

    if (!taken)
        lock = files_lock_byte(descriptors->writer, byte_of(id));
    if (lock && !journal_choose(store, error))
        return NULL;
    if (lock)
        return g_steal_pointer(&lock);
    if (taken || errno == EAGAIN || errno == EACCES)
        error_set(error, ERROR_TRANSIENT,
                  "experiment %s is running in another process\nhint: Wait for it, or stop it with \"pgjoust cancel\".",
                  id);
    else
        error_set(error, ERROR_FAILED, "could not lock database %s: %s", store->path, g_strerror(errno));
    return NULL;
}
