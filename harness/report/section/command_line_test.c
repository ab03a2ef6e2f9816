#include "harness/report/section/command_line.h"

static char *random_text(GRand *random, const char *const *pieces, int count)
{
    GString *text = g_string_new("x");

    for (int length = g_rand_int_range(random, 0, 90); length > 0; length--)
        g_string_append(text, pieces[g_rand_int_range(random, 0, count)]);
    return g_string_free(text, FALSE);
}

static char *run_shell(const GString *command)
{
    char *output = NULL;

    g_assert_false(g_regex_match_simple("^.{73}", command->str, G_REGEX_MULTILINE, 0));
    g_assert_true(g_spawn_sync(NULL, (char *[]){"/bin/sh", "-c", command->str, NULL}, NULL, 0, NULL, NULL, &output,
                               NULL, NULL, NULL));
    return output;
}

static void test_a_shell_reads_the_same_word(void)
{
    static const char *const pieces[] = {"word", " ", "é", ";", "*", "'", "\n", "\"", "$x", "`", "\\"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int round = 0; round < 60; round++) {
        /* A word with both kinds of quote is not plain, so each has only the first seven pieces or all but one. */
        g_autofree char *word = random_text(random, pieces, round % 2 ? 7 : G_N_ELEMENTS(pieces));
        g_autoptr(GString) command = g_string_new("printf %s");

        g_strdelimit(word, round % 2 ? "" : "'", 'q');
        g_assert_true(command_line_is_plain(word));
        command_line_add(command, word, NULL, false);
        g_autofree char *output = run_shell(command);

        g_assert_cmpstr(output, ==, word);
    }
}

static void test_a_shell_reads_the_same_input(void)
{
    static const char *const pieces[] = {"word", " ", "é", "'", "\"", "$x", "`", "\\"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int round = 0; round < 40; round++) {
        g_autofree char *line = random_text(random, pieces, G_N_ELEMENTS(pieces)),
                        *text = g_strconcat(line, "\n", NULL);
        g_autoptr(GString) command = g_string_new("cat");

        command_line_add_input(command, text);
        g_autofree char *output = run_shell(command);

        g_assert_cmpstr(output, ==, text);
    }
}

static void test_sql_is_broken_between_words_and_stays_the_same(void)
{
    const char *sql = "SELECT a_rather_long_column, another_one FROM a_table WHERE b = 'one two three' -- four five\n";
    g_autoptr(GString) command = g_string_new("printf %s");

    command_line_add(command, sql, NULL, true);
    g_autofree char *output = run_shell(command);

    g_assert_cmpstr(output, ==, sql);
    g_assert_true(g_str_has_suffix(command->str, " b = \\\n'one two three' -- four five\n\""));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/command_line/word", test_a_shell_reads_the_same_word);
    g_test_add_func("/command_line/input", test_a_shell_reads_the_same_input);
    g_test_add_func("/command_line/sql", test_sql_is_broken_between_words_and_stays_the_same);
    return g_test_run();
}
