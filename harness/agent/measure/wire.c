#include "harness/agent/measure/wire.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

#include "harness/agent/os/process.h"

#define HEADER 5 /* a message's letter and its length, which counts itself */
#define CHUNK 65536
#define COPY_PIECE 8192
#define LONGEST_MESSAGE 0x7FFFFFFFU

/* Of an error. */
#define MOST_FIELDS 24
#define LONGEST_FIELD 4096

uint32_t wire_number(const char *bytes, int size)
{
    uint32_t number = 0;

    for (int i = 0; i < size; i++)
        number = number << 8 | (unsigned char)bytes[i];
    return number;
}

static void put_header(Wire *wire, char letter, size_t body_size)
{
    size_t length = 4 + body_size;

    buffer_append(&wire->out,
                  (char[]){letter, (char)(length >> 24), (char)(length >> 16), (char)(length >> 8), (char)length},
                  HEADER);
}

/* The message's body is these strings, each with its NUL, and then so many more zeros. */
static void put(Wire *wire, char letter, const char *const *strings, size_t zeros)
{
    size_t length = zeros;

    for (const char *const *string = strings; *string; string++)
        length += strlen(*string) + 1;
    put_header(wire, letter, length);
    for (; *strings; strings++)
        buffer_append(&wire->out, *strings, strlen(*strings) + 1);
    buffer_append(&wire->out, (char[8]){0}, zeros);
}

void wire_compose(Wire *wire, WireMode mode, const char *name, const char *sql)
{
    wire_deliver(wire, (WireReader){0});
    wire->reader = (WireReader){0};
    wire->input = (Buffer){0};
    wire->overflowed = false;
    wire->simple = mode == WIRE_SIMPLE;
    wire->rows = wire->bytes = 0;
    message_clear(&wire->error);
    if (mode == WIRE_SIMPLE) {
        put(wire, 'Q', ARGV(sql), 0);
        return;
    }
    if (mode == WIRE_CLOSE) {
        put(wire, 'C', ARGV(path_format("S%s", name).text), 0);
        put(wire, 'S', ARGV(NULL), 0);
        return;
    }
    name = mode == WIRE_EXTENDED ? "" : name;
    if (mode != WIRE_PREPARED)
        put(wire, 'P', ARGV(name, sql), 2);
    put(wire, 'B', ARGV("", name), 6);
    put(wire, 'D', ARGV("P"), 0);
    put(wire, 'E', ARGV(""), 4);
    put(wire, 'S', ARGV(NULL), 0);
}

/* After the number of columns, each has its length, which is -1 for a null, and its bytes. */
bool wire_next_value(WireRow *row)
{
    if (row->at == 0)
        row->at = 2;
    if (row->at + 4 > row->size)
        return false;
    size_t length = wire_number(row->body + row->at, 4);
    bool null = length > row->size - row->at - 4;

    row->value = null ? NULL : row->body + row->at + 4;
    row->length = null ? 0 : length;
    row->at += 4 + row->length;
    return true;
}

void wire_deliver(Wire *wire, WireReader reader)
{
    for (size_t at = 0, length; reader.read && at < wire->kept; at += 1 + length) {
        length = wire_number(wire->in.data + at + 1, 4);
        reader.read(reader.context, wire->in.data[at], wire->in.data + at + HEADER, length - 4);
    }
    buffer_consume(&wire->in, wire->kept);
    wire->kept = 0;
}

void wire_reserve(Wire *wire)
{
    static char zeros[CHUNK];
    size_t size = wire->in.size;

    while (wire->in.size <= WIRE_KEPT + CHUNK)
        buffer_append(&wire->in, zeros, sizeof zeros);
    wire->in.size = size;
}

static void keep_error(Wire *wire, const char *body, size_t size)
{
    for (size_t at = 0, length; at < size && body[at] && wire->error.count < MOST_FIELDS; at += length + 1) {
        length = strnlen(body + at, size - at);
        message_add_bytes(&wire->error, (char[]){body[at], '\0'}, body + at + 1,
                          length <= LONGEST_FIELD ? length - 1 : LONGEST_FIELD);
    }
}

/* A tag such as "INSERT 0 5" ends with a count. */
static void keep_count(Wire *wire, const char *body, size_t size)
{
    const char *count = size > 0 && body[size - 1] == '\0' ? strrchr(body, ' ') : NULL;

    wire->rows = count ? strtoll(count, NULL, 10) : 0;
}

/* The pieces are as large as psql's. A COPY that the extended protocol began ends only with a Sync. */
static void put_rows(Wire *wire)
{
    for (size_t at = 0, size; at < wire->input.size; at += size) {
        size = wire->input.size - at < COPY_PIECE ? wire->input.size - at : COPY_PIECE;
        put_header(wire, 'd', size);
        buffer_append(&wire->out, wire->input.data + at, size);
    }
    if (wire->input.data)
        put(wire, 'c', ARGV(NULL), 0);
    else
        put(wire, 'f', ARGV("the script has no rows for it"), 0);
    if (!wire->simple)
        put(wire, 'S', ARGV(NULL), 0);
}

static void receive(Wire *wire, char letter, const char *body, size_t size)
{
    if (letter == 'E') {
        keep_error(wire, body, size);
    } else if (letter == 'K' && size >= 4) {
        wire->backend = (pid_t)wire_number(body, 4);
    } else if (letter == 'G') {
        put_rows(wire);
    } else if (letter == 'C') {
        keep_count(wire, body, size);
    }
}

/* Goes through the whole messages that have come since the last call. */
static WireState read_messages(Wire *wire)
{
    WireState state = WIRE_BUSY;
    size_t at = wire->kept;

    while (state == WIRE_BUSY && wire->in.size - at >= HEADER) {
        const char *message = wire->in.data + at;
        size_t length = wire_number(message + 1, 4);

        if (length < 4 || length > LONGEST_MESSAGE)
            return WIRE_LOST;
        if (wire->in.size - at <= length)
            break;
        if (*message == 'Z') {
            wire->transaction = message[HEADER];
            state = WIRE_READY;
        }
        receive(wire, *message, message + HEADER, length - 4);
        at += 1 + length;
    }
    wire->kept = at;
    wire->overflowed |= at > WIRE_KEPT;
    if (wire->overflowed)
        wire_deliver(wire, wire->reader);
    return state;
}

static bool send_output(Wire *wire)
{
    bool sent = file_write_all(wire->fd, wire->out.data, wire->out.size);

    wire->out.size = 0;
    return sent;
}

WireState wire_wait(Wire *wire, double seconds)
{
    static char chunk[CHUNK];
    WireState state = WIRE_BUSY;

    for (double end = clock_now() + seconds; state == WIRE_BUSY && seconds > 0; seconds = end - clock_now()) {
        if (!wire->fd || !send_output(wire))
            return WIRE_LOST;
        if (poll(&(struct pollfd){wire->fd, POLLIN, 0}, 1, seconds < 3600 ? (int)(seconds * 1000) + 1 : 3600000) <= 0)
            continue;
        ssize_t size = read(wire->fd, chunk, sizeof chunk);

        if (size <= 0)
            return WIRE_LOST;
        buffer_append(&wire->in, chunk, (size_t)size);
        wire->bytes += size;
        if ((state = read_messages(wire)) == WIRE_READY)
            break;
    }
    return state;
}

/*
 * A sandboxed server could put a link to another server in its socket's place, at any moment. So the socket is opened
 * first, and is then reached through its descriptor.
 */
static bool connect_socket(int fd, const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};

#ifdef PLATFORM_LINUX
    int place = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;

    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d", place);
    bool connected = place >= 0 && fstat(place, &status) == 0 && S_ISSOCK(status.st_mode) &&
                     connect(fd, (struct sockaddr *)&address, sizeof address) == 0;

    if (place >= 0)
        close(place);
    return connected;
#else
    snprintf(address.sun_path, sizeof address.sun_path, "%.100s", path);
    return connect(fd, (struct sockaddr *)&address, sizeof address) == 0;
#endif
}

bool wire_connect(Wire *wire, const char *path, double seconds)
{
    static const char startup[] = "\0\0\0\x3E\0\3\0\0user\0postgres\0database\0postgres\0client_encoding\0UTF8\0";
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    /* A server that neither accepts nor reads must not hold the agent for ever. */
    struct timeval patience = {.tv_sec = (time_t)seconds};

    _Static_assert(sizeof startup == 0x3E, "the message starts with its own length");
    wire->fd = fd > 0 ? fd : 0;
    buffer_append(&wire->out, startup, sizeof startup);
    return fd > 0 && fcntl(fd, F_SETFD, FD_CLOEXEC) == 0 &&
           setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) == 0 && connect_socket(fd, path) &&
           wire_wait(wire, seconds) == WIRE_READY;
}

void wire_close(Wire *wire)
{
    if (wire->fd)
        close(wire->fd);
    buffer_clear(&wire->in);
    buffer_clear(&wire->out);
    message_clear(&wire->error);
    *wire = (Wire){0};
}
