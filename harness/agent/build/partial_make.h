/*
 * When a change to C files needs only their folders made, and the server linked.
 *
 * That is so if nothing outside a file's folder reads it. The tree's `shared` lists the names of the C files for which
 * that may not hold: those that a link leads to, or that a makefile or a dependency file names with a path.
 */
#pragma once

#include "harness/agent/os/process.h"

/* Writes `shared` anew, after a whole make. */
bool partial_make_survey(const char *tree, Fault *fault);

/* Adds to it, after these folders of the source were made. */
bool partial_make_resurvey(const char *tree, const Words *folders, Fault *fault);

/* Appends the folders to make for these changed C files. False if the whole tree must be made. */
bool partial_make_folders(const char *tree, const Words *changed, Words *folders);
