/*
 * The messages between pgjoust and its agent; docs/protocol.md lists them.
 *
 * A message is an ordered list of named byte strings, and a name may repeat. On the wire it is one frame:
 *
 *     "PGJF"  u32 size  u32 crc32   then, `size` bytes of:   u32 length, name, u32 length, value
 *
 * with big-endian integers. The checksum catches text that a login script writes into the middle of a stream.
 */
#pragma once

#include "harness/protocol/buffer.h"

/* pgjoust works only with an agent that has the same of both. The second rises with any change of the messages. */
#define PGJOUST_VERSION "0.3.0"
#define PROTOCOL_VERSION 2

/* An agent's first line, followed by its version. Whatever comes before it is a login banner. */
#define PROTOCOL_GREETING "pgjoust-agent speaks protocol "

/* Starts what an agent writes to standard error when it gives up. */
#define PROTOCOL_ERROR "pgjoust-agent: error: "

/* Ends the error of a host that cannot make a sandbox. */
#define PROTOCOL_SANDBOX_HINTS                                                                                         \
    "hint: A sandbox needs Linux, the package bubblewrap, and the right to make user namespaces, which containers "    \
    "and AppArmor often withhold.\nhint: To do without one, read the code first, and then say --sandbox off."

/* Ends the error of a host that cannot drop data from its cache. */
#define PROTOCOL_COLD_HINT                                                                                             \
    "hint: A cold start needs Linux, and a \"work\" folder for the host on a file system such as ext4 or XFS. "        \
    "Locally, that is in $XDG_CACHE_HOME."

#define PROTOCOL_MAX_FRAME ((size_t)8 << 20)
#define PROTOCOL_MAX_FIELDS 262144
#define PROTOCOL_MAX_SIDES 16 /* of one block job, at a time */
#define PROTOCOL_BLOB_CHUNK ((size_t)256 << 10)

/* Both buffers always hold text that ends with a NUL. */
typedef struct {
    Buffer name, value;
} Field;

/* Start from {0}. */
typedef struct {
    Field *fields;
    size_t count;
} Message;

typedef enum { FRAME_OK, FRAME_INCOMPLETE, FRAME_BAD } FrameStatus;

void message_add_bytes(Message *message, const char *name, const void *value, size_t size);

/* A NULL value adds nothing. */
void message_add(Message *message, const char *name, const char *value);
void message_add_int(Message *message, const char *name, long long value);
void message_add_all(Message *message, const Message *from);

/* The field with this name that follows `after`, or the first if that is NULL. NULL when there is none. */
const Field *message_find(const Message *message, const char *name, const Field *after);

/* The first value with this name, or the fallback. The message owns it. */
const char *message_get(const Message *message, const char *name, const char *fallback);
long long message_get_int(const Message *message, const char *name, long long fallback);

/* Adds the fields "fault" and "code", and takes them. The second returns false if the message has no fault. */
void message_add_fault(Message *message, const Fault *fault);
bool message_get_fault(const Message *message, Fault *fault);

void message_clear(Message *message);

/* Appends the message's frame. */
void message_encode(const Message *message, Buffer *out);

/* Takes one frame off the front of `in` into an empty message. Changes neither unless it returns FRAME_OK. */
FrameStatus message_decode(Buffer *in, Message *message, Fault *fault);

/* Drops input up to the end of the greeting. FRAME_BAD: too much came without one. */
FrameStatus protocol_read_greeting(Buffer *in, int *version, Fault *fault);

/* Whether text may name a job, a blob or a cache entry, and so a file. */
bool protocol_is_id(const char *text);

/* Whether text may be an HTTP agent's token: too long to guess, and safe in a header. */
bool protocol_is_token(const char *text);
#define PROTOCOL_TOKEN_RULE "A token is one line of 16 to 256 printable ASCII characters, with no space."
