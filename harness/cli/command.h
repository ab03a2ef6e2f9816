/* The commands and their flags, as tables that drive parsing and help alike. */
#pragma once

#include "harness/base/arena.h"
#include "harness/base/error.h"
#include "harness/base/notify.h"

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

typedef struct {
    const char *name;
    const char *value; /* what it takes; NULL for a switch */
    const char *help;
    const char *key;     /* of the matrix, if the flag simply sets that */
    const char *choices; /* for completion, with spaces between; may be NULL */
    bool repeats;
} Flag;

/* Both end with a zeroed entry. */
extern const Command commands[];
extern const Flag flags[];

/* One command line. */
struct Call {
    Arena *arena;
    const Command *command;
    GPtrArray *arguments; /* char */
    GPtrArray *given;     /* Pair: a flag's name and its value, which is "true" for a switch */
    const Notifier *notifier;
    int status; /* the exit code, if the command returns true */
};

/* A command's Flags, in its own order. */
GPtrArray *command_flags(Arena *arena, const Command *command);

/* `argv` starts at the command's name. Sets call->command as soon as that is known. */
bool call_parse(Call *call, char **argv, GError **error);

/* NULL if it was not given. */
const char *call_flag(const Call *call, const char *name);

/* All its values (char). */
GPtrArray *call_values(const Call *call, const char *name);

extern const char help_exit_codes[];

/* "--db FILE", what it means, and all of a command's as "--db". */
const char *help_spelling(Arena *arena, const Flag *flag);
const char *help_explanation(Arena *arena, const Flag *flag);
const char *help_flag_names(Arena *arena, const Command *command, const char *separator);

/* Of the whole program if `command` is NULL. For the caller to free. */
char *help_text(const Command *command);

/* Every command and flag as Markdown, for the caller to free. */
char *help_reference(void);

/* The commands themselves. */
bool command_compare(Call *call, GError **error);
bool command_run(Call *call, GError **error);
bool command_tune(Call *call, GError **error);
bool command_resume(Call *call, GError **error);
bool command_plan(Call *call, GError **error);
bool command_diff(Call *call, GError **error);
bool command_report(Call *call, GError **error);
bool command_analyze(Call *call, GError **error);
bool command_replay(Call *call, GError **error);
bool command_recommend(Call *call, GError **error);
bool command_list(Call *call, GError **error);
bool command_show(Call *call, GError **error);
bool command_cancel(Call *call, GError **error);
bool command_export(Call *call, GError **error);
bool command_import(Call *call, GError **error);
bool command_nightly(Call *call, GError **error);
bool command_history(Call *call, GError **error);
bool command_bisect(Call *call, GError **error);
bool command_doctor(Call *call, GError **error);
bool command_calibrate(Call *call, GError **error);
bool command_clean(Call *call, GError **error);
bool command_describe(Call *call, GError **error);
