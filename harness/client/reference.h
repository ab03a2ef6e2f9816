/* What `pgjoust describe protocol` prints: the records of protocol/jobs.h, as tables. */
#pragma once

/* As Markdown, for the caller to free. */
char *protocol_reference(void);
