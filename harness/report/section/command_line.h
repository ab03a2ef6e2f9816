/* A shell command that fits a mail, and that a shell reads as the same words. */
#pragma once

#include "harness/base/arena.h"

/* Whether a word can be put within one pair of quotes, so that it reads as it is. */
bool command_line_is_plain(const char *word);

/* Adds a word, or a flag and its value, which may be NULL. SQL starts a line of its own. */
void command_line_add(GString *command, const char *word, const char *value, bool sql);

/* Adds a text as the command's standard input. */
void command_line_add_input(GString *command, const char *text);
