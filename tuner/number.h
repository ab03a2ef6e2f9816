/* Internal: the lesser and the greater of two ints. */
#pragma once

static inline int tuner_min(int a, int b)
{
    return a < b ? a : b;
}

static inline int tuner_max(int a, int b)
{
    return a > b ? a : b;
}
