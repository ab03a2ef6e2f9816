/* The load drivers that are programs of the host, and not of a PostgreSQL build. */
#pragma once

typedef struct {
    const char *program;
    const char *socket_option; /* the folder of the server's socket follows it, in the same word */
    const char *setup_field;   /* of a data request: the arguments with which it makes its own tables */
} HostDriver;

/* All of them, until one without a program. */
extern const HostDriver host_drivers[];

/* NULL if the program is none of them. */
const HostDriver *host_driver_find(const char *program);
