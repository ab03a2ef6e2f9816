#include "harness/agent/measure/side.h"

#include <stdlib.h>

bool side_close(Side *side, Fault *fault)
{
    Instance *instance = &side->instance;
    bool loaded = side->load.server;

    if (side->closed)
        return true;
    side->closed = true;
    if (loaded) {
        load_hold_server(&side->load, false);
        instance_check_exit(instance, load_stop(&side->load));
        tally_read(&side->tally);
        if (side->tally.unreadable && !instance->failure)
            instance->failure = "aborted";
    }
    load_clear(&side->load);
    return instance_close(instance, fault) &&
           (instance->failure || !loaded || tally_report(&side->tally, &side->job.result, fault));
}

double side_random(unsigned *state)
{
    return rand_r(state) / (RAND_MAX + 1.0);
}

void side_shuffle(size_t *order, size_t count, unsigned *state)
{
    for (size_t i = 0; i < count; i++) {
        size_t other = (size_t)(side_random(state) * (double)(i + 1));

        order[i] = other < i ? order[other] : i;
        order[other] = i;
    }
}
