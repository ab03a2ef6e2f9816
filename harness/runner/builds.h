/* What a host has built already. run.h has the functions that build. */
#pragma once

#include "harness/runner/run.h"

/* Asks how the variant would be built: BUILD_CACHED, BUILD_INCREMENTAL or BUILD_CLEAN. It builds nothing. */
bool prepare_ask(Worker *worker, const Variant *variant, BuildStatus *expected, GError **error);
