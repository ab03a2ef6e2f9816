/* The help, the references and the manual pages, from the tables of commands and flags. */
#pragma once

#include "harness/cli/command.h"

extern const char help_exit_codes[];

/* A flag's spelling, such as "--db FILE"; its explanation; and the names of a command's flags, such as "--db". */
const char *help_spelling(Arena *arena, const Flag *flag);
const char *help_explanation(Arena *arena, const Flag *flag);
const char *help_flag_names(Arena *arena, const Command *command, const char *separator);

/* Of the whole program if `command` is NULL. For the caller to free. */
char *help_text(const Command *command);

/* Every command and flag as Markdown, for the caller to free. */
char *help_reference(void);

/* pgjoust(1), pgjoust-matrix(5), and the script for bash, given the topics of "describe". For the caller to free. */
char *help_command_manual(void);
char *help_matrix_manual(void);
char *help_completion(const char *topics);
