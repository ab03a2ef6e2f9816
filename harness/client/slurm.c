/* A whole node from Slurm, for as long as the link lasts. A time limit or pre-emption is a lost link. */
#include "harness/client/deploy.h"

#define REFUSED "Slurm refused the job"
#define OPTIONS_HINT "Check the host's \"srun\" options."

static const Refusal refusals[] = {
    {"nvalid partition", REFUSED, "sinfo lists the partitions."},
    {"No partition specified", REFUSED, "Name one, as in slurm://partition."},
    {"Invalid ", REFUSED, OPTIONS_HINT},
    {"unrecognized option", REFUSED, OPTIONS_HINT},
    {"invalid option", REFUSED, OPTIONS_HINT},
    {"node configuration is not available", REFUSED, OPTIONS_HINT},
    {"time limit is invalid", REFUSED, OPTIONS_HINT},
    {"violates accounting", REFUSED, OPTIONS_HINT},
    {"permission denied", REFUSED, OPTIONS_HINT},
    {"not permitted to use", REFUSED, OPTIONS_HINT},
    {"Could not establish a configuration source", "this machine is no part of a Slurm cluster",
     "Run pgjoust on a login node."},
    {NULL, NULL, NULL},
};

Link *link_open_slurm(const ClientOptions *options, const Address *address, GError **error)
{
    /*
     * Without --unbuffered, Slurm holds output back until a newline comes. With --ntasks=1 the step would get one CPU
     * of the node, and a cgroup would keep it there. If other options make more tasks, those get no input, and end.
     */
    static char *const fixed[] = {"srun",         "--nodes=1",       "--input=0",
                                  "--unbuffered", "--cpu-bind=none", "--job-name=pgjoust"};
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    g_autofree char *partition = g_strconcat("--partition=", address->name, NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++)
        g_ptr_array_add(argv, fixed[i]);
    /*
     * Inside an allocation srun starts a step. There --exclusive would leave it one CPU for each task, and --whole
     * gives it all that the job has on the node. If this process is itself in a step, that holds the same CPUs.
     */
    g_ptr_array_add(argv, g_getenv("SLURM_JOB_ID") || g_getenv("SLURM_JOBID") ? "--whole" : "--exclusive");
    if (g_getenv("SLURM_STEP_ID"))
        g_ptr_array_add(argv, "--overlap");
    if (address->name[0])
        g_ptr_array_add(argv, partition);
    g_ptr_array_extend(argv, options->host->srun, NULL, NULL);
    return deploy_remote(options, argv, refusals, "queued and waiting", error);
}
