/* The part of docs/protocol.md that comes from protocol/jobs.h. */
#pragma once

/* As Markdown, for the caller to free. */
char *protocol_reference(void);
