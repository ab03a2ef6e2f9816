/*
 * Process 1 of a sandbox. It starts the program, waits for orphans, and ends when the program does or when the sandbox
 * passes a limit. The kernel then ends every other process of the sandbox. None of those can signal or trace it.
 *
 *     pgjoust-agent init [--memory BYTES] [--disk BYTES] [--processes N] [--watch FOLDER]... [--env NAME=VALUE]...
 *                        [--gate FD] -- PROGRAM...
 */
#pragma once

/* A sandbox also ends when the host has less than one in so many parts of what it had to spare at the start. */
#define SANDBOX_RESERVE_PARTS 16

/* Takes the words after "init", and returns the program's exit code. */
int sandbox_init_main(char **argv);
