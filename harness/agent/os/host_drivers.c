#include "harness/agent/os/host_drivers.h"

#include <string.h>

const HostDriver host_drivers[] = {{"sysbench", "--pgsql-host="}, {0}};

const HostDriver *host_driver_find(const char *program)
{
    for (const HostDriver *driver = host_drivers; driver->program; driver++) {
        if (strcmp(driver->program, program) == 0)
            return driver;
    }
    return NULL;
}
