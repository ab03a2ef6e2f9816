/* A night of a matrix whose workloads are "auto": each new commit is searched, and timed against its parent. */
#pragma once

#include "harness/history/watch.h"

/*
 * Each commit leaves a finding, which is how the next night knows where to go on. The first night takes only the newest
 * commit. It fails for what is no commit's own fault, such as an interrupt or a lost host.
 */
bool commits_search(const Workspace *workspace, Watch *watch, GError **error);
