/* An instance is a server with its own copy of the data, its socket and a role. */
#pragma once

#include "harness/agent/data/restore.h"
#include "harness/agent/data/server.h"

typedef struct {
    Server server;
    InstanceRole role;
    DataCopy copy;
} Instance;

/* `copy` tells it from the block's other instances that start from the same data. */
bool instance_open(Instance *instance, Job *job, const SideRequest *side, const InstanceRequest *request, int copy,
                   const char *name, Fault *fault);

/* Fails unless the cache has the whole of its data set. */
bool instance_check_data(const Instance *instance, Fault *fault);

/*
 * Adds to restored data what its role and the request ask for. Data from a sandbox may have a folder where a file must
 * go, so a failure need not be the host's.
 */
bool instance_furnish(Instance *instance, const SideRequest *side, Fault *fault);
