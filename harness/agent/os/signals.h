/* Asks other processes to do something in a signal handler. Needs Linux. */
#pragma once

#include "harness/agent/os/pids.h"

/* The processes must have a handler for this real-time signal, which need do nothing. */
#define SIGNAL_CONFIRM 2

/*
 * Sends the real-time signal SIGRTMIN + `number`, and waits until its handlers have returned, but at most `seconds`.
 * `number` is below SIGNAL_CONFIRM, and its handler blocks that signal.
 */
void signals_ask(const Pids *pids, int number, double seconds);
