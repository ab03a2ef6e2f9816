/*
 * Kinds and states, and the names that they have in the store, the protocol and reports. Each list of names is in the
 * order of its enum, and is for text_index(). UNKNOWN is a name that another version of pgjoust has stored.
 */
#pragma once

typedef enum {
    KIND_COMPARE,
    KIND_RUN,
    KIND_TUNE,
    KIND_NIGHTLY,
    KIND_CONFIRM,
    KIND_BISECT,
    KIND_CALIBRATE,
    KIND_ENTRY,   /* of a sweep of the commitfest */
    KIND_RECHECK, /* the same again, on builds that do not come from the cache */
    KIND_SURVEY,  /* on a coverage build; never stored */
    KIND_IMPORT,  /* other tools' results */
    KIND_UNKNOWN,
    KIND_ANY, /* for a search among experiments; its name is NULL */
} ExperimentKind;

typedef enum {
    STATE_RUNNING,
    STATE_FINISHED,
    STATE_INTERRUPTED,
    STATE_CANCELLED,
    STATE_FAILED,
    STATE_UNKNOWN
} ExperimentState;

typedef enum { BUILD_CLEAN, BUILD_INCREMENTAL, BUILD_CACHED, BUILD_FAILED, BUILD_UNKNOWN } BuildStatus;

typedef enum {
    TRIAL_OK,
    TRIAL_ABORTED, /* the driver gave up, and the server lived */
    TRIAL_HUNG,
    TRIAL_CRASHED,
    TRIAL_NOT_STARTED,
    TRIAL_UNKNOWN,
} TrialStatus;

typedef enum {
    DECISION_WARNING,   /* a note for the report */
    DECISION_MISSING,   /* a result in other tools' files was lost, or never came */
    DECISION_IMPORTED,  /* see experiment_is_foreign() */
    DECISION_FAILED,    /* why a host was given up; empty once it is tried again */
    DECISION_BUDGET,    /* a search's budget of time, as a number of trials */
    DECISION_SEARCHED,  /* a host's search is over */
    DECISION_LIBRARIES, /* those that a host's builds got by default, in words */
    DECISION_FUNCTIONS, /* see patched_functions.h */
    DECISION_FOUND,     /* see finding.h */
    DECISION_UNKNOWN,
} DecisionKind;

extern const char *const kind_names[], *const state_names[], *const build_status_names[], *const trial_status_names[],
                                                                                              *const decision_names[];
