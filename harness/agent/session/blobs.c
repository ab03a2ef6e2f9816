/* The uploads of cache.h. */
#include "harness/agent/session/cache.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "harness/agent/os/process.h"
#include "harness/agent/os/sha256.h"

#define MAX_BLOB (2LL << 30)
#define UNPACK_SECONDS 3600

static bool write_piece(const char *path, long long offset, const Buffer *data, Fault *fault)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | (offset ? 0 : O_TRUNC), 0600);
    bool ok = fd >= 0 && lseek(fd, (off_t)offset, SEEK_SET) >= 0 && file_write_all(fd, data->data, data->size);

    if (!ok)
        fault_errno(fault, "could not write %s", path);
    if (fd >= 0)
        close(fd);
    return ok;
}

bool cache_put_blob(const char *work, const Message *request, Fault *fault)
{
    const char *id = message_get(request, "id", NULL);
    const Field *data = message_find(request, "data", NULL);
    long long offset = message_get_int(request, "offset", -1), size = message_get_int(request, "size", -1);
    Digest digest;

    if (!protocol_is_id(id) || !data || offset < 0 || offset > size || (long long)data->value.size > size - offset)
        return fault_set(fault, "malformed blob.put");
    if (size > MAX_BLOB)
        return fault_set(fault, "a blob is larger than the limit of 2 GiB");

    Path whole = cache_use(work, "blobs", id), partial = path_format("%s/tmp/blob-%s", work, id);

    if (file_exists(whole.text))
        return true;
    if (!write_piece(partial.text, offset, &data->value, fault))
        return false;
    if (offset + (long long)data->value.size < size)
        return true;
    if (!sha256_file(partial.text, &digest, fault))
        return false;
    if (strcmp(digest.hex, id) == 0)
        return file_rename(partial.text, whole.text, fault);
    unlink(partial.text);
    return fault_set(fault, "an upload arrived incomplete or damaged");
}

static bool is_plain_file(const char *line)
{
    return line[0] == '-' || line[0] == 'd';
}

static bool stays_inside(const char *name)
{
    return name[0] != '/' && name[0] && !strstr(path_format("/%s/", name).text, "/../") && strlen(name) < 1024;
}

/* tar escapes a newline in a name, so each member is one line. */
static bool check_members(const char *archive, const char *flags, bool (*allowed)(const char *), Fault *fault)
{
    Buffer list = {0};
    bool ok = process_capture(AS_AGENT, ARGV("tar", flags, archive), &list) ||
              fault_set(fault, "tar cannot read %s", archive);
    char *rest = NULL;

    for (char *line = list.data ? strtok_r(list.data, "\n", &rest) : NULL; ok && line;
         line = strtok_r(NULL, "\n", &rest)) {
        if (!allowed(line))
            ok = fault_set(fault, "refused an archive that could write outside its folder: %s", line);
    }
    buffer_clear(&list);
    return ok;
}

bool cache_check_blob(const char *work, const char *blob, Fault *fault)
{
    if (!protocol_is_id(blob))
        return fault_set(fault, "the request names no valid upload");
    Path archive = cache_use(work, "blobs", blob);
    Digest digest;

    if (!sha256_file(archive.text, &digest, fault))
        return false;
    return strcmp(digest.hex, blob) == 0 ||
           (folder_remove(archive.text, fault) &&
            fault_set(fault, "an upload in the cache was damaged, and has been removed"));
}

bool cache_unpack(const char *work, const char *blob, const char *folder, Fault *fault)
{
    if (!cache_check_blob(work, blob, fault))
        return false;
    Path archive = cache_use(work, "blobs", blob), log = path_format("%s/tmp/tar.log", work);

    if (!check_members(archive.text, "-tvzf", is_plain_file, fault) ||
        !check_members(archive.text, "-tzf", stays_inside, fault) || !folder_make_empty(folder, fault) ||
        !folder_remove(log.text, fault))
        return false;
    if (process_run(AS_AGENT, &(Command){.argv = ARGV("tar", "-xzf", archive.text), .folder = folder, .out = log.text},
                    UNPACK_SECONDS) != 0)
        return fault_set(fault, "could not unpack source into %s: %s", folder, file_first_line(log.text).text);
    return folder_remove(archive.text, fault);
}
