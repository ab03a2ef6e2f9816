/* What a transport gives the client: a way to send an agent one request and get its reply. */
#pragma once

#include "harness/client/client.h"
#include "harness/model/address.h"

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Buffer, buffer_clear)

typedef struct Link Link;

/* The first member of each transport's own struct. */
struct Link {
    bool (*exchange)(Link *link, const Buffer *frame, Message *reply, GError **error);

    /* Frees the link. One that is not `broken` waits until the agent has cleaned up. */
    void (*close)(Link *link, bool broken);

    int version; /* from the agent's greeting */
};

Link *link_open_local(const ClientOptions *options, const Address *address, GError **error);
Link *link_open_ssh(const ClientOptions *options, const Address *address, GError **error);
Link *link_open_slurm(const ClientOptions *options, const Address *address, GError **error);
Link *link_open_http(const ClientOptions *options, const Address *address, GError **error);

/* Seconds of silence after which the agent gives its client up. By then the client has given the link up. */
static inline int link_idle_seconds(const Host *host)
{
    return (int)host->stall + 3;
}

/* How long an agent may take to end its job and exit. */
#define LINK_GRACE_SECONDS 10
