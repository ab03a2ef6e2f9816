/* Where an agent is, as a matrix or --host says it. */
#pragma once

#include "harness/base/error.h"

typedef enum { TRANSPORT_LOCAL, TRANSPORT_SSH, TRANSPORT_HTTP, TRANSPORT_SLURM } Transport;

typedef struct {
    Transport transport;
    char *name; /* the machine, alias or partition; empty for Slurm's default partition */
    char *user; /* may be NULL */
    int port;   /* -1 if not given */
} Address;

/* Refuses a name that a program could take for an option, and plain HTTP to anywhere but loopback. */
bool address_parse(const char *url, Address *address, GError **error);
void address_clear(Address *address);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Address, address_clear)

bool address_is_loopback(const char *name);
