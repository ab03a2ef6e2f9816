#include <math.h>

#include "harness/base/text.h"
#include "harness/base/units.h"

static void test_durations(void)
{
    static const char *const bad[] = {"", "20", "s", "-5s", "5 parsecs", "1h30", "infs", "0x10s"};
    double seconds;

    g_assert_true(parse_duration("1h 30m", &seconds));
    g_assert_cmpfloat(seconds, ==, 5400);
    g_assert_true(parse_duration("500ms", &seconds));
    g_assert_cmpfloat(seconds, ==, 0.5);
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        g_assert_false(parse_duration(bad[i], &seconds));
    g_assert_cmpstr(format_duration(59.7).text, ==, "1m");
    g_assert_cmpstr(format_duration(7190).text, ==, "2h00m");
}

static void test_numbers_are_whole_or_refused(void)
{
    gint64 integer;
    double number;

    g_assert_false(parse_integer("1.9", &integer));
    g_assert_false(parse_integer("60s", &integer));
    g_assert_false(parse_number("1,5", &number));
    g_assert_false(parse_number("nan", &number));
    g_assert_false(parse_percent("2", &number));
    g_assert_true(parse_size("16GB", &number));
    g_assert_cmpfloat(number, ==, 17179869184.0);
}

static void test_change_keeps_its_sign_visible(void)
{
    g_assert_cmpstr(format_change(0.058).text, ==, "+5.8%");
    g_assert_cmpstr(format_change(-0.0003).text, ==, "-0.03%");
    g_assert_cmpstr(format_change(NAN).text, ==, "?");
}

static void assert_text(char *text, const char *expected)
{
    g_assert_cmpstr(text, ==, expected);
    g_free(text);
}

static void test_text(void)
{
    g_autoptr(GBytes) utf16 = g_bytes_new_static("\xff\xfe"
                                                 "a\0\r\0\n\0",
                                                 8);

    g_assert_cmpstr(text_nearest("clinets", (const char *[]){"cflags", "clients", NULL}), ==, "clients");
    assert_text(text_last_lines("a\nb\nc\n\n", 2), "b\nc");
    assert_text(text_printable("a\033[2Jb\r\n"), "a?[2Jb\n");
    assert_text(text_shell_word("it's"), "'it'\\''s'");
    assert_text(text_without_credentials("https://me:p@ss@example.org/a@b"), "https://example.org/a@b");
    assert_text(text_decode(utf16), "a\n");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/base/durations", test_durations);
    g_test_add_func("/base/numbers", test_numbers_are_whole_or_refused);
    g_test_add_func("/base/change", test_change_keeps_its_sign_visible);
    g_test_add_func("/base/text", test_text);
    return g_test_run();
}
