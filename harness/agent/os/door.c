#include "harness/agent/os/door.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHUNK ((size_t)256 << 10)

/* With the path of the work folder, a name and a link's way back to the top must fit into a Path. */
#define LONGEST_NAME 1000

static bool is_inside(const Buffer *name)
{
    Path framed = path_format("/%s/", buffer_text(name));

    return name->size <= LONGEST_NAME && strlen(buffer_text(name)) == name->size && !strstr(framed.text, "//") &&
           !strstr(framed.text, "/./") && !strstr(framed.text, "/../");
}

static bool refuse(Door *door, const char *what, Fault *fault)
{
    door->refused = true;
    return fault_set(fault, "what it left behind has %s", what);
}

/* The door makes no link before the end, so each part of a path is a folder or a file of its own making. */
static bool explain_failure(Door *door, Fault *fault)
{
    if (errno == EEXIST || errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG || errno == EMLINK ||
        errno == EINVAL || errno == EILSEQ)
        return refuse(door, "a name that cannot be used", fault);
    return fault_errno(fault, "could not write into %s", door->folder);
}

static bool end_file(Door *door, Fault *fault)
{
    int file = door->file;

    door->file = 0;
    return !file || close(file) == 0 || explain_failure(door, fault);
}

static bool take_data(Door *door, const Buffer *data, Fault *fault)
{
    if (!door->file)
        return refuse(door, "bytes that belong to no file", fault);
    return file_write_all(door->file, data->data, data->size) || explain_failure(door, fault);
}

bool door_take(Door *door, const Message *message, Fault *fault)
{
    if (!message->count)
        return refuse(door, "an empty message", fault);
    const char *kind = message->fields[0].name.data;
    const Buffer *value = &message->fields[0].value;

    door->bytes += (long long)value->size;
    if (door->bytes > door->most_bytes)
        return refuse(door, path_format("more than %lld MB", door->most_bytes >> 20).text, fault);
    if (strcmp(kind, "data") == 0)
        return take_data(door, value, fault);
    if (++door->names > door->most_names)
        return refuse(door, path_format("more than %lld files", door->most_names).text, fault);
    if (!is_inside(value))
        return refuse(door, "a name that is too long, or leads out of its folder", fault);
    if (!end_file(door, fault))
        return false;
    Path path = path_format("%s/%s", door->folder, value->data);

    if (strcmp(kind, "folder") == 0)
        return mkdir(path.text, 0700) == 0 || explain_failure(door, fault);
    if (strcmp(kind, "file") == 0) {
        int file = open(path.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                        message_get_int(message, "executable", 0) ? 0755 : 0644);

        door->file = file > 0 ? file : 0;
        return file >= 0 || explain_failure(door, fault);
    }
    if (strcmp(kind, "link") != 0 || !door->takes_links)
        return refuse(door, "a link, such as a tablespace's, where none may be", fault);
    const Field *target = message_find(message, "target", NULL);

    if (target && is_inside(&target->value))
        words_add_all(&door->links, ARGV(value->data, target->value.data));
    return true;
}

/* Each link leads to a file, so none can be a part of another's path. One that leads elsewhere is left out. */
static bool make_link(Door *door, const char *name, const char *target, Fault *fault)
{
    Path way = path_format("%s", target);
    struct stat status;

    if (lstat(JOIN(door->folder, target), &status) != 0 || !S_ISREG(status.st_mode))
        return true;
    for (const char *slash = name; (slash = strchr(slash, '/')); slash++)
        way = path_format("../%s", way.text);
    return symlink(way.text, JOIN(door->folder, name)) == 0 || explain_failure(door, fault);
}

bool door_close(Door *door, Fault *fault)
{
    bool ok = end_file(door, fault);

    for (size_t i = 0; ok && i < door->links.count; i += 2)
        ok = make_link(door, door->links.items[i], door->links.items[i + 1], fault);
    words_clear(&door->links);
    return ok;
}

typedef struct {
    const char *folder; /* with no links in it */
    int fd;
} Sender;

static bool send_bytes(const Sender *sender, const char *path, Fault *fault)
{
    static char chunk[CHUNK];
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = -1;
    bool ok = file >= 0;

    while (ok && (size = read(file, chunk, sizeof chunk)) > 0) {
        Message message = {0};

        message_add_bytes(&message, "data", chunk, (size_t)size);
        ok = file_write_message(sender->fd, &message);
        message_clear(&message);
    }
    if (!ok || size < 0)
        ok = fault_errno(fault, "could not read %s", path);
    if (file >= 0)
        close(file);
    return ok;
}

static void add_target(const Sender *sender, const char *link, Message *message)
{
    char *target = realpath(link, NULL);

    if (target && text_starts_with(target, JOIN(sender->folder, "")))
        message_add(message, "target", target + strlen(sender->folder) + 1);
    free(target);
}

static bool send_entry(const Entry *entry, void *context, Fault *fault)
{
    const Sender *sender = context;
    mode_t mode = entry->stat.st_mode;
    Message message = {0};

    if (S_ISDIR(mode)) {
        message_add(&message, "folder", entry->name);
    } else if (S_ISLNK(mode)) {
        message_add(&message, "link", entry->name);
        add_target(sender, entry->path, &message);
    } else if (S_ISREG(mode)) {
        message_add(&message, "file", entry->name);
        message_add_int(&message, "executable", (mode & S_IXUSR) != 0);
    }
    bool ok = !message.count || file_write_message(sender->fd, &message) || fault_errno(fault, "could not send files");

    message_clear(&message);
    return ok && (!S_ISREG(mode) || send_bytes(sender, entry->path, fault));
}

bool door_send(const char *folder, int fd, Fault *fault)
{
    char *real = realpath(folder, NULL);
    bool ok = !real || folder_walk(real, send_entry, &(Sender){.folder = real, .fd = fd}, fault);

    free(real);
    return ok;
}
