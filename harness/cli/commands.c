#include "harness/cli/command.h"

#define ANY (-1)
#define OUTPUT " format output"
#define REPORT OUTPUT " plots details ratio fail-on-regression"
#define MATRIX                                                                                                         \
    " repo base host workload clients scale protocol set duration warmup metric margin seed name check layouts"
#define BLOCKS " blocks max-blocks budget ablate profile share"

const Command commands[] = {
#define COMMAND(name, ...) {#name, command_##name, __VA_ARGS__},
#include "harness/cli/command_list.h"
    {0},
};

const Flag flags[] = {
    {"repo", "REPO",
     .help = "A git checkout, a git URL or a release tarball. Without a matrix: this folder. For a stored experiment: "
             "where its source is now."},
    {"base", "REV", .help = "The branch, tag or commit to start from. Default: HEAD.", .key = "source.base"},
    {"commitfest", "N",
     .help = "Take cfbot's branch for this entry, in place of patches. --repo names another remote."},
    {"host", "HOST",
     .help = "local, ssh://user@box, an ssh alias, https://box:8432, slurm://partition, or a host of the matrix.",
     .repeats = true},
    {"workload", "W", .help = "tpcb-like, simple-update, select-only, a pgbench script, or a workload of the matrix.",
     .choices = "tpcb-like simple-update select-only", .repeats = true},
    {"clients", "LIST", .help = "Client counts, such as 8,64 or 1x,4x: times the hardware threads."},
    {"scale", "N", .help = "pgbench's scale, for every workload."},
    {"protocol", "MODE", .help = "simple, extended or prepared, for every workload.",
     .choices = "simple extended prepared"},
    {"set", "NAME=VALUE", .help = "A server setting, for every variant.", .repeats = true},
    {"duration", "TIME", .help = "Of each measurement. Default: 20s.", .key = "duration"},
    {"warmup", "TIME", .help = "Load before each measurement. Default: 5s.", .key = "warmup"},
    {"blocks", "N", .help = "Exactly so many blocks in each cell. calibrate's default: 10."},
    {"max-blocks", "N", .help = "Stop each cell when it is clear, after at most so many. compare's default: 20."},
    {"budget", "B", .help = "For each host: a time such as 2h, or a number of trials. For nightly: the time for all."},
    {"metric", "NAME", .help = "What verdicts go by: tps, latency, latency_p99, cpu_per_txn and more.",
     .key = "metric"},
    {"margin", "PERCENT", .help = "An interval around zero and inside this is \"same\". Default: 2%.", .key = "margin"},
    {"seed", "N", .help = "Repeats an order of trials.", .key = "seed"},
    {"name", "NAME", .help = "For reports and lists.", .key = "name"},
    {"small", NULL, .help = "Use the matrix's size for a small machine."},
    {"check", NULL, .help = "First run make check on each variant, in an assert build.", .key = "check"},
    {"layouts", NULL, .help = "Link each block's servers in a new random order. Needs mold or lld.", .key = "layouts"},
    {"ablate", NULL, .help = "Also measure each patch of the series alone, and left out.", .key = "ablate"},
    {"profile", NULL, .help = "Add trials under perf, which count toward no metric.", .key = "profile"},
    {"share", "'F in G'", .help = "For a profile: the share of function F within G.", .repeats = true},
    {"flamegraphs", "FOLDER", .help = "Where to write flame graphs and folded stacks."},
    {"strategy", "NAME", .help = "race, the default, or grid.", .key = "tune.strategy", .choices = "race grid"},
    {"replay", "FILE", .help = "Search recorded measurements, in CSV, in place of a matrix."},
    {"default", "POINT", .help = "With --replay: the default, such as cap=256,delay=100."},
    {"portable", NULL, .help = "A header or a patch has the portable values alone."},
    {"variants", "COLUMN",
     .help = "Where the variants' names are: a heading, a number, columns, rows, titles or files."},
    {"cases", "COLUMNS", .help = "What tells different tests apart, named in the same way. Commas part several."},
    {"runs", "COLUMNS", .help = "What only tells runs of one test apart."},
    {"results", "COLUMNS", .help = "The columns that hold the results."},
    {"baseline", "NAME", .help = "The variant that the others are compared with. Default: the first."},
    {"matrix", "FILE", .help = "Take the host, with its options, from this matrix. For calibrate, also the load."},
    {"keep", "SIZE", .help = "Keep so much of what was used last."},
    {"dashboard", "FOLDER", .help = "Write static pages of all histories there."},
    {"webhook", "URL", .help = "POST each new regression or failure there, as JSON. A file may hold the URL."},
    {"notify", "COMMAND", .help = "Run this with sh for each new regression or failure, which is its input."},
    {"timer", "KIND", .help = "Do not run now: write units for systemd, or print a line for cron.",
     .choices = "systemd cron"},
    {"at", "HH:MM", .help = "With --timer: the local time of day. Default: 02:00."},
    {"nights", "N", .help = "Read the latest so many. Default: 365."},
    {"good", "REV", .help = "A revision from before the change."},
    {"bad", "REV", .help = "A revision from after it. Default: the matrix's base."},
    {"variant", "NAME", .help = "The variant that is put on each commit. Default: the first, or the one that changed."},
    {"db", "FILE", .help = "The results database. Default: ~/.local/share/pgjoust/results.db."},
    {"format", "FORMAT", .help = "text, markdown, csv, json or html. Recommended constants also: header or patch."},
    {"output", "FILE", .help = "Write there, and not to standard output."},
    {"plots", "FOLDER", .help = "Where to write each plot as an SVG file."},
    {"details", NULL, .help = "Also show every other metric and wait event."},
    {"ratio", NULL, .help = "Show 1.231, and not +23.1%."},
    {"fail-on-regression", NULL,
     .help = "Exit with 3 if a variant is \"slower\" by more than the margin, or if it crashed or was never measured."},
    {0},
};
