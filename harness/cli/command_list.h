/*
 * The commands, in the order of the help. A row has the name, the arguments, the fewest and the most of them, the
 * summary, the flags and the examples. The command is run by command_NAME(), which is in a file of command/.
 *
 * This file is included twice, with different definitions of COMMAND: for the prototypes, and for the table.
 */
COMMAND(compare, "PATCH...", 0, ANY, "Compare a patch series with its base, without a matrix file.",
        CHANGES " previous installed" MATRIX BLOCKS " dry-run write-matrix flamegraphs db" REPORT,
        "pgjoust compare --commitfest 7013 --setup t.sql --sql q.sql -D length=16,256\n"
        "pgjoust compare v3-0001-spin.patch --repo ~/src/postgres --clients 8,64\n"
        "pgjoust compare --commit 3683af6170 --sql q.sql --set work_mem=4MB,1GB\n"
        "pgjoust compare --installed /usr/lib/postgresql/15 --extension . --branch faster-scan --sql bench/\n"
        "pgjoust compare --commitfest 7376 --host ssh://bench@icelake --budget 2h")
COMMAND(reach, "PATCH...", 0, ANY, "Say which of a patch's changed lines each workload runs, and how often.",
        CHANGES " repo base host workload clients scale protocol set sandbox" WORK " key details db" OUTPUT,
        "pgjoust reach --commitfest 7013\n"
        "pgjoust reach v3-0001-spin.patch --workload select-only --clients 64")
COMMAND(run, "MATRIX", 1, 1, "Run a matrix of variants, hosts, workloads and client counts.",
        "small" MATRIX BLOCKS " flamegraphs db" REPORT,
        "pgjoust run matrices/adaptive-spins.yaml --repo ~/src/postgres --small\n"
        "pgjoust run lwlock.yaml --ablate --profile --details")
COMMAND(plan, "MATRIX", 1, 1, "Check a matrix, list its builds and trials, and estimate the time.",
        "small" MATRIX BLOCKS " strategy db" OUTPUT, "pgjoust plan lwlock.yaml --blocks 10")
COMMAND(tune, "MATRIX|PATCH...", 0, ANY, "Search for the best values of constants or settings, and confirm them.",
        CHANGES " installed constant small" MATRIX " budget strategy replay default db" OUTPUT
                " plots details ratio portable",
        "pgjoust tune v2.patch --constant BATCH_SIZE=16,64,256 --setup t.sql --sql queries/\n"
        "pgjoust tune matrices/spin-constants.yaml --repo ~/src/postgres --budget 8h\n"
        "pgjoust tune --replay sweep.csv --default cap=256,delay=100")
COMMAND(report, "[ID...]", 0, ANY, "Print an experiment's report, or one overview of several.",
        "metric flamegraphs repo db" REPORT, "pgjoust report --format markdown\npgjoust report 3fa9 --details")
COMMAND(explain, "ID [ROW]", 1, 2, "Say why a row changed: cost by function, full plans and flame graphs.",
        "flamegraphs repo db" OUTPUT, "pgjoust explain 3fa9\npgjoust explain 3fa9 length=256 --flamegraphs why")
COMMAND(recommend, "[ID...]", 0, ANY, "Give the constants for each architecture, and a portable point.",
        "portable repo db" OUTPUT " ratio", "pgjoust recommend 3fa9 81c0\npgjoust recommend --format patch | git apply")
COMMAND(analyze, "FILE...", 1, ANY, "Make the same table from results that other tools wrote.",
        "baseline metric variants cases runs results margin" REPORT,
        "pgjoust analyze results.csv\npgjoust analyze master=a.log patched=b.log")
COMMAND(diff, "PATCH...", 0, ANY, "Print the exact change that would be built, as a git diff.",
        CHANGES " repo base output", "pgjoust diff v3-*.patch --repo ~/src/postgres --base REL_18_STABLE")
COMMAND(list, "", 0, 0, "List the experiments, the newest first.", "db" OUTPUT, "pgjoust list")
COMMAND(show, "ID", 1, 1, "Print a matrix that repeats an experiment.", "db output", "pgjoust show 3fa9 > again.yaml")
COMMAND(path, "ID VARIANT", 2, 2, "Print the folder in which a variant is installed, to try it by hand.", "db output",
        "pgjoust path 3fa9 patched")
COMMAND(resume, "ID", 1, 1, "Finish an experiment that was stopped.", "flamegraphs repo db" REPORT,
        "pgjoust resume 3fa9\npgjoust resume 3fa9 --repo ~/src/moved")
COMMAND(extend, "ID", 1, 1, "Add blocks to the rows that are unclear or too wide. The intervals stay valid.",
        "budget precision repo db" REPORT, "pgjoust extend 3fa9 --precision 0.5%\npgjoust extend 3fa9 --budget 10m")
COMMAND(cancel, "ID", 1, 1, "Stop a running experiment. Its trials are kept.", "db", "pgjoust cancel 3fa9")
COMMAND(export, "ID", 1, 1, "Write an experiment as one file, for another database.", "db output",
        "pgjoust export 3fa9 --output icelake.pgjoust")
COMMAND(import, "FILE", 1, 1, "Add an exported experiment, and print its id. It runs nothing.", "db",
        "pgjoust import graviton.pgjoust\nssh graviton pgjoust export lwlock | pgjoust import -")
COMMAND(nightly, "MATRIX...", 1, ANY, "Run the matrices whose source has changed, and tell of regressions.",
        "budget dashboard webhook notify timer at small repo db" OUTPUT " fail-on-regression",
        "pgjoust nightly master.yaml tune.yaml --budget 6h --dashboard ~/www/pgjoust\n"
        "pgjoust nightly master.yaml --webhook ~/.config/pgjoust/hook --timer systemd")
COMMAND(commitfest, "[N...]", 0, ANY, "Measure each commitfest entry that has changed, on the workloads that run it.",
        "repo base matrix host workload set key sandbox max-blocks precision margin budget dashboard timer at db" OUTPUT
        " fail-on-regression",
        "pgjoust commitfest --repo ~/src/cfbot.git --budget 8h --dashboard ~/www/cf\n"
        "pgjoust commitfest 7013 7060 --repo ~/src/cfbot.git")
COMMAND(history, "[NAME]", 0, 1, "Show a nightly matrix's trend and change points, or list them all.",
        "nights details dashboard db" OUTPUT,
        "pgjoust history\npgjoust history master --format html --output trend.html")
COMMAND(bisect, "NAME|MATRIX", 1, 1, "Find the commit behind a change in a history, or since --good.",
        "good bad variant max-blocks small repo host workload clients scale protocol set turns colocate duration "
        "warmup metric seed "
        "layouts db" OUTPUT,
        "pgjoust bisect master\npgjoust bisect master.yaml --good REL_18_BETA1 --bad master --clients 64")
COMMAND(doctor, "[HOST]", 0, 1, "Say whether a host is fit to measure on.", "matrix" OUTPUT,
        "pgjoust doctor ssh://bench@icelake\npgjoust doctor graviton --matrix lwlock.yaml")
COMMAND(calibrate, "[HOST]", 0, 1, "Run master against itself: how noisy is a host, and how long should trials be?",
        "matrix small repo base workload clients scale protocol set turns colocate duration warmup blocks metric seed "
        "db" OUTPUT,
        "pgjoust calibrate --repo ~/src/postgres --workload select-only --duration 60s\n"
        "pgjoust calibrate graviton --matrix lwlock.yaml")
COMMAND(clean, "[HOST]", 0, 1, "Remove cached source, builds and data. Results stay.", "matrix keep",
        "pgjoust clean\npgjoust clean ssh://bench@icelake --keep 20GB")
COMMAND(describe, "TOPIC", 1, 1,
        "Print a reference: commands, matrix, library, protocol, schema (JSON, for editors), man, matrix-man or "
        "completion (bash).",
        "output", "pgjoust describe schema > pgjoust.schema.json")
