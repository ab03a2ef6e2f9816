/*
 * The part of some C files that can become machine code in one build. An #include or a prototype cannot, nor can a
 * definition whose only users the build leaves out.
 */
#pragma once

#include "harness/source/conditions.h"

/* Whether that part differs between two versions of the same files (CFile). */
bool live_code_differs(CBuild *build, const GPtrArray *old_files, const GPtrArray *new_files);
