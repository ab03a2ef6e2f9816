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

    return !prefix.text[0] || strcmp(state_of(prefix.text).hex, file_first_line(JOIN(install, "state")).text) == 0;
}

bool prefix_link(const char *prefix, const char *const *folders, const char *install, Fault *fault)
{
    Digest state = state_of(prefix);

    for (; *folders; folders++) {
        if (!folder_alias(JOIN(prefix, *folders), JOIN(install, *folders), fault))
            return false;
    }
    return file_write(JOIN(install, "prefix"), prefix, strlen(prefix), fault) &&
           file_write(JOIN(install, "state"), state.hex, strlen(state.hex), fault);
}

static bool make_entry(const Job *job, const char *prefix, const char *install, Fault *fault)
{
    Path root = install_staging(job);

    return folder_make_empty(root.text, fault) && prefix_link(prefix, ARGV("bin", "lib", "share"), root.text, fault) &&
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
