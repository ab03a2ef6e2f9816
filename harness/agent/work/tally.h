/*
 * Counts the transactions that ended within a side's measured turns. A driver writes one line for each, to files
 * named txlog.* in the drivers' folder:
 *
 *     client  number  latency  script  seconds  microseconds  [retries]
 *
 * The latency is in microseconds, and is a word if the transaction failed. Seconds and microseconds give the Unix time
 * at which it ended.
 */
#pragma once

#include "harness/agent/os/process.h"
#include "harness/protocol/jobs.h"

/* The result gives the counts in so many equal slices of the measured time, at most. */
#define TALLY_MAX_SLICES 600

typedef struct TallyLog TallyLog;

/* Times are as clock_now() gives them. */
typedef struct {
    double start, end;
    double seconds; /* of the side's own time */
    double before;  /* the same, in all earlier turns */
    long long good; /* transactions */
} Turn;

typedef struct {
    Path folder;
    double epoch; /* the Unix time at which clock_now() was 0 */
    Turn *turns;
    size_t turn_count;
    TallyLog *logs;
    size_t log_count;
    bool unreadable; /* a log could not be read, so the counts are not whole */
    long long good, failed, retried, retries, slices[TALLY_MAX_SLICES];
    double slice_seconds;
    int slice_count;
    long long *latencies, latency_stride; /* every so many; NULL if they are not wanted */
    size_t latency_count;
} Tally;

/* Call before the drivers start. `seconds` is how long the turns are meant to be in all. */
void tally_begin(Tally *tally, const char *folder, double seconds, int slices, bool latencies);

/* Lines that are read while a turn is open count toward it. */
void tally_open_turn(Tally *tally, double start);

/* `excused` seconds of the turn were not the side's own. */
void tally_close_turn(Tally *tally, double end, double excused);

/* Counts the lines that are new, and gives their disk space back. */
void tally_read(Tally *tally);

/* Call once the drivers have ended, and their logs are read. It is a fault if the host's clock was set since
 * tally_begin(). */
bool tally_report(Tally *tally, Pool *pool, SideResult *result, Fault *fault);

void tally_clear(Tally *tally);
