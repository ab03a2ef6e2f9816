/* The agent that pgjoust carries and puts on hosts. harness/serve has the one that is installed, which adds HTTP. */
#include "harness/agent/session/command.h"

int main(int argc, char **argv)
{
    return command_main(argc, argv,
                        "Usage: pgjoust-agent stdio [OPTION...]\n"
                        "\n"
                        "Builds PostgreSQL and runs trials for pgjoust, which starts it by itself.\n"
                        "\n" COMMAND_OPTIONS_HELP COMMAND_STDIO_HELP);
}
