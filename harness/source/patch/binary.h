/* Compressed data, with limits on what it may become. libgit2's reader of binary patches has none. */
#pragma once

#include "harness/source/patch/patch.h"

typedef enum { INFLATE_DAMAGED, INFLATE_TOO_LARGE } InflateFault;

/* gzip or zlib data, with its checksum verified. For the caller to free. */
GBytes *binary_inflate(GBytes *compressed, bool gzip, gsize limit, InflateFault *fault);

/* The file after a section's binary change, for the caller to free. */
GBytes *binary_apply(const Section *section, GBytes *old, GError **error);
