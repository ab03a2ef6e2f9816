#include "harness/agent/os/spare.h"

#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>

#include "harness/agent/os/beneath.h"

long long spare_read_bytes(const char *file, const char *key)
{
    Buffer text = {0};

    file_read(file, 65536, &text);
    const char *found = strstr(buffer_text(&text), key);
    long long bytes = found ? strtoll(found + strlen(key), NULL, 10) * 1024 : -1;

    buffer_clear(&text);
    return bytes;
}

long long spare_memory(void)
{
    return spare_read_bytes("/proc/meminfo", "\nMemAvailable:");
}

long long spare_disk(const char *path)
{
    struct statvfs status;

    if (statvfs(path, &status) != 0)
        return -1;
    double bytes = (double)status.f_bavail * (double)status.f_frsize;
    double for_files = (double)status.f_favail * LEAST_FILE_BYTES;

    /* A file of data is far larger than the least, so the files that are left matter only once they are few. */
    if (status.f_files > 0 && status.f_favail < status.f_files / 8 && for_files < bytes)
        return (long long)for_files;
    return (long long)bytes;
}
