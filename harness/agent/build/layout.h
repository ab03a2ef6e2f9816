/*
 * Servers whose code is in a seeded random order. An install that is made for this keeps, in `objects`, the server's
 * object files and the command that links them, so that any variant can be linked again without its build tree.
 *
 * Whole object files move. Moving each function (-ffunction-sections) would scatter the hot code over so many pages
 * that the server is no longer the one that users run.
 */
#pragma once

#include "harness/agent/os/process.h"

/* Brings `objects` up to date with a build tree's products. */
bool layout_keep(const char *tree, bool meson, const char *install, Fault *fault);

/* Links the server as `to`, with mold or else lld. False: see the log. */
bool layout_link(const char *install, long long seed, const char *to, const char *log);
