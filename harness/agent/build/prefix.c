/*
 * A prefix that the user has built. Its entry in `installs` has only links to its folders, so its programs run where
 * they were installed. Its key follows from the size and time of each program and library.
 */
#include "harness/agent/build/prefix.h"

#include <string.h>

#include "harness/agent/build/install.h"
#include "harness/agent/os/file_list.h"
#include "harness/agent/os/sha256.h"
#include "harness/agent/session/cache.h"

static bool hash_status(const Entry *entry, void *hash, Fault *fault)
{
    (void)fault;
    if (!S_ISDIR(entry->stat.st_mode))
        sha256_add_text(hash, path_format("%s %lld %lld.%ld", entry->name, (long long)entry->stat.st_size,
                                          (long long)entry->stat.st_mtim.tv_sec, entry->stat.st_mtim.tv_nsec)
                                  .text);
    return true;
}

/* A folder that is missing adds nothing. */
static Digest state_of(const char *prefix)
{
    Sha256 hash = sha256_start();

    sha256_add_text(&hash, prefix);
    for (const char *const *folder = ARGV("bin", "lib", "lib/postgresql"); *folder; folder++)
        folder_list(JOIN(prefix, *folder), hash_status, &hash, &(Fault){0});
    return sha256_finish(&hash);
}

bool prefix_is_unchanged(const char *install)
{
    Path prefix = file_first_line(JOIN(install, "prefix"));

    return !prefix.text[0] || text_starts_with(state_of(prefix.text).hex, path_name(install));
}

static bool make_entry(const Job *job, const char *prefix, const char *install, Fault *fault)
{
    Path root = path_format("%s/tmp/install", job->work);

    if (!folder_make_empty(root.text, fault))
        return false;
    for (const char *const *folder = ARGV("bin", "lib", "share"); *folder; folder++) {
        if (!folder_alias(JOIN(prefix, *folder), JOIN(root.text, *folder), fault))
            return false;
    }
    return file_write(JOIN(root.text, "prefix"), prefix, strlen(prefix), fault) &&
           file_list_record(root.text, FILE_STATE_STATUS, fault) && folder_remove(install, fault) &&
           file_rename(root.text, install, fault);
}

bool prefix_adopt(Job *job, Confinement *confinement, const char *prefix, Fault *fault)
{
    Digest state = state_of(prefix), key = state, binary;
    BuildResult *result = job->result;
    Fault cause;

    if (!sha256_file(JOIN(prefix, "bin/postgres"), &binary, &cause)) {
        *result = (BuildResult){.status = BUILT_FAILED, .first_error = job_keep(job, cause.text)};
        return true;
    }
    key.hex[20] = '\0';
    sandbox_show(confinement, prefix);
    *result = (BuildResult){.status = BUILT_CACHED,
                            .key = job_keep(job, key.hex),
                            .binary_sha256 = job_keep(job, binary.hex),
                            .install_sha256 = job_keep(job, state.hex),
                            .pg_config = install_pg_config(job, confinement, prefix)};
    return make_entry(job, prefix, cache_use(job->work, "installs", key.hex).text, fault);
}
