/* The commit message at the top of a patch or a mail. A diff in it is only quoted. */
#pragma once

#include "harness/source/patch/parser.h"

/* Whether a mail's or a commit's header comes next. */
bool message_starts(Parser *parser);

/*
 * Passes over that header, or over a decoded body's start, and the message after it. Where nothing shows that a
 * message ends before the diffs, it passes over no more than the header. It fails if a commit has diffs
 * that may or may not be part of its message.
 */
bool message_skip(Parser *parser, GError **error);
