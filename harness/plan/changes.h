/* Variants that name a commitfest entry, a branch or a work tree. Those move, so they are pinned before all else. */
#pragma once

#include "harness/model/experiment.h"
#include "harness/source/source.h"

/*
 * Chooses the base, and turns each such variant's changes into its revision, or into its first patch where there is no
 * commit that has them on that base. The matrix and its document are edited to match, and each Provenance is recorded.
 * `label` gets a name for a base that was chosen here.
 */
bool changes_pin(Experiment *experiment, Source *source, const Notifier *notifier, const char **label, GError **error);
