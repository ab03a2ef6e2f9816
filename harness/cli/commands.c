#include "harness/cli/command.h"

#include <string.h>

#define ANY (-1)
#define OUTPUT " format output"
#define REPORT OUTPUT " plots details ratio fail-on-regression"
#define WORK                                                                                                           \
    " sql command setup session reset timed only define cold planning sizes replica replication recovery "             \
    "transactions locale "                                                                                             \
    "pgbench-option"
#define CHANGES "commitfest entry-version branch worktree commit revert"
/* "*" stands for the keys' flags that no command names. */
#define MATRIX                                                                                                         \
    " repo base host workload clients scale protocol set turns colocate duration warmup metric margin seed name "      \
    "check layouts sandbox" WORK " extension * key"
#define BLOCKS " reach search blocks max-blocks precision budget ablate profile share"

const Command commands[] = {
#define COMMAND(name, ...) {#name, command_##name, __VA_ARGS__},
#include "harness/cli/command_list.h"
    {0},
};

/* The flags that do more than set one key of the matrix, or that set none. */
static const Flag own_flags[] = {
    {"previous", "PATCH|REV", .help = "Compare with this earlier version of the patch, and not with the base alone."},
    {"installed", "PREFIX",
     .help = "A build that is there already, in place of a patch. Of two, the first is the base. With --extension and "
             "a change, the server that the extension is compared on.",
     .repeats = true},
    {"sql", "SQL",
     .help = "A statement to time, a script for psql, or a folder of them. Each query of a file has a row.",
     .repeats = true, .takes_files = true},
    {"command", "COMMAND",
     .help = "A client program to time, such as 'pg_dump --schema-only'. Each variant runs its own.", .repeats = true},
    {"define", "NAME=VALUES",
     .help = "A variable, for :NAME. Values with commas between them give a row each; \\, is a comma. A range, as "
             "in n=1..100000, is searched for its worst and its best value.",
     .repeats = true, .letter = 'D'},
    {"locale", "NAME", .help = "initdb's locale. Default: C."},
    {"key", "KEY=YAML", .help = "Any key of a matrix or of its workloads, such as build.cflags=-O3 or vacuum=false.",
     .repeats = true},
    {"dry-run", NULL, .help = "Print the plan, as \"pgjoust plan\" does, and run nothing."},
    {"write-matrix", "FILE", .help = "Write the same comparison as a matrix, and run nothing. - is standard output."},
    {"host", "HOST",
     .help = "local, ssh://user@box, an ssh alias, https://box:8432, slurm://partition, or a host of the matrix.",
     .repeats = true},
    {"workload", "W",
     .help = "tpcb-like, simple-update, select-only, a pgbench script, or a workload of the matrix or the library. "
             "library is all of that, and auto searches for the worst and the best case.",
     .choices = "auto library tpcb-like simple-update select-only", .repeats = true},
    {"set", "NAME=VALUES",
     .help = "A server setting, for every variant. Values with commas between them give a row each, or tune searches "
             "them; \\, is a comma.",
     .repeats = true},
    {"constant", "MACRO=VALUES", .help = "A macro to tune, and its values. FILE:MACRO says which file defines it.",
     .repeats = true},
    {"small", NULL, .help = "Use the matrix's size for a small machine."},
    {"flamegraphs", "FOLDER", .help = "Where to write flame graphs and folded stacks."},
    {"replay", "FILE", .help = "Search recorded measurements, in CSV, in place of a matrix."},
    {"default", "POINT", .help = "With --replay: the default, such as cap=256,delay=100."},
    {"portable", NULL, .help = "A header or a patch has the portable values alone."},
    {"variants", "COLUMN",
     .help = "Where the variants' names are: a heading, a number, columns, rows, titles or files."},
    {"cases", "COLUMNS", .help = "What tells different tests apart, named in the same way. Commas part several."},
    {"runs", "COLUMNS", .help = "What only tells runs of one test apart."},
    {"results", "COLUMNS", .help = "The columns that hold the results."},
    {"baseline", "NAME", .help = "The variant that the others are compared with. Default: the first."},
    {"matrix", "FILE",
     .help = "Take the host, with its options, from this matrix. For calibrate, also the load. For commitfest, all but "
             "its variants."},
    {"keep", "SIZE", .help = "Keep so much of what was used last."},
    {"dashboard", "FOLDER", .help = "Write static pages of all histories, or of all entries, there."},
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
    {"details", NULL, .help = "Also show every other metric, wait event and plan, and more of the method."},
    {"ratio", NULL, .help = "Show 1.231, and not +23.1%."},
    {"fail-on-regression", NULL,
     .help = "Exit with 3 if a variant is \"slower\" by more than the margin, or if it returns another result, crashed "
             "or was not measured well enough for a verdict."},
};

GPtrArray *all_flags(Arena *arena)
{
    GPtrArray *flags = matrix_flags(arena);

    for (size_t i = 0; i < G_N_ELEMENTS(own_flags); i++)
        g_ptr_array_add(flags, (void *)&own_flags[i]);
    return flags_select(
        arena, flags, 0,
        "repo base commitfest entry-version branch worktree commit revert previous installed extension sql command "
        "setup session reset timed only "
        "define cold "
        "planning sizes replica replication recovery transactions locale pgbench-option key dry-run write-matrix host "
        "workload clients scale protocol set turns colocate duration warmup blocks max-blocks precision budget metric "
        "margin seed name small check layouts sandbox reach search ablate profile share flamegraphs strategy *");
}

static bool is_named_by_a_command(const Flag *flag)
{
    for (const Command *command = commands; command->name; command++) {
        g_auto(GStrv) names = g_strsplit(command->flags, " ", -1);

        if (g_strv_contains((const char *const *)names, flag->name))
            return true;
    }
    return false;
}

GPtrArray *command_flags(Arena *arena, const Command *command)
{
    g_auto(GStrv) names = g_strsplit(command->flags, " ", -1);
    GPtrArray *flags = arena_list(arena);

    EACH (Flag, flag, flags_select(arena, all_flags(arena), 0, command->flags)) {
        if (g_strv_contains((const char *const *)names, flag->name) || !is_named_by_a_command(flag))
            g_ptr_array_add(flags, flag);
    }
    g_assert(flags->len + (strchr(command->flags, '*') != NULL) >= g_strv_length(names));
    return flags;
}
