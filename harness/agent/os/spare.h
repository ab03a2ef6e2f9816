/* What the host has left. Each function gives bytes, or -1 if the system does not tell. */
#pragma once

#include "harness/agent/os/files.h"

long long spare_memory(void);

/* On the file system that has this path. One that runs out of files has as little room as one that is full. */
long long spare_disk(const char *path);

/* The number after `key` in a file of /proc that counts in kilobytes. */
long long spare_read_bytes(const char *file, const char *key);
