/*
 * Which of a thread's patches are meant. pgsql-hackers attaches a whole series to one mail, and each new version to a
 * reply. git sends a mail for each patch, and numbers the subjects.
 */
#pragma once

#include "harness/source/mail/mail.h"

/* One version's patches (Member), in order. The unpacker's warnings name what is left out. */
GPtrArray *thread_choose(Unpacker *unpacker, const char *name, GBytes *content, GError **error);
