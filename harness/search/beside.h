/* The library's workloads that no candidate stands for: loops, commands, replicas and servers with own settings. */
#pragma once

#include "harness/search/index.h"

/*
 * The Reach of those to time whole: the first that adds to what a search's cases show, or without cases the usual
 * picks. They are picked by the base's lines in `change`, and their Reach has the variant's own. NULL after an error.
 */
GPtrArray *beside_pick(const SearchSubject *subject, const Indexed *indexed, const ChangeReach *change, bool has_cases,
                       GError **error);
