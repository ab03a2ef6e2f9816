#include "harness/commitfest/outcome.h"

#include <stddef.h>

const char *const outcome_names[] = {
    [OUTCOME_WRONG] = "different result",
    [OUTCOME_CRASHES] = "crashes",
    [OUTCOME_HANGS] = "hangs",
    [OUTCOME_FAILS] = "fails",
    [OUTCOME_SLOWER] = "slower",
    [OUTCOME_FASTER] = "faster",
    [OUTCOME_UNCLEAR] = "unclear",
    [OUTCOME_SAME] = "same",
    [OUTCOME_UNBUILT] = "does not build",
    [OUTCOME_UNCOMPILED] = "not compiled",
    [OUTCOME_UNREACHED] = "not reached",
    [OUTCOME_CONFLICTS] = "does not apply",
    [OUTCOME_NO_CODE] = "no code",
    [OUTCOME_WAITING] = "waiting",
    NULL,
};
