#include "harness/agent/measure/answers.h"

#include <glib.h>
#include <string.h>

enum { INT4 = 23, FLOAT4 = 700, FLOAT8 = 701, NUMERIC = 1700, JSONB = 3802 };

static void append_number(Buffer *body, uint32_t number)
{
    buffer_append(body, &(uint32_t){GUINT32_TO_BE(number)}, 4);
}

/* Rows have spaces between them, and are such as "1|2.5": an int4, and a value of this type. */
static RowDigest digest_of(uint32_t type, const char *text)
{
    g_auto(GStrv) rows = g_strsplit(text, " ", -1);
    RowDigest digest = {.thorough = true};
    WireReader reader = digest_reader(&digest);
    Buffer body = {0};

    buffer_append(&body, "\0\2", 2);
    for (int column = 0; column < 2; column++) {
        buffer_append(&body, (char[8]){'c'}, 8);
        append_number(&body, column ? type : INT4);
        buffer_append(&body, (char[8]){0}, 8);
    }
    reader.read(reader.context, 'T', body.data, body.size);
    for (char **row = rows; *row; row++) {
        g_auto(GStrv) values = g_strsplit(*row, "|", 2);

        body.size = 2;
        for (char **value = values; *value; value++) {
            append_number(&body, (uint32_t)strlen(*value));
            buffer_append(&body, *value, strlen(*value));
        }
        reader.read(reader.context, 'D', body.data, body.size);
    }
    buffer_clear(&body);
    return digest;
}

static bool agree(uint32_t type, const char *one, const char *other)
{
    RowDigest a = digest_of(type, one), b = digest_of(type, other);
    bool same = a.set == b.set && a.float_set - b.float_set + PROTOCOL_FLOAT_SLACK <= 2 * PROTOCOL_FLOAT_SLACK;

    digest_clear(&a);
    digest_clear(&b);
    return same;
}

static void test_only_a_float_s_last_digits_may_differ(void)
{
    g_assert_true(agree(FLOAT8, "1|0.3 2|-128 3|NaN 4|0", "3|NaN 2|-127.9999999999999 4|-0 1|0.30000000000000004"));
    g_assert_true(agree(FLOAT4, "1|8.871391", "1|8.87139"));
    g_assert_true(agree(JSONB, "1|[0.3]", "1|[0.30000000000000004]"));
    g_assert_false(agree(FLOAT8, "1|8.871391", "1|8.87139"));
    g_assert_false(agree(FLOAT4, "1|8.87", "1|8.88"));
    g_assert_false(agree(FLOAT8, "1|1e-20", "1|2e-20"));
    g_assert_false(agree(FLOAT8, "1|5", "1|-5"));
    g_assert_false(agree(FLOAT8, "1|Infinity", "1|-Infinity"));
    g_assert_false(agree(FLOAT8, "1|5 2|6", "1|6 2|5"));
    g_assert_false(agree(NUMERIC, "1|0.3333333333333333", "1|0.3333333333333334"));
}

/* The query sorts by its first column, and has ties in it. */
static void test_an_order_is_wrong_only_across_ties(void)
{
    static const struct {
        const char *rows;
        bool misplaced;
    } cases[] = {{"1|2 1|1 1|3 2|2 2|1", false}, {"1|1 1|2 2|1 1|3 2|2", true}, {"2|1 2|2 1|1 1|2 1|3", true}};
    RowDigest up = digest_of(INT4, "1|1 1|2 1|3 2|1 2|2"), down = digest_of(INT4, "1|3 1|2 1|1 2|2 2|1");

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        RowDigest digest = digest_of(INT4, cases[i].rows);

        g_assert_cmpint(digest_is_misplaced(&digest, &up, &down), ==, cases[i].misplaced);
        digest_clear(&digest);
    }
    digest_clear(&up);
    digest_clear(&down);
}

static uint64_t output_set(const char *text, size_t part)
{
    RowDigest digest = {0};

    for (size_t at = 0; at < strlen(text); at += part)
        digest_add_output(&digest, text + at, MIN(part, strlen(text) - at));
    digest_add_output(&digest, "", 0);
    uint64_t set = digest.set;

    digest_clear(&digest);
    return set;
}

static void test_output_is_lines_without_their_noise(void)
{
    uint64_t plain = output_set("\\restrict abc\n a | 0.3\n---+----\nend", 1000);

    g_assert_cmpuint(output_set("\\restrict xyz\n a |   0.30000000000000004 \n---+------\nend\n", 3), ==, plain);
    g_assert_cmpuint(output_set("\\restrict abc\n a | 0.3\n---+----\nand", 1000), !=, plain);
}

static void test_one_wrong_execution_is_kept(void)
{
    static const char *const executions[] = {"1|1 2|2", "2|2 1|1", "1|1 2|9", "2|2 1|1", "1|1 2|2"};
    AnswerLog log = {0};

    for (size_t i = 0; i < G_N_ELEMENTS(executions); i++) {
        log.reading = (Answer){.digest = digest_of(INT4, executions[i]), .rows = 2};
        answer_log_add(&log, 2, FROM_STATEMENT);
    }
    g_assert_cmpstr(answer_log_at(&log, 2)->forms[FORM_FIRST].digest.text.data, ==, "1|1\n2|2\n");
    g_assert_cmpstr(answer_log_at(&log, 2)->forms[FORM_LATER].digest.text.data, ==, "1|1\n2|9\n");
    answer_log_clear(&log);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/digest/only_a_float_s_last_digits_may_differ", test_only_a_float_s_last_digits_may_differ);
    g_test_add_func("/digest/an_order_is_wrong_only_across_ties", test_an_order_is_wrong_only_across_ties);
    g_test_add_func("/digest/output_is_lines_without_their_noise", test_output_is_lines_without_their_noise);
    g_test_add_func("/digest/one_wrong_execution_is_kept", test_one_wrong_execution_is_kept);
    return g_test_run();
}
