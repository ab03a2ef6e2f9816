/*
 * Keeps the process from writing over the files that it reads, by whatever name. It does nothing until guard_start().
 * Failure is ERROR_INPUT.
 */
#pragma once

#include "harness/base/error.h"

/* `output` is the file that results will go to, or NULL. */
void guard_start(const char *output);

/* The file need not exist yet. `role` is such as "the results database", and must outlive the process's work. */
bool guard_protect(const char *path, const char *role, GError **error);

/* Protects a file that exists, or standard input for "-". Both fail if that is the output. */
bool guard_input(const char *path, GError **error);

/* Whether the file may be written. */
bool guard_check(const char *path, GError **error);
