/*
 * A session with a server, in PostgreSQL's own protocol 3.0, over a socket that trusts its user. The agent cannot link
 * libpq, and to load a variant's would run that variant's code in the process that holds the stopwatch.
 */
#pragma once

#include "harness/agent/os/files.h"

#include <sys/types.h>

/* What statements have returned. Start from {0}, and set `text_limit`. */
typedef struct {
    long long rows;                /* returned or changed, as the commands' tags say */
    unsigned long long set, order; /* digests of the rows and tags. Only the second depends on their order. */
    Buffer text;                   /* the first rows, as psql -A prints them */
    size_t text_limit;
} Answer;

typedef enum { WIRE_SIMPLE, WIRE_EXTENDED, WIRE_PREPARE, WIRE_PREPARED } WireMode;

typedef enum { WIRE_READY, WIRE_BUSY, WIRE_LOST } WireState;

/* Start from {0}. */
typedef struct {
    int fd; /* 0 while it is not connected */
    Buffer in, out;
    pid_t backend;    /* as the server numbers it */
    char transaction; /* I, T or E: outside a transaction, within one, or within one that has failed */
    Answer *answer;   /* gets the rows, unless it is NULL */
    Message error;    /* the last statement's: each field is named by its letter in the protocol. Empty if none. */
} Wire;

bool wire_connect(Wire *wire, const char *path, double seconds);

/* Composes a statement. WIRE_PREPARE gives it the name, and runs it; WIRE_PREPARED runs the one of that name. */
void wire_compose(Wire *wire, WireMode mode, const char *name, const char *sql);

/* Sends what was composed, and waits for the answer's end, for so long at most. WIRE_BUSY: call it again. */
WireState wire_wait(Wire *wire, double seconds);

void wire_close(Wire *wire);
