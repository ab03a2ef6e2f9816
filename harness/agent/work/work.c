#include "harness/agent/work/work.h"

#include <stdlib.h>
#include <string.h>

extern const Work loop_work, self_timed_work, served_work, executions_work, candidates_work;

static const Work *const works[] = {&loop_work, &self_timed_work, &served_work, &executions_work, &candidates_work};

const Work *work_find(const char *name)
{
    for (size_t i = 0; name && i < sizeof works / sizeof(Work *); i++) {
        if (strcmp(works[i]->name, name) == 0)
            return works[i];
    }
    return NULL;
}

double phase_random(const Phase *phase)
{
    return rand_r(phase->random) / (RAND_MAX + 1.0);
}
