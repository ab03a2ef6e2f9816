/* The command line that both builds of the agent share: `stdio` and --version. */
#pragma once

#include "harness/protocol/buffer.h"

#define COMMAND_OPTIONS_HELP                                                                                           \
    "  --work DIR         where builds and data are kept (default: in ~/.cache/pgjoust)\n"                             \
    "  --lock FILE        the host's lock (default: $PGJOUST_LOCK, or /tmp/pgjoust.lock)\n"                            \
    "  --user NAME        whom root becomes (default: $PGJOUST_USER, or nobody)\n"
#define COMMAND_STDIO_HELP "  --idle SECONDS     end a session whose client is silent for so long\n"

/* The whole of a main function, which prints and returns an exit status. */
int command_main(int argc, char **argv, const char *usage);

/* Prints an error, and returns the status. */
int command_fail(int status, const char *message);
