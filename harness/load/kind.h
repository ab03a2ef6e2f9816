/* What each kind of work does to choose a method, to ask the agent for a trial, and to read its result. */
#pragma once

#include "harness/load/driver.h"
#include "harness/model/method.h"
#include "harness/protocol/jobs.h"

/* What a trial is run for. Only the first gives figures. */
typedef enum { AIM_MEASURE, AIM_PILOT, AIM_COVERAGE, AIM_PROFILE, AIM_COUNT, AIM_TRACE } Aim;

/* What short runs of a cell's variants, each by itself, have shown. Start from {0}. */
typedef struct {
    int runs;              /* that gave a result */
    double latency;        /* in seconds */
    double unblocked;      /* the same, less the waits for locks that other transactions hold */
    double computing;      /* the CPU time of an execution or a transaction, with any reset */
    double around;         /* the seconds of a whole run, with its start and its untimed work */
    double wal_rate;       /* bytes a second */
    double disk_read_rate; /* bytes a second */
    double sleeping;       /* the share of the sessions that were in pg_sleep() */
    double delayed;        /* the share that were in any sleep, such as the spin delay */
    bool commits;          /* its transactions write. One that only reads can still leave WAL, for hint bits. */
    double settling;       /* the seconds until the rate was steady */
    double write_cycle;    /* if executions write: the seconds of one, with its untimed part; otherwise 0 */
    double write_growth;   /* the part of that by which each is longer than the one before */
    bool unpadded;         /* a padded server could not be linked in time */
    double data_mb;        /* one copy of the data */
    double room_mb;        /* on the disk, for such copies */
} Pilot;

/* What the choice of a method rests on. */
typedef struct {
    Aim aim;
    const Experiment *experiment;
    const Cell *cell;
    const GPtrArray *facts; /* of the machine */
    int variants;           /* for AIM_MEASURE: the most that a block has */
    const Pilot *pilot;     /* for that, and for the last two aims */
} MethodQuestion;

/* All that decides a trial's request, apart from its variant. */
typedef struct {
    Aim aim;
    const Matrix *matrix;
    const Cell *cell;
    Method method;
    int host_threads;
    int seed;
    bool keeps_jit, keeps_aio; /* for a count: that part of the server stays on */
    int block;                 /* its number within the cell, from 1; or 0 */
} TrialOrder;

/* It lives in the arena, and borrows from the agent's result. */
typedef struct {
    Trial trial;         /* without its place and its times */
    GPtrArray *outputs;  /* Pair */
    GPtrArray *progress; /* ProgressPoint */
} TrialResult;

typedef struct WorkEngine {
    /* Whether a checked workload is of this kind. The first row that says so counts. */
    bool (*fits)(const Workload *workload);

    /* The baseline tries it before anything else is built, and a failure then is the user's mistake. */
    bool tried_first;

    /* A method of METHOD_SELF_TIMED for AIM_PILOT means that a pilot could not change the choice. */
    Method (*choose)(const MethodQuestion *question, const Workload *workload);

    /* The seconds that a trial will be under load, as far as the matrix tells: the least, or what is likely. */
    double (*guess_seconds)(const Matrix *matrix, const Workload *workload, bool least);

    /* The block's steps between "connect" and "stop", with spaces between them. */
    const char *(*steps)(const TrialOrder *order, const Workload *workload);

    /* Adds its actions, if it has any; see action.h. May be NULL. */
    void (*add_actions)(const struct Actions *actions, const Load *load);

    /* Fills in the work of a side. `probed` says whether the variant allows instruments. */
    void (*add_load)(Arena *arena, const TrialOrder *order, const Workload *workload, bool probed, SideRequest *side);

    /* Fills in the progress and the figures. If there are no figures it returns false, and may set the trial's error.
     */
    bool (*read)(Arena *arena, const Load *load, const SideResult *side, TrialResult *result);
} WorkEngine;

extern const WorkKind loop_kind, executions_kind;

const WorkKind *kind_of_work(const Workload *workload);

/* The one function that chooses a method, for any aim. docs/benchmarks.md has the measurements behind each rule. */
Method method_choose(const MethodQuestion *question);

/* The mean of guess_seconds() over the matrix's workloads. */
double method_guess_seconds(const Matrix *matrix, bool least);

void pilot_add(Pilot *pilot, const Cell *cell, const TrialResult *result);

/* The latency and the computing, as the slowest variant's measurements of the cell have them. */
Pilot pilot_from_trials(const Experiment *experiment, const Cell *cell);

/* The run that the order asks for, as far as actions and their results need to know. */
Load order_load(const TrialOrder *order, const Workload *workload);

/* The list's words. It may not grow afterwards. */
Texts texts_of(const GPtrArray *list);

/* The driver's program, and then these arguments. */
Texts driver_command(Arena *arena, const Driver *driver, GPtrArray *arguments);

/* The rest is for this folder's files. */

#define PILOT_SECONDS 2.0
#define SHORTEST_TURN 0.02
#define TURNS_IN_TRIAL 25
#define MOST_SPARE_WAL_MB 1024

/* Work takes about so many times its CPU time under callgrind, and a server there some seconds to start and connect. */
#define COUNTING_SLOWDOWN 40
#define COUNTING_START_SECONDS 5.0

/* In seconds, for a trial that only says why, unasked. It can take far longer than was foreseen. */
#define UNASKED_LIMIT 20

/* Has the side count the processor's events, and these of the kernel, which may be NULL. */
void side_add_counters(Arena *arena, const TrialOrder *order, const char *of_kernel, SideRequest *side);

/* Turns need the process states in /proc. */
bool method_host_can_pause(const MethodQuestion *question);

bool method_may_colocate(const MethodQuestion *question, const Workload *workload);

/* Whether each block is to link its servers anew. */
bool method_should_pad(const MethodQuestion *question);

/* Makes the warm-up and the trial long enough for such turns, up to the matrix's lengths for trials without turns. */
void method_set_turn(Method *method, const Matrix *matrix, double turn);

bool method_has_enough_turns(const Method *method);

/* Enough for a trial of the method's length. */
int method_spare_wal_mb(const Pilot *pilot, const Method *method);

/* Why the host cannot hold all of a block's servers at once, as a clause; or NULL. */
const char *method_why_no_room(const MethodQuestion *question, int spare_wal_mb);
