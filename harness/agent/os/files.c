#include "harness/agent/os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

Path path_format(const char *format, ...)
{
    Path path;
    va_list args;

    va_start(args, format);
    if (vsnprintf(path.text, sizeof path.text, format, args) >= (int)sizeof path.text)
        path.text[0] = '\0';
    va_end(args);
    return path;
}

Path path_parent(const char *path)
{
    const char *slash = strrchr(path, '/');

    return path_format("%.*s", slash ? (int)(slash - path) : 0, path);
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), tail = strlen(suffix);

    return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

bool file_exists(const char *path)
{
    struct stat status;

    return lstat(path, &status) == 0;
}

bool file_write_all(int fd, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t step = write(fd, (const char *)data + done, size - done);

        if (step < 0 && errno != EINTR)
            return false;
        done += step > 0 ? (size_t)step : 0;
    }
    return true;
}

bool file_write_message(int fd, const Message *message)
{
    Buffer frame = {0};

    message_encode(message, &frame);
    bool ok = file_write_all(fd, frame.data, frame.size);

    buffer_clear(&frame);
    return ok;
}

bool file_write(const char *path, const void *data, size_t size, Fault *fault)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0600);

    if (fd < 0)
        return fault_errno(fault, "could not create %s", path);
    bool written = file_write_all(fd, data, size);

    return (close(fd) == 0 && written) || fault_errno(fault, "could not write %s", path);
}

bool file_read(const char *path, size_t limit, Buffer *out)
{
    return file_read_open(open(path, O_RDONLY | O_CLOEXEC), limit, out);
}

bool file_read_open(int fd, size_t limit, Buffer *out)
{
    struct stat status;
    char chunk[16384];
    ssize_t size = 0;

    if (fd < 0)
        return false;
    /* Files in /proc and /sys do not know their size, and are read from their start. */
    if (fstat(fd, &status) == 0 && status.st_size > (off_t)limit)
        lseek(fd, status.st_size - (off_t)limit, SEEK_SET);
    for (size_t done = 0; done < limit && (size = read(fd, chunk, sizeof chunk)) > 0; done += (size_t)size)
        buffer_append(out, chunk, (size_t)size);
    close(fd);
    return size >= 0;
}

Path file_first_line(const char *path)
{
    FILE *file = fopen(path, "r");
    Path line = {""};

    if (!file)
        return line;
    if (!fgets(line.text, sizeof line.text, file))
        line.text[0] = '\0';
    line.text[strcspn(line.text, "\n")] = '\0';
    fclose(file);
    return line;
}

Path file_last_line(const char *path)
{
    Buffer text = {0};

    file_read(path, 1000, &text);
    while (text.size && text.data[text.size - 1] == '\n')
        text.data[--text.size] = '\0';
    const char *newline = strrchr(buffer_text(&text), '\n');
    Path line = path_format("%s", newline ? newline + 1 : buffer_text(&text));

    buffer_clear(&text);
    return line;
}

bool file_replace(const char *path, const void *data, size_t size, Fault *fault)
{
    Path partial = path_format("%s.partial", path);

    return file_write(partial.text, data, size, fault) && file_rename(partial.text, path, fault);
}

bool file_save_message(const char *path, const Message *message, Fault *fault)
{
    Buffer frame = {0};

    message_encode(message, &frame);
    bool ok = file_replace(path, frame.data, frame.size, fault);

    buffer_clear(&frame);
    return ok;
}

bool file_load_message(const char *path, Message *message)
{
    Buffer frame = {0};
    Fault fault;
    bool ok = file_read(path, PROTOCOL_MAX_FRAME, &frame) && message_decode(&frame, message, &fault) == FRAME_OK;

    buffer_clear(&frame);
    return ok;
}

static bool copy_bytes(int from, int to)
{
    static char chunk[1 << 20];
    ssize_t size;

    while ((size = read(from, chunk, sizeof chunk)) > 0) {
        if (!file_write_all(to, chunk, (size_t)size))
            return false;
    }
    return size == 0;
}

bool file_copy(const char *from, const char *to, bool keep_time, Fault *fault)
{
    int in = open(from, O_RDONLY | O_CLOEXEC), out = -1;
    struct stat status;

    unlink(to);
    if (in >= 0 && fstat(in, &status) == 0)
        out = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, status.st_mode & 0777);
    bool ok = out >= 0 && copy_bytes(in, out) &&
              (!keep_time || futimens(out, (struct timespec[]){status.st_mtim, status.st_mtim}) == 0);

    if (out >= 0 && close(out) != 0)
        ok = false;
    if (!ok)
        fault_errno(fault, "could not copy %s to %s", from, to);
    if (in >= 0)
        close(in);
    return ok;
}

bool file_equal(const char *a, const char *b)
{
    struct stat sa, sb;

    if (lstat(a, &sa) != 0 || lstat(b, &sb) != 0 || sa.st_mode != sb.st_mode || sa.st_size != sb.st_size)
        return false;
    if (sa.st_dev == sb.st_dev && sa.st_ino == sb.st_ino)
        return true;

    Buffer first = {0}, second = {0};
    size_t size = (size_t)sa.st_size;
    bool equal = file_read(a, size, &first) && file_read(b, size, &second) && first.size == second.size &&
                 memcmp(buffer_text(&first), buffer_text(&second), first.size) == 0;

    buffer_clear(&first);
    buffer_clear(&second);
    return equal;
}

bool file_rename(const char *from, const char *to, Fault *fault)
{
    return rename(from, to) == 0 || fault_errno(fault, "could not rename %s to %s", from, to);
}

bool time_is_after(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

/* Touches a file until the file system's clock, which may count whole seconds, has moved on. */
static bool await_tick(const char *path, struct timespec *time, Fault *fault)
{
    struct stat last, now;

    unlink(path);
    if (!file_write(path, "", 0, fault))
        return false;
    if (stat(path, &last) != 0)
        return fault_errno(fault, "could not look at %s", path);
    for (int i = 0; i < 10000; i++, last = now) {
        if (utimensat(AT_FDCWD, path, NULL, 0) != 0 || stat(path, &now) != 0)
            return fault_errno(fault, "could not touch %s", path);
        *time = now.st_mtim;
        if (time_is_after(now.st_mtim, last.st_mtim))
            return true;
        nanosleep(&(struct timespec){0, 500000}, NULL);
    }
    return fault_set(fault, "the time of %s does not advance", path);
}

bool file_mark_time(const char *path, struct timespec *time, Fault *fault)
{
    Path after = path_format("%s.after", path);

    return await_tick(path, time, fault) && await_tick(after.text, &(struct timespec){0}, fault) &&
           (unlink(after.text) == 0 || fault_errno(fault, "could not remove %s", after.text));
}
