/* Each flag that sets a key of the matrix comes back in the mail's command, and that command gives the same matrix. */
#include <string.h>
#include <unistd.h>

#include "harness/base/text.h"
#include "harness/cli/design.h"
#include "harness/matrix/node.h"
#include "harness/report/section/sections.h"

/* The tests' value for a flag's name, or else for the word that its help has in place of a value. */
static const char *const values[][2] = {
    {"metric", "latency"},
    {"extension", "null"},
    {"N", "7"},
    {"TIME", "3s"},
    {"PERCENT", "4%"},
    {"REV", "topic"},
    {"REPO", "repo"},
    {"VERSION", "v2"},
    {"SQL", "SELECT 'a, b'"},
    {"NAMES", "t,t_pkey"},
    {"LIST", "3,2x"},
    {"B", "2h"},
    {"'F in G'", "f in g"},
    {"OPTION", "--no-vacuum"},
    {"SHA", "abc123"},
    {"only", "sql"},
    {NULL, NULL},
};

/* The rest of the command, for the flags that are not valid with the usual one. */
#define USUAL "--worktree --workload tpcb-like"
#define STATEMENT "--worktree --sql 'SELECT 1'"
static const char *const companions[][2] = {
    {"worktree", "--workload tpcb-like"},
    {"branch", "--workload tpcb-like"},
    {"commitfest", "--workload tpcb-like"},
    {"entry-version", "--commitfest 7 --workload tpcb-like"},
    {"ablate", "null null"},
    {"commit", "--workload tpcb-like"},
    {"revert", "--workload tpcb-like"},
    {"session", STATEMENT},
    {"timed", STATEMENT},
    {"only", STATEMENT},
    {"reset", STATEMENT},
    {"cold", STATEMENT},
    {"planning", STATEMENT},
    {"sizes", STATEMENT},
    {"replication", USUAL " --replica standby"},
    {"transactions", USUAL " --recovery"},
    {NULL, USUAL},
};

/* The last row has the answer for all other names. */
static const char *look_up(const char *const table[][2], const char *name)
{
    while ((*table)[0] && strcmp((*table)[0], name) != 0)
        table++;
    return (*table)[1];
}

/* Of a flag's choices, the last is never the default. */
static const char *value_for(const Flag *flag)
{
    if (look_up(values, flag->name))
        return look_up(values, flag->name);
    if (flag->choices)
        return strrchr(flag->choices, ' ') + 1;
    g_assert_nonnull(look_up(values, flag->value));
    return look_up(values, flag->value);
}

static Design *read_command(Call *call, const char *line)
{
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) words = NULL;

    g_test_message("%s", line);
    g_assert_true(g_shell_parse_argv(line, NULL, &words, NULL));
    call_parse(call, words + 1, &error);
    g_assert_no_error(error);
    Design *design = design_comparison(call, &error);

    g_assert_no_error(error);
    return design;
}

static const char *repeat_command(Arena *arena, const Design *design)
{
    Experiment experiment = {.kind = design->kind, .matrix = design->matrix, .variants = arena_list(arena)};
    Document *document = document_new(arena);

    section_repeat(document, &(Analysis){.experiment = &experiment});
    return ((const Part *)list_last(document->parts))->text;
}

static const char *unseeded_yaml(Arena *arena, const Design *design)
{
    Node *document = node_copy(arena, design->matrix->document);

    node_remove(document, "seed");
    return arena_take(arena, node_to_yaml(document));
}

static void test_round_trip(const void *data)
{
    const Flag *flag = data;
    g_autoptr(Arena) arena = arena_new();
    const char *value = flag->value ? value_for(flag) : "true";
    Call first = {.arena = arena}, again = {.arena = arena};
    const char *line = arena_printf(arena, "pgjoust compare %s --%s %s", look_up(companions, flag->name), flag->name,
                                    flag->value ? arena_take(arena, text_shell_word(value)) : "");
    const Design *original = read_command(&first, line);
    const Design *repeated = read_command(&again, repeat_command(arena, original));

    g_assert_cmpstr(call_flag(&again, flag->name), ==, value);
    g_assert_cmpstr(unseeded_yaml(arena, repeated), ==, unseeded_yaml(arena, original));
}

int main(int argc, char **argv)
{
    g_autoptr(Arena) arena = arena_new();

    g_test_init(&argc, &argv, NULL);
    /* A mail names files from the current folder. */
    g_assert_cmpint(chdir("/dev"), ==, 0);
    /* A mail leaves out the name and the seed, and gives a search as a matrix. */
    EACH (Flag, flag, matrix_flags(arena)) {
        if (flag->scope != FLAG_OF_TUNE && strcmp(flag->name, "name") != 0 && strcmp(flag->name, "seed") != 0)
            g_test_add_data_func(arena_printf(arena, "/flags/round-trip/%s", flag->name), flag, test_round_trip);
    }
    return g_test_run();
}
