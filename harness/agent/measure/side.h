/*
 * A side is one variant's trial in a block: its instances, the work that runs on them, and the instruments that watch.
 * It is opened once and closed once. A side that fails is closed at once, and the others go on.
 */
#pragma once

#include "harness/agent/measure/actions.h"
#include "harness/agent/measure/instance.h"
#include "harness/agent/os/pids.h"

#define SIDE_MOST_INSTANCES 2

typedef struct Side {
    Job *job;
    const BlockRequest *block;
    const SideRequest *request;
    SideResult *result; /* its status is RUN_OK while all is well */
    bool opened, closed;
    struct Side *heir; /* of the next row, which gets the server unless this side fails or writes; may be NULL */
    bool inherited;    /* its server runs already */
    bool unpadded;     /* the link of a padded server has failed */

    Instance instances[SIDE_MOST_INSTANCES]; /* the primary first */
    size_t instance_count;
    Server *primary;
    Actions actions;
    pid_t linker;      /* of a padded server, until it is awaited; -1 if it could not start */
    long long free_mb; /* on the disk, when the servers started */
    const char *step;  /* the last one begun, or NULL; its logs go into the result */

    const struct Work *work;
    void *work_state;
    void **instrument_states;   /* NULL for an instrument that is not in use */
    CandidateResult *candidate; /* that the instruments are watching, or NULL */
    double measured_seconds;    /* the length of its measured turns so far */
    Pids held;                  /* the processes that the scheduler has stopped */
} Side;

/*
 * Finds the builds and the data, writes the scripts, starts to link the layout, and restores each instance's data. Call
 * restore_flush() before measuring. `number` is its place in the block, and `copy` counts the earlier sides with its
 * data.
 */
bool side_open(Side *side, size_t number, int copy, Fault *fault);

/* Stops the server of a side that has inherited it, and will not be opened. */
bool side_abandon(Side *side, Fault *fault);

/* A padded server is linked while the data is restored. If that fails, the installed server is used. */
void side_await_link(Side *side);

/* Starts the servers. */
void side_start(Side *side);

/* Plays the opening actions, and fills the buffers if the request says so. */
void side_play_opening(Side *side);

/* Sets the status from the way in which a client ended, as process_wait() gives it. Returns whether all is well. */
bool side_check_exit(Side *side, int status);

/* Adds a figure that is stored with the trial as it is. */
void side_add_probe(Side *side, const char *name, long long value);

/*
 * Plays the closing actions, adds the logs to the result, and stops the servers or hands them on. False if the host is
 * to blame.
 */
bool side_close(Side *side, Fault *fault);
