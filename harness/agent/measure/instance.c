#include "harness/agent/measure/instance.h"

#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "harness/agent/data/spare_wal.h"
#include "harness/agent/os/page_cache.h"
#include "harness/agent/session/cache.h"

bool instance_open(Instance *instance, Job *job, const SideRequest *side, const InstanceRequest *request, int copy,
                   const char *name, Fault *fault)
{
    const char *key = side->common.data;

    instance->role = request->role;
    if (!server_prepare(&instance->server, job, &side->common, name, fault))
        return false;
    if (instance->role == ROLE_REMOTE)
        return true;
    if (!job_check_id(key, "data", fault))
        return false;
    Path lent = job_writable(job, JOIN("data", key));

    instance->copy =
        restore_copy(cache_use(job->work, "data", key).text, job->options.sandboxed ? lent.text : NULL, copy);
    instance->server.own_settings = request->settings;
    instance->server.data = instance->copy.live;
    return true;
}

bool instance_check_data(const Instance *instance, Fault *fault)
{
    Path data_set = path_parent(instance->copy.master.text);

    return restore_master_is_whole(data_set.text) ||
           fault_set(fault, "data set %s is damaged, or no longer in the cache", path_name(data_set.text));
}

/*
 * The port is free now, and is hardly taken a moment later. Other hosts get in only by the password that the opening
 * actions set.
 */
static bool open_to_network(Server *server, Fault *fault)
{
    static const char rules[] = "local all all trust\nlocal replication all trust\nhost all all all scram-sha-256\n";
    struct sockaddr_in address = {.sin_family = AF_INET};
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    bool found = fd >= 0 && bind(fd, (struct sockaddr *)&address, size) == 0 &&
                 getsockname(fd, (struct sockaddr *)&address, &size) == 0;

    if (fd >= 0)
        close(fd);
    server->port = ntohs(address.sin_port);
    return (found || fault_errno(fault, "could not find a free port")) &&
           file_write(JOIN(server->data.text, "pg_hba.conf"), rules, strlen(rules), fault);
}

/* A copy of the primary's data is as good for a standby as a base backup. */
bool instance_furnish(Instance *instance, const SideRequest *side, Fault *fault)
{
    const char *data = instance->copy.live.text;

    /* The system drops only those pages from its cache that the disk has. */
    if (side->cached == CACHED_NOWHERE)
        restore_flush(data);
    return (side->cached == CACHED_NOWHERE ? page_cache_drop(data, fault) : page_cache_fill(data, fault)) &&
           spare_wal_add(data, side->spare_wal_mb, fault) &&
           (instance->role != ROLE_STANDBY || file_write(JOIN(data, "standby.signal"), "", 0, fault)) &&
           (!side->common.listen || open_to_network(&instance->server, fault));
}
