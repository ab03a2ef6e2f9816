/* Recommended values as C. An #if can tell architectures apart, but not CPU models. */
#pragma once

#include "harness/report/report.h"

/* ERROR_FAILED unless every host has a recommendation. */
bool recommend_check(const Tuning *tuning, GError **error);

/* Whether recommend_definitions() has an #if. If not, recommend_point() is for all. */
bool recommend_is_conditional(const Report *report);

/* For architectures that have no values of their own. */
int recommend_point(const Report *report);

/* The macro that holds a constant's value. */
const char *recommend_macro(Arena *arena, const Constant *constant);

/* The #defines, in the report's arena. A server setting is a comment. */
const char *recommend_definitions(const Report *report);

/* The same as a whole header, for the caller to free. */
char *recommend_header(const Report *report);
