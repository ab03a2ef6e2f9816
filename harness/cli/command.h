/* The commands and their flags, as tables that drive parsing and help alike. */
#pragma once

#include "harness/base/arena.h"
#include "harness/base/error.h"
#include "harness/base/notify.h"
#include "harness/matrix/flags.h"

enum { EXIT_DONE, EXIT_FAILED, EXIT_BAD_INPUT, EXIT_REGRESSION, EXIT_INTERRUPTED = 130 };

typedef struct Call Call;

typedef struct {
    const char *name;
    bool (*run)(Call *call, GError **error);
    const char *arguments;
    int least, most; /* arguments; -1 for any number */
    const char *summary;
    const char *flags;    /* names, with spaces between */
    const char *examples; /* one a line */
} Command;

/* It ends with a zeroed entry. */
extern const Command commands[];

/* One command line. */
struct Call {
    Arena *arena;
    const Command *command;
    GPtrArray *flags;     /* Flag: those that the command takes */
    GPtrArray *arguments; /* char */
    GPtrArray *given;     /* Pair: a flag's name and its value, which is "true" for a switch */
    const Notifier *notifier;
    int status; /* the exit code, if the command returns true */
};

/* Every Flag, in the order of the reference pages. */
GPtrArray *all_flags(Arena *arena);

/* A command's Flags, in its own order. */
GPtrArray *command_flags(Arena *arena, const Command *command);

/* `argv` starts at the command's name. Sets call->command as soon as that is known. */
bool call_parse(Call *call, char **argv, GError **error);

/* NULL if it was not given. */
const char *call_flag(const Call *call, const char *name);

/* All its values (char). */
GPtrArray *call_values(const Call *call, const char *name);

/* Reads a whole number in this range. `value` stays as it is if the flag was not given. */
bool call_integer(const Call *call, const char *name, int least, int most, int *value, GError **error);

/* The first flag given that is not among these names, which have spaces between them, or NULL. */
const char *call_flag_outside(const Call *call, const char *names);

/* The commands themselves. */
#define COMMAND(name, ...) bool command_##name(Call *call, GError **error);
#include "harness/cli/command_list.h"
#undef COMMAND

/* "tune --replay" */
bool tune_replay(Call *call, GError **error);
