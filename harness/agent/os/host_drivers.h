/* The load drivers that are programs of the host, and not of a PostgreSQL build. */
#pragma once

typedef struct {
    const char *program;
    const char *socket_option; /* the folder of the server's socket follows it, in the same word */
} HostDriver;

/* All of them, until one without a program. */
extern const HostDriver host_drivers[];

/* NULL if the program is none of them. */
const HostDriver *host_driver_find(const char *program);
