/*
 * Starting programs. Arguments are arrays and never meet a shell. A program inherits only the variables that find
 * tools and libraries, so no PG*, CFLAGS or MAKEFLAGS of the user's can alter a run unseen.
 */
#pragma once

#include "harness/agent/os/files.h"
#include "harness/protocol/record.h"

#include <sys/types.h>

/* A list of strings that it owns, with a NULL at its end. Start from {0}. */
typedef struct {
    char **items;
    size_t count;
} Words;

void words_add(Words *words, const char *word);

/* Adds the words of a NULL-terminated array. */
void words_add_all(Words *words, const char *const *more);

/* The word may be of any length. */
void words_add_format(Words *words, const char *format, ...) PRINTF_LIKE(2);
bool words_contain(const Words *words, const char *word);

/* Adds each text, after `flag` if that is not NULL. */
void words_add_texts(Words *words, Texts texts, const char *flag);
void words_clear(Words *words);

/* A NULL-terminated array, for Command.argv. */
#define ARGV(...) ((const char *const[]){__VA_ARGS__, NULL})

/* What ties a started program to a process group, a CPU or its parent. {0} ties it to nothing. */
typedef struct {
    bool grouped, pinned;
    pid_t group;      /* if grouped: the group to join, or 0 to lead a new one */
    int cpu;          /* if pinned: as process_pin() takes it */
    int death_signal; /* that it gets when its parent dies (Linux) */
} Ties;

typedef struct {
    const char *const *argv;
    const Words *env;   /* NAME=value, over the defaults; may be NULL */
    const char *folder; /* may be NULL */
    const char *out;    /* appended to; NULL discards */
    const char *err;    /* NULL: the same as out */
    Ties ties;
    int pipe; /* if not 0, it takes the place of `out` */
    int gate; /* if not 0, a pipe: in a sandbox, the program starts only once that has been closed */
} Command;

/* What a program may do. Every program is started with one: a sandbox from sandbox.h, or AS_AGENT. */
typedef struct {
    bool as_agent;
    Words bubblewrap, init; /* the arguments of the two programs that make a sandbox */
} Confinement;

/* All that the agent itself may do. It is for the host's own tools, and for an agent that is inside a sandbox. */
#define AS_AGENT (&(const Confinement){.as_agent = true})

/* A program's end: its exit code, 128 + a signal, or one of these. */
enum { PROCESS_RUNNING = -1, PROCESS_NOT_STARTED = 127 };

#define PROCESS_FOREVER 1e9

/* Returns -1 if there is no process. A program that cannot be run says why in `err`, and exits with 127. */
pid_t process_start(const Confinement *confinement, const Command *command);

/* Keeps a process on the nth of the CPUs that the caller may use, counted from 0 and round again. Needs Linux. */
bool process_pin(pid_t pid, int nth);

/* Gives the caller back the CPUs that it had before it pinned itself. */
void process_unpin(void);

/* PROCESS_RUNNING if the time runs out. */
int process_wait(pid_t pid, double seconds);

/* The same. Once the program has ended, `peak_kb` has the most memory that it, or a child of it, has had. */
int process_wait_measured(pid_t pid, double seconds, long long *peak_kb);

/* Both kill the program and return PROCESS_RUNNING if the time runs out. */
int process_finish(pid_t pid, double seconds);
int process_run(const Confinement *confinement, const Command *command, double seconds);

/* Runs a short program, and appends what it prints. Returns whether it succeeded. */
bool process_capture(const Confinement *confinement, const char *const *argv, Buffer *out);

/* The first line that a short program prints; empty if it fails. */
Path process_first_line(const Confinement *confinement, const char *const *argv);

/* Where PATH has this program; empty if nowhere. */
Path process_find(const char *program);

/* Its name on this host. */
const char *process_gnu_make(void);

/* A pipe that no started program inherits. */
bool process_pipe(int fds[2]);

/* Monotonic seconds. */
double clock_now(void);
void clock_sleep(double seconds);
