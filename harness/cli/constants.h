/* Recommended constants as a header or as a patch. */
#pragma once

#include "harness/cli/command.h"
#include "harness/report/report.h"

bool constants_is_format(const char *format);

/* In the call's arena. A patch goes on top of the tuned variant, and needs its source. */
const char *constants_render(const Call *call, const Report *report, const char *format, GError **error);
