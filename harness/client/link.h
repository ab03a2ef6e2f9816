/* What a transport gives the client: a way to send an agent one request and get its reply. */
#pragma once

#include "harness/base/error.h"
#include "harness/base/notify.h"
#include "harness/model/address.h"
#include "harness/model/matrix.h"
#include "harness/protocol/message.h"

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Message, message_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Buffer, buffer_clear)

/* Everything that these options point to must outlive the client. */
typedef struct {
    const Host *host;
    const char *url;   /* one of the host's */
    const char *label; /* starts each notice */
    const Notifier *notifier;
} ClientOptions;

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

/* The seconds of silence after which the agent exits. This is longer than the client waits for the agent. */
static inline int link_idle_seconds(const Host *host)
{
    return (int)host->stall + 3;
}

/* How long an agent may take to end its job and exit. */
#define LINK_GRACE_SECONDS 10
