/*
 * A session with a server, in PostgreSQL's own protocol 3.0, over a socket that trusts its user. The agent cannot link
 * libpq, and to load a variant's would run that variant's code in the process that holds the stopwatch.
 */
#pragma once

#include "harness/agent/os/files.h"

#include <stdint.h>
#include <sys/types.h>

/* Gets the server's messages, one by one. */
typedef struct {
    void (*read)(void *context, char letter, const char *body, size_t size);
    void *context;
} WireReader;

/* A walk through the values of a message with the letter D, which is a row. */
typedef struct {
    const char *body;
    size_t size, at;   /* `at` starts as 0 */
    const char *value; /* NULL for a null */
    size_t length;
} WireRow;

typedef enum { WIRE_SIMPLE, WIRE_EXTENDED, WIRE_PREPARE, WIRE_PREPARED, WIRE_CLOSE } WireMode;

typedef enum { WIRE_READY, WIRE_BUSY, WIRE_LOST } WireState;

/*
 * Start from {0}. The messages that answer a statement are kept in `in`, so that they can be read when the clock has
 * stopped. When they come to more than WIRE_KEPT, they go to `reader` at once, or are dropped if there is none.
 */
#define WIRE_KEPT ((size_t)8 << 20)

typedef struct {
    int fd; /* 0 while it is not connected */
    Buffer in, out;
    size_t kept;      /* the bytes of whole messages at the start of `in` */
    pid_t backend;    /* as the server numbers it */
    char transaction; /* I, T or E: outside a transaction, within one, or within one that has failed */

    /* Of the last statement. */
    WireReader reader; /* set it after wire_compose() */
    Buffer input;      /* the same: the rows for a COPY FROM STDIN, if it has `data`. They are borrowed. */
    bool simple;       /* it was sent by the simple protocol */
    bool overflowed;   /* not all its messages were kept */
    long long rows;    /* returned or changed, as its tag says */
    long long bytes;   /* of its answer */
    Message error;     /* each field is named by its letter in the protocol. Empty if none. */
} Wire;

bool wire_connect(Wire *wire, const char *path, double seconds);

/*
 * Composes a statement. WIRE_PREPARE gives it the name, and runs it. WIRE_PREPARED runs the one of that name, and
 * WIRE_CLOSE drops it, if there is one.
 */
void wire_compose(Wire *wire, WireMode mode, const char *name, const char *sql);

/* Sends what was composed, and waits for the answer's end, for so long at most. WIRE_BUSY: call it again. */
WireState wire_wait(Wire *wire, double seconds);

/* Gives the messages that are kept to a reader, and drops them. */
void wire_deliver(Wire *wire, WireReader reader);

/* Gets the memory for kept messages now, so that no page faults for it fall into a statement's time. */
void wire_reserve(Wire *wire);

/* Steps to the next value. False after the last. */
bool wire_next_value(WireRow *row);

/* A number in the protocol's byte order. */
uint32_t wire_number(const char *bytes, int size);

void wire_close(Wire *wire);
