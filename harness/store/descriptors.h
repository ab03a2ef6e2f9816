/* The descriptors through which this process locks a database file. Private to this package. */
#pragma once

#include <sys/types.h>

/* Locks are taken through `writer`, so that `reader` sees those of this process too. */
typedef struct {
    dev_t device;
    ino_t inode;
    int reader, writer;
} Descriptors;

/* Those of a file, or NULL with errno set. `writer` is -1 until the first claim. */
Descriptors *descriptors_of(const char *path);
