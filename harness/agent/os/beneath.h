/*
 * Calls that cannot leave a folder, whatever a program in a sandbox has made of it or does to it meanwhile. They go
 * from one descriptor to the next, and follow no link. The path of the folder itself must be the agent's own.
 */
#pragma once

#include "harness/agent/os/files.h"

/* Opens the folder that holds `name`, which is relative to `folder`. Returns -1 if there is none. */
int beneath_open_parent(const char *folder, const char *name);

/* As open(), and -1 for anything but a plain file. It never waits, as it would for a named pipe. */
int beneath_open(const char *folder, const char *name, int flags);

/* Removes a file or a tree, if it exists. */
bool folder_remove(const char *path, Fault *fault);

/* Removes what is in a folder, and leaves the folder itself. */
bool folder_clear(const char *path, Fault *fault);

/* Removes whatever is there, and makes a new folder. */
bool folder_make_empty(const char *path, Fault *fault);

typedef struct {
    long long bytes; /* a file with several links is shared out among them */
    bool hidden;     /* a folder may not be read, or lies too deep, and is not counted */
} FolderSize;

/* The disk space that a file or a tree takes. */
FolderSize folder_size(const char *path);

/* Each file takes at least so much, so that a count of bytes also limits the number of files. */
#define LEAST_FILE_BYTES 4096
