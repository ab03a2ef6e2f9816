/* The source that a build request asks for: a base from the cache, less the deleted files, plus an overlay. */
#pragma once

#include "harness/agent/os/file_list.h"
#include "harness/agent/session/job.h"

/* Start from {0}. */
typedef struct {
    Path base, overlay; /* folders */
    FileList files;     /* all of them, by content */
    FileList overlaid;  /* those that come from the overlay */
} SourceFiles;

/* Where the cache has the request's base, and whether it does. */
Path source_base_folder(const Job *job);
bool source_has_base(const Job *job);

/* Unpacks the base, unless the cache has it. */
bool source_unpack_base(const Job *job, Fault *fault);

/* Reads the whole base. If it is damaged, this removes it and fails. */
bool source_check_base(const Job *job, Fault *fault);

/* Unpacks the request's archives. */
bool source_open(const Job *job, SourceFiles *source, Fault *fault);
void source_clear(SourceFiles *source);

/*
 * Copies one file into a tree. A file of the base gets `base_time`, and one of the overlay the present time: a release
 * tarball holds generated files, and make must see that a patched input is newer than those.
 *
 * If the base's file is damaged, this removes the base and fails, so that the next request sends it again.
 */
bool source_copy(const SourceFiles *source, const char *name, const char *folder, struct timespec base_time,
                 Fault *fault);
