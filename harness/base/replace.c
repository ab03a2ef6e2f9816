#include "harness/base/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/base/symlink.h"

static bool open_directly(Replacement *replacement, const char *mode, bool secret)
{
    struct stat status;

    replacement->stream = fopen(replacement->target, mode);
    if (!replacement->stream || fstat(fileno(replacement->stream), &status) != 0)
        return false;
    return !secret || !S_ISREG(status.st_mode) || fchmod(fileno(replacement->stream), 0600) == 0;
}

bool replacement_open(Replacement *replacement, const char *path, bool secret)
{
    *replacement = (Replacement){.target = symlink_follow(path)};
    g_autofree char *folder = g_path_get_dirname(replacement->target);
    struct stat old;
    bool exists = stat(replacement->target, &old) == 0;

    if (!exists && errno != ENOENT)
        return false;
    /* /dev/stdout leads into /proc. The shell has already emptied that file, or wants it appended to. */
    if (g_str_has_prefix(replacement->target, "/proc/"))
        return open_directly(replacement, "ae", secret);
    if (exists && (!S_ISREG(old.st_mode) || access(folder, W_OK) != 0 || (geteuid() != 0 && old.st_uid != geteuid())))
        return open_directly(replacement, "we", secret);

    char *temporary = g_build_filename(folder, ".pgjoust-XXXXXX", NULL);
    int fd = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, exists || secret ? 0600 : 0666);

    if (fd < 0) {
        g_free(temporary);
        return false;
    }
    replacement->temporary = temporary;
    replacement->stream = fdopen(fd, "w");
    /* If the file's group cannot be kept, the group's permissions must not pass to another group. */
    if (exists && !secret)
        fchmod(fd, old.st_mode & (fchown(fd, old.st_uid, old.st_gid) == 0 ? 0777U : 0707U));
    return replacement->stream != NULL;
}

/* Writes in place, for a target that cannot be renamed over: a mount point, such as one file given to a container. */
static bool copy_over(const Replacement *replacement)
{
    FILE *from = fopen(replacement->temporary, "re"), *to = from ? fopen(replacement->target, "we") : NULL;
    char chunk[65536];
    bool ok = to != NULL;

    for (size_t size; ok && (size = fread(chunk, 1, sizeof chunk, from)) > 0;)
        ok = fwrite(chunk, 1, size, to) == size;
    ok = ok && !ferror(from);
    if (from)
        fclose(from);
    return to && fclose(to) == 0 && ok;
}

bool replacement_commit(Replacement *replacement)
{
    if (fflush(replacement->stream) != 0 || (replacement->temporary && fsync(fileno(replacement->stream)) != 0) ||
        fclose(g_steal_pointer(&replacement->stream)) != 0)
        return false;
    if (replacement->temporary && rename(replacement->temporary, replacement->target) != 0)
        return errno == EBUSY && copy_over(replacement);
    g_clear_pointer(&replacement->temporary, g_free);
    return true;
}

void replacement_clear(Replacement *replacement)
{
    if (replacement->stream)
        fclose(replacement->stream);
    if (replacement->temporary)
        unlink(replacement->temporary);
    g_free(replacement->temporary);
    g_free(replacement->target);
}
