/* From a file as it came, compressed or in a tarball or a mail, to the texts of its patches, in their order. */
#pragma once

#include "harness/source/mail/member.h"

/* Adds to the unpacker's texts. The content must outlive them. `depth` starts at 0. */
bool unpack(Unpacker *unpacker, const char *name, GBytes *content, int depth, GError **error);
