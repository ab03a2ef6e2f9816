/* The library's workloads that no candidate stands for: loops, commands, replicas and servers with own settings. */
#pragma once

#include "harness/search/index.h"

/* The Reach of the first that adds to what a search's cases show, if one does. It is timed whole. */
GPtrArray *beside_pick(const SearchSubject *subject, const Indexed *indexed, const ChangeReach *change);
