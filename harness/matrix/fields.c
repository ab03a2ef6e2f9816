#include "harness/matrix/fields.h"

#include "harness/model/experiment.h"

#define CHOICES(...) .choices = ((const char *const[]){__VA_ARGS__, NULL})
/* The key is also a flag: what that takes (NULL for a switch), its help (NULL for the key's), and more of a Flag. */
#define FLAG(takes, ...) .flag = (&(const Flag){.value = (takes), .help = __VA_ARGS__})
// clang-format off
#define FIELD(Struct, member, kind, ...) {#member, FIELD_##kind, offsetof(Struct, member), .help = __VA_ARGS__}
#define RENAMED(key, Struct, member, kind, ...) {key, FIELD_##kind, offsetof(Struct, member), .help = __VA_ARGS__}
// clang-format on
#define BUILTINS CHOICES("tpcb-like", "simple-update", "select-only")
#define DAY 86400

static const FieldSpec source_fields[] = {
    FIELD(
        SourceSpec, repo, PATH,
        "A git checkout, a git URL, or a release tarball's path or URL. Default: cfbot's repository, if an entry is "
        "named.",
        FLAG("REPO",
             "A git checkout, a git URL or a release tarball. Without a matrix: this folder. For a stored experiment: "
             "where its source is now.")),
    FIELD(SourceSpec, base, TEXT,
          "The branch, tag or commit that variants start from. Default: the repository's HEAD, or the commit that an "
          "entry or a branch sits on.",
          FLAG("REV", "The branch, tag or commit to start from. Default: HEAD.")),
    FIELD(SourceSpec, installed, PATH,
          "A server's prefix. The repo is then the folder of an extension, which each variant builds for that server."),
    FIELD(SourceSpec, commitfest, INTEGER,
          "A commitfest entry, for every variant but the first. Without variants, it is compared with master.",
          .min = 1, .max = G_MAXINT),
    {0},
};
static const Section source_section = {"source", sizeof(SourceSpec), source_fields, "repo"};

static const FieldSpec build_fields[] = {
    FIELD(BuildOptions, system, TEXT, "Default: make. Meson needs release 16 or later.", CHOICES("make", "meson")),
    FIELD(BuildOptions, cc, TEXT, "The compiler's name or path on the host. Default: cc."),
    FIELD(BuildOptions, cflags, TEXT, "CFLAGS. With configure they replace -O2, so name it."),
    FIELD(BuildOptions, options, WORDS,
          "Arguments of configure or of meson setup. They win over the libraries that are on by default."),
    {0},
};
static const Section build_section = {"build", sizeof(BuildOptions), build_fields, NULL};

static const FieldSpec variant_fields[] = {
    FIELD(VariantSpec, rev, TEXT, "A branch, tag or commit in place of source.base."),
    FIELD(VariantSpec, branch, TEXT,
          "A branch of your own. The other variants then start from its merge base with source.base, or with master.",
          FLAG("REV", "Compare a branch with its merge base: with --base, or with master.")),
    FIELD(VariantSpec, worktree, TEXT,
          "true, or the path of another work tree: the files as they are, committed or not.",
          FLAG(NULL, "Compare the files as they are with HEAD, or with the merge base of that and --base.")),
    FIELD(VariantSpec, commit, TEXT,
          "A commit, or a range A..B. The other variants then start from its parent. With source.base, it is put on "
          "that.",
          FLAG("SHA", "Compare a commit, or a range A..B, with its parent. With --base, it is put on that.")),
    FIELD(VariantSpec, revert, TEXT, "A commit, or a range A..B, that is taken out of source.base.",
          FLAG("SHA", "Compare the base with itself without this commit, or this range.")),
    FIELD(VariantSpec, commitfest, INTEGER, "The number of a commitfest entry. Its patches are put on source.base.",
          .min = 1, .max = G_MAXINT,
          FLAG("N",
               "Take cfbot's branch for this entry, on its own master or on --base. --repo names another remote, or a "
               "checkout.")),
    FIELD(
        VariantSpec, entry_version, TEXT,
        "The version that the entry must have, as a report's command gives it: v2, or v2:TREE with the id of its tree "
        "on source.base.",
        FLAG("VERSION", "Measure this version of the entry or nothing, such as v2. A report's command has it.",
             .name = "entry-version")),
    FIELD(VariantSpec, installed, PATH, "A prefix on the host that is already built, with bin/postgres in it."),
    FIELD(VariantSpec, patches, FILES,
          "Patches, applied in this order. Each is a file, a mail, a folder or tarball of a series, or an https URL."),
    FIELD(VariantSpec, constants, PAIRS, "Values for constants that the matrix describes."),
    FIELD(VariantSpec, settings, PAIRS, "Server settings, over the matrix's and the workload's."),
    FIELD(VariantSpec, variables, PAIRS, "Variables, over the workload's. The set-up does not get them."),
    FIELD(VariantSpec, extensions, FOLDERS, "Extensions, in place of the matrix's."),
    FIELD(VariantSpec, build, SECTION,
          "Build options, over the matrix's. Options are added to the matrix's if both use one system.",
          .section = &build_section),
    FIELD(VariantSpec, bare, BOOL, "Run its trials without probes, to measure what those cost."),
    {0},
};
static const Section variant_section = {"variants", sizeof(VariantSpec), variant_fields, NULL};

static const FieldSpec values_fields[] = {
    FIELD(Values, list, WORDS, "The values, one by one."),
    FIELD(Values, from, TEXT, "A range's first value. A setting's may have a unit."),
    FIELD(Values, to, TEXT, "A range's upper end."),
    FIELD(Values, step, TEXT, "What a range adds each time."),
    FIELD(Values, factor, NUMBER, "What a range multiplies by each time.", .min = 1.001, .max = 1e6),
    {0},
};
static const Section values_section = {"values", sizeof(Values), values_fields, "list"};

static const FieldSpec constant_fields[] = {
    FIELD(Constant, file, TEXT,
          "The source file, from the top of the tree. Default for a macro: the one that defines it."),
    FIELD(Constant, define, TEXT, "A macro that the file defines once."),
    FIELD(Constant, literal, TEXT, "Text that the file has once, with {} in place of the number."),
    FIELD(Constant, setting, TEXT, "A server setting, in place of a file. It needs no rebuild."),
    FIELD(Constant, values, SECTION, "What tune tries, besides the present value.", .section = &values_section),
    RENAMED("default", Constant, present, TEXT, "The present value, where the source does not give it as a number."),
    {0},
};
static const Section constant_section = {"constants", sizeof(Constant), constant_fields, NULL};

static const FieldSpec tune_fields[] = {
    FIELD(TuneOptions, variant, TEXT, "The variant whose constants are searched. Default: the last."),
    FIELD(TuneOptions, strategy, CHOICE,
          "race, the default, favours the points that can still win; grid treats all alike.", CHOICES("race", "grid"),
          FLAG("NAME", "race, the default, or grid.")),
    FIELD(TuneOptions, budget, TEXT, "For each host, with confirmation: a time such as 2h, or a number of trials."),
    FIELD(TuneOptions, confirm, INTEGER, "Blocks of confirmation. Default: a share of the budget.", .min = 4,
          .max = 1000),
    {0},
};
static const Section tune_section = {"tune", sizeof(TuneOptions), tune_fields, NULL};

/* A driver's host has the keys from DRIVER_FIELDS on. */
#define DRIVER_FIELDS 2
static const Section driver_section;
static const FieldSpec host_fields[] = {
    RENAMED(
        "driver", Host, drivers, LIST,
        "Another host, on which pgbench runs: its address, its keys, or the name of an entry, which then only drives.",
        .section = &driver_section),
    FIELD(Host, address, TEXT,
          "With a driver: where the server listens. Default: everywhere, and the driver connects to the host's name."),
    RENAMED("url", Host, urls, WORDS,
            "local, ssh://user@box, an ssh alias, https://box:8432 or slurm://partition. A list is a pool.",
            .required = true),
    FIELD(Host, work, TEXT, "The agent's folder on the host. Default: in ~/.cache/pgjoust. An HTTP agent has its own."),
    FIELD(Host, token_file, PATH, "HTTP: the file with the agent's token. Default: $PGJOUST_TOKEN_FILE."),
    FIELD(Host, ca_file, PATH, "HTTPS: the certificates to trust, in place of the system's."),
    FIELD(Host, pin, TEXT, "HTTPS: trust only this public key, as sha256//BASE64."),
    FIELD(Host, ssh, WORDS, "More arguments for ssh."),
    FIELD(Host, srun, WORDS, "More arguments for srun."),
    FIELD(Host, cache_limit, SIZE, "The agent's folder is trimmed to this, except for what the experiment uses.",
          .fallback = "50GB", .max = 1e18),
    FIELD(Host, retry, DURATION, "How long to keep trying a host that fails.", .fallback = "30m", .max = 30 * DAY),
    FIELD(Host, stall, DURATION, "A link that is silent for so long is dropped.", .fallback = "60s", .min = 2,
          .max = DAY),
    {0},
};
static const Section driver_section = {"driver", sizeof(Host), host_fields + DRIVER_FIELDS, "url"};
static const Section host_section = {"hosts", sizeof(Host), host_fields, "url"};

static const FieldSpec script_fields[] = {
    FIELD(Script, builtin, TEXT, "One of pgbench's own scripts.", BUILTINS),
    RENAMED("script", Script, file, FILE, "A pgbench script."),
    FIELD(Script, weight, INTEGER, "Its share of the transactions.", .fallback = "1", .min = 1, .max = 1e6),
    {0},
};
static const Section script_section = {"scripts", sizeof(Script), script_fields, "script"};

static const FieldSpec background_fields[] = {
    FIELD(Background, script, FILE, "A pgbench script that runs beside the load. Its rate is reported apart."),
    FIELD(Background, clients, INTEGER, "Its sessions. Default: 1.", .min = 1, .max = 1e4),
    FIELD(Background, rate, NUMBER, "Its transactions a second. Default: as many as it can.", .min = 0.1, .max = 1e9),
    {0},
};
static const Section background_section = {"background", sizeof(Background), background_fields, "script"};

static const FieldSpec placement_fields[] = {
    FIELD(Placement, server, TEXT, "Where the server runs: a list such as 0-3,8."),
    FIELD(Placement, driver, TEXT, "Where pgbench or sysbench runs."),
    {0},
};
static const Section placement_section = {"placement", sizeof(Placement), placement_fields, "server"};

static const FieldSpec varied_fields[] = {
    FIELD(VariedValues, over, TEXT, "A variable that the workload has or uses; otherwise scale, or a server setting."),
    FIELD(VariedValues, values, WORDS, "Each gives a workload of its own."),
    FIELD(VariedValues, from, INTEGER,
          "In place of values: the start of a range, in which the worst and the best value are searched for.",
          .max = G_MAXINT),
    FIELD(VariedValues, to, INTEGER, "Its end.", .min = 1, .max = G_MAXINT),
    {0},
};
static const Section varied_section = {"sweep", sizeof(VariedValues), varied_fields, NULL};

static const FieldSpec workload_fields[] = {
    FIELD(Workload, library, TEXT,
          "One of the library's workloads, which the other keys change. Its name alone will do."),
    FIELD(Workload, about, TEXT, "A sentence on what it stresses, for the report."),
    FIELD(Workload, releases, WORDS, "The major releases that it fits, as for the matrix."),
    FIELD(Workload, builtin, TEXT, "One of pgbench's own scripts.", BUILTINS),
    FIELD(Workload, script, FILE, "A pgbench script."),
    FIELD(Workload, scripts, LIST, "Several scripts, with weights.", .section = &script_section),
    RENAMED("sysbench", Workload, test, TEXT, "One of sysbench's tests, such as oltp_read_only, in place of pgbench."),
    RENAMED("statement", Workload, statements, SQLS,
            "SQL to time in one session, in place of pgbench. A folder, a list or a file of many queries is a suite, "
            "with a row for each query."),
    FIELD(Workload, timed, CHOICE,
          "each: every query has a row, the default for files. together: one row, without leading SET and PREPARE, the "
          "default for SQL in place. all: one row, with every statement.",
          .choices = timed_names,
          FLAG("PART", "each query of the SQL by itself; together, without leading SET and PREPARE; or all.")),
    FIELD(Workload, only, WORDS, "Of a suite's queries, only those with these names.",
          FLAG("NAMES", "Of a suite's queries, only these. Commas part several.", .separator = ",")),
    FIELD(Workload, command, WORDS, "One of the variant's own programs to time, such as pg_dump, with its arguments."),
    FIELD(Workload, before, WORDS,
          "Commands that come before each execution of the command, untimed and in its folder, as to make its input."),
    RENAMED("setup", Workload, setups, SQLS,
            "SQL that psql runs once, when the data is made. Several run in one session.",
            FLAG("SQL", "SQL or a file, which psql runs once to make the data.", .repeats = true, .takes_files = true)),
    FIELD(Workload, session, SQL, "SQL that runs once in a statement's session, and is not timed.",
          FLAG("SQL", "SQL to run once in each session, untimed, such as SET or PREPARE.")),
    FIELD(
        Workload, folder, PATH,
        "Where \\i and \\copy look for a relative path, before they look beside their script. Default: the matrix's."),
    FIELD(Workload, reset, SQL,
          "What comes before each execution, and is not timed: SQL, or \"data\" for a new server on the original data.",
          FLAG("SQL", "SQL to run before each execution, untimed; or data, for a new server on the original data.")),
    FIELD(Workload, cold, BOOL, "As \"reset: data\", and the data is dropped from the operating system's cache too.",
          FLAG(NULL, "Start each execution with the data in no cache.")),
    FIELD(Workload, planning, BOOL, "Also time a statement's planning and execution apart, by EXPLAIN ANALYZE.",
          FLAG(NULL, "Also show a statement's planning and execution time apart.")),
    FIELD(Workload, sizes, WORDS, "Tables and indexes whose size after an execution is added up, as the metric size.",
          FLAG("NAMES", "Also show the size of these tables and indexes, added up. Commas part several.",
               .separator = ",")),
    FIELD(
        Workload, replica, CHOICE, "A second server in each trial.", CHOICES("none", "standby", "subscriber"),
        FLAG("KIND", "Time how a standby or a subscriber catches up with the work.", .choices = "standby subscriber")),
    FIELD(Workload, replication, CHOICE,
          "catch-up, the default, holds the replica back during the work, and then times it. With the other two it "
          "follows the load, which is measured as usual.",
          CHOICES("catch-up", "streaming", "synchronous"),
          FLAG("HOW",
               "catch-up, the default; or streaming or synchronous, to measure the load with the replica following.")),
    FIELD(Workload, recovery, BOOL, "Crash the server after the work, and time its recovery.",
          FLAG(NULL, "Time the recovery from a crash after the work.")),
    FIELD(Workload, transactions, INTEGER,
          "pgbench's work for a catch-up or a recovery (default: 10000), or for counting instructions (default: what "
          "takes about 2 s).",
          .min = 1, .max = 1e9, FLAG("N", NULL)),
    FIELD(Workload, scale, INTEGER,
          "Of pgbench's tables. Default: 10, or for tpcb-like the most clients if that is more; no tables for a setup "
          "without a built-in script, a statement or a command.",
          .min = 1, .max = 1e6, FLAG("N", "pgbench's scale, for every workload.")),
    FIELD(Workload, protocol, TEXT, "As pgbench -M, also for a statement.", .fallback = "simple",
          CHOICES("simple", "extended", "prepared"), FLAG("MODE", "simple, extended or prepared, for every workload.")),
    FIELD(Workload, threads, INTEGER, "pgbench -j, at most the clients. Default: the host's hardware threads.",
          .min = 1, .max = 1e5),
    FIELD(Workload, rate, NUMBER, "pgbench -R: transactions a second. Compare latency with it.", .min = 0.1,
          .max = 1e9),
    FIELD(Workload, max_tries, INTEGER, "pgbench --max-tries, for serialization failures and deadlocks.", .min = 1,
          .max = 1e6),
    FIELD(Workload, connect, BOOL, "pgbench -C: a new connection for each transaction."),
    FIELD(Workload, variables, PAIRS,
          "Values for :name in SQL, scripts and commands; or sysbench's options, such as table-size."),
    FIELD(Workload, arguments, WORDS, "More options for pgbench, each with its value in one word.",
          FLAG("OPTION", "One more option for pgbench, with its value in the same word.", .repeats = true,
               .name = "pgbench-option")),
    FIELD(Workload, sample, PERCENT, "The transactions that pgbench logs for percentiles.", .fallback = "10%",
          .min = 1e-6, .max = 1),
    FIELD(Workload, settings, PAIRS, "Server settings, over the matrix's."),
    FIELD(Workload, initdb, WORDS, "More arguments for initdb."),
    FIELD(Workload, vacuum, BOOL,
          "VACUUM (ANALYZE) after the setup. Default: true, unless a VACUUM is timed, or the timed script makes dead "
          "rows first."),
    FIELD(Workload, background, SECTION, "Sessions that run beside the load.", .section = &background_section),
    FIELD(Workload, cpus, SECTION, "Pins to CPUs, with taskset.", .section = &placement_section),
    FIELD(Workload, numa, SECTION, "Pins to NUMA nodes and their memory, with numactl.", .section = &placement_section),
    RENAMED("sweep", Workload, varied, LIST, "One more axis. Several give every combination.",
            .section = &varied_section),
    FIELD(Workload, exceeds_buffers, BOOL, "The data is meant to be larger than shared_buffers: warn if it is not."),
    {0},
};
static const Section workload_section = {"workloads", sizeof(Workload), workload_fields, "builtin"};

static const FieldSpec blocks_fields[] = {
    FIELD(Blocks, count, INTEGER, "Exactly so many in each cell.", .min = 1, .max = 10000),
    FIELD(Blocks, max, INTEGER,
          "At most so many: a cell stops at the first planned look at which each verdict is there, with a narrow "
          "interval. Default: 60, or 20 with trials of 5 s or more; with a budget, 200 or 40.",
          .min = 4, .max = 10000,
          FLAG("N", "Stop each cell when it is clear, after at most so many. Default: 60, or 20 long ones.",
               .name = "max-blocks")),
    FIELD(Blocks, precision, PERCENT,
          "How narrow each interval must be on either side. Default: 1%, or if that is more, a part of the change "
          "that grows from a third at first to all of it at 28 blocks.",
          .min = 1e-6, .max = 1,
          FLAG("PERCENT", "Go on until each interval is this narrow on either side. Default: 1%, or a third of the "
                          "change, and more as the blocks mount up.")),
    FIELD(Blocks, threshold, PERCENT,
          "Stop a cell not at a verdict, but once each change is shown to be larger or smaller than this.", .min = 1e-6,
          .max = 1e6),
    FIELD(
        Blocks, budget, TEXT, "Start no look that would take a host past this time, or number of trials.",
        FLAG("B",
             "For each host: a time such as 2h, or a number of trials. For nightly and commitfest: the time for all.")),
    {0},
};
static const Section blocks_section = {"blocks", sizeof(Blocks), blocks_fields, "count"};

static const FieldSpec sandbox_limits_fields[] = {
    FIELD(SandboxLimits, memory, SIZE,
          "With its /tmp, and a build's files. Default: 3/4 of what the host has available.", .min = 16 << 20,
          .max = 1e15),
    FIELD(SandboxLimits, disk, SIZE, "With its data and its logs. Default: half of what the host has free.",
          .min = 1 << 20, .max = 1e18),
    FIELD(SandboxLimits, processes, INTEGER,
          "With their threads. Default: 1024, and 16 for each hardware thread, and max_connections.", .min = 16,
          .max = 1 << 22),
    {0},
};
static const Section sandbox_limits_section = {"sandbox_limits", sizeof(SandboxLimits), sandbox_limits_fields, NULL};

static const FieldSpec matrix_fields[] = {
    FIELD(Matrix, name, TEXT, "For reports and lists. Default: the file's name.",
          FLAG("NAME", "For reports and lists.")),
    FIELD(Matrix, source, SECTION,
          "Where PostgreSQL comes from. Required, unless every variant is installed or an entry is named.",
          .section = &source_section, .scope = FLAG_OF_SOURCE),
    FIELD(Matrix, releases, WORDS, "The major releases that it fits, such as 18, 15-18 or 15+. Another is refused."),
    FIELD(Matrix, variants, NAMED,
          "What is compared. The first is the baseline. Required, unless source.commitfest is given.",
          .section = &variant_section, .scope = FLAG_OF_VARIANT),
    FIELD(
        Matrix, reference, TEXT,
        "A fixed tag or commit. The first variant is also built from it, as \"reference\", and is compared with that."),
    FIELD(Matrix, constants, NAMED, "What tune searches, and what a variant may set.", .section = &constant_section),
    FIELD(Matrix, tune, SECTION, "How tune searches.", .section = &tune_section, .scope = FLAG_OF_TUNE),
    FIELD(Matrix, hosts, NAMED, "Where trials run.", .fallback = "{local: local}", .section = &host_section),
    FIELD(Matrix, build, SECTION, "Build options for all variants.", .section = &build_section),
    FIELD(Matrix, extensions, FOLDERS, "Folders of extensions, which PGXS builds and installs into each variant.",
          FLAG("FOLDER", "An extension that PGXS builds for each variant.", .repeats = true, .name = "extension")),
    FIELD(Matrix, settings, PAIRS, "Server settings for all variants. max_connections is set to fit the clients."),
    FIELD(
        Matrix, workloads, NAMED,
        "What the clients run. Also a list of the library's names; library for all of them; or auto to search for the "
        "worst and the best case.",
        .fallback = "{tpcb: tpcb-like}", .section = &workload_section, .scope = FLAG_OF_WORKLOADS),
    FIELD(Matrix, clients, WORDS,
          "Client counts of a loop of transactions. 4x is four times the hardware threads that the server may use.",
          .fallback = "[1x, 4x]",
          FLAG("LIST", "Client counts, such as 8,64 or 1x,4x: times the hardware threads.", .separator = ",")),
    FIELD(
        Matrix, metric, TEXT,
        "What verdicts and tuning go by. Default: time for what is timed by its executions; otherwise tps, or "
        "latency if a workload has a rate.",
        .choices = metric_names,
        FLAG("NAME",
             "What verdicts go by: tps, time, instructions, peak_memory, latency, latency_p99, cpu_per_txn and more.")),
    FIELD(Matrix, prewarm, CHOICE, "Where the data is when a trial starts.", .fallback = "os",
          CHOICES("os", "buffers", "none")),
    RENAMED("turns", Matrix, turns_text, TEXT,
            "auto, on, off, or a turn's length such as 20ms. In turns, all variants' servers are up and their loads "
            "alternate, so that all meet the same host. Default: auto, which takes turns where that is fair.",
            FLAG("WHEN",
                 "Let the variants' loads alternate: auto, the default, on, off, or a turn's length such as 20ms.",
                 .choices = "auto on off")),
    RENAMED("colocate", Matrix, colocate_text, TEXT,
            "auto, on or off: in turns, keep each driver on one CPU with its own backends. Default: auto, which does "
            "so up to two clients a CPU, unless the load writes or sleeps.",
            FLAG("WHEN", "Keep each driver on one CPU with its backends: auto, the default, on or off.",
                 .choices = "auto on off")),
    FIELD(Matrix, warmup, DURATION,
          "Load before each measurement. Default: in turns, chosen from a pilot run; otherwise 5s.", .max = DAY,
          FLAG("TIME", "Load before each measurement. Default: as needed in turns, otherwise 5s.")),
    FIELD(Matrix, duration, DURATION,
          "Each measurement. Default: in turns and for executions, chosen from a pilot run; otherwise 20s.", .min = 0.1,
          .max = DAY, FLAG("TIME", "Of each measurement. Default: about 1s in turns, otherwise 20s.")),
    FIELD(Matrix, timeout, DURATION,
          "A pgbench that overruns by so much has hung. So has a fetch, build, check or set-up that does nothing for "
          "so long.",
          .fallback = "60s", .min = 1, .max = DAY),
    FIELD(Matrix, prepare_timeout, DURATION,
          "The longest that a fetch, or one step of a build or of making data, may take.", .fallback = "6h", .min = 1,
          .max = 30 * DAY),
    FIELD(Matrix, blocks, SECTION,
          "How often each cell is measured. Default: 6 if the matrix gives a duration or takes no turns; otherwise "
          "until each interval is narrow.",
          .section = &blocks_section, .scope = FLAG_OF_BLOCKS,
          FLAG("N", "Exactly so many blocks in each cell. calibrate's default: 10.")),
    FIELD(Matrix, margin, PERCENT,
          "An interval around zero and inside this is \"same\". Default: 2%, or 0.25% for instructions.", .min = 1e-6,
          .max = 0.99,
          FLAG("PERCENT",
               "An interval around zero and inside this is \"same\". Default: 2%, or 0.25% for instructions.")),
    FIELD(Matrix, max_gap, DURATION, "A block that was paused for longer is measured again whole.", .fallback = "60s",
          .max = DAY),
    FIELD(Matrix, pgbench, CHOICE, "Whose pgbench and psql drive a trial. Say variant if the client is what changed.",
          .fallback = "baseline", CHOICES("baseline", "variant")),
    FIELD(Matrix, data, CHOICE, "Whether variants share data. auto: unless they differ in code that writes it.",
          .fallback = "auto", CHOICES("auto", "shared", "own")),
    FIELD(Matrix, seed, INTEGER, "For the order of trials and pgbench's random numbers. Default: a new one.", .min = 0,
          .max = 2147483647, FLAG("N", "Repeats an order of trials.")),
    FIELD(Matrix, check, BOOL, "Each variant must pass make check in an assert build before anything is measured.",
          FLAG(NULL, "First run make check on each variant, in an assert build.")),
    RENAMED("sandbox", Matrix, sandbox_text, TEXT,
            "auto, on or off: run builds, servers and drivers under bubblewrap. Default: auto, which does so for "
            "code that pgjoust has fetched, and for commitfest entries.",
            FLAG("WHEN",
                 "Build and run under bubblewrap: on, off, or auto, the default, which is on for fetched code and "
                 "commitfest entries.",
                 .choices = "auto on off")),
    FIELD(Matrix, sandbox_limits, SECTION, "What one sandbox may use.", .section = &sandbox_limits_section),
    FIELD(Matrix, reach, BOOL,
          "First find out, on a coverage build, how much of each variant's changed code each workload runs.",
          FLAG(NULL, "First find out how much of the changed code each workload runs.")),
    FIELD(Matrix, search, DURATION,
          "For the workload auto: how long to count candidates for each variant, without builds and timing.",
          .fallback = "2m", .min = 1, .max = DAY,
          FLAG("TIME", "With --workload auto: how long to count candidates. Default: 2m.")),
    FIELD(Matrix, candidates, CHOICE,
          "For the workload auto: which kind to search. One kind alone gives the first answer on a new base sooner.",
          CHOICES("all", "shapes", "calls", "tests")),
    FIELD(Matrix, ablate, BOOL, "Also measure each patch of the last variant alone, and left out.",
          FLAG(NULL, "Also measure each patch of the series alone, and left out.")),
    FIELD(Matrix, layouts, BOOL,
          "true: link the server anew for each block with its object files in random order; needs mold or lld. false: "
          "never link it anew. Default: unless turns are off, link it anew with random gaps between its object files.",
          FLAG(NULL, "Link each block's servers in a new random order. Needs mold or lld.")),
    FIELD(Matrix, probes, BOOL, "Sample wait events, latencies, CPU time and WAL during trials.", .fallback = "true"),
    FIELD(Matrix, explain, BOOL,
          "Say why the row that changed most did so, from up to 25 s of further runs. Default: true."),
    FIELD(Matrix, profile, BOOL, "One more trial of each variant in each cell, under perf.",
          FLAG(NULL, "Add trials under perf, which count toward no metric.")),
    FIELD(Matrix, shares, WORDS, "For a profile: entries \"F in G\", for the share of function F within G.",
          FLAG("'F in G'", "For a profile: the share of function F within G.", .repeats = true, .name = "share",
               .separator = "\n")),
    {"small", FIELD_OVERLAY, .help = "Keys that --small changes. Maps are merged, and a key with no value is removed."},
    {0},
};
const Section matrix_section = {"matrix", sizeof(Matrix), matrix_fields, NULL};
