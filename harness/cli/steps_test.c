#include "harness/cli/steps.h"

#define PAUSE 20

static const char first_thread, second_thread;

/* Asks once a second, as the terminal does. Returns the reminders, each with its second and a newline. */
static char *reminders(Steps *steps, int from, int to)
{
    GString *log = g_string_new(NULL);

    for (int now = from; now <= to; now++) {
        g_autoptr(GPtrArray) lines = steps_take_reminders(steps, now);

        for (guint i = 0; i < lines->len; i++)
            g_string_append_printf(log, "%d %s\n", now, (char *)lines->pdata[i]);
    }
    return g_string_free(log, FALSE);
}

static void expect(Steps *steps, int from, int to, const char *expected)
{
    g_autofree char *log = reminders(steps, from, to);

    g_assert_cmpstr(log, ==, expected);
}

static void test_a_long_step_is_told_with_its_whole_time(void)
{
    g_autoptr(Steps) steps = steps_new(PAUSE, 0);

    steps_set(steps, &first_thread, "building (configure)", 0);
    expect(steps, 0, 29, "20 building (configure), 20s so far\n");
    steps_set(steps, &first_thread, "building (compile)", 30);
    expect(steps, 30, 45, "40 building (compile), 40s so far\n");
    g_autofree char *shown = steps_latest(steps, 45);

    g_assert_cmpstr(shown, ==, "building (compile), 45s so far");
    steps_set(steps, &first_thread, "", 45);
    expect(steps, 45, 100, "");
}

static void test_short_steps_show_only_in_a_silent_log(void)
{
    g_autoptr(Steps) steps = steps_new(PAUSE, 0);

    for (int start = 0; start < 90; start += 15) {
        steps_set(steps, &first_thread, "trial", start);
        expect(steps, start, start + 14, "");
        steps_set(steps, &first_thread, "", start + 15);
        steps_note_line(steps, &first_thread, "1000 tps", start + 15);
    }
    steps_set(steps, &first_thread, "counting one", 90);
    expect(steps, 90, 104, "");
    steps_set(steps, &first_thread, "", 105);
    steps_set(steps, &first_thread, "counting two", 105);
    expect(steps, 105, 120, "110 counting two, 5s so far\n");
}

static void test_a_busy_host_does_not_hide_another(void)
{
    g_autoptr(Steps) steps = steps_new(PAUSE, 0);

    steps_set(steps, &first_thread, "a: building", 0);
    steps_note_line(steps, &second_thread, "b: 1000 tps", 15);
    steps_set(steps, &second_thread, "b: trial", 15);
    expect(steps, 15, 30, "20 a: building, 20s so far\n");
}

static void test_work_without_a_step_is_told_by_its_last_line(void)
{
    g_autoptr(Steps) steps = steps_new(PAUSE, 0);

    steps_note_line(steps, &first_thread, "reading a.tar\nhint: More.", 5);
    expect(steps, 5, 40, "25 still working, 20s after \"reading a.tar\"\n");
}

static void test_a_night_of_waiting_is_no_flood(void)
{
    g_autoptr(Steps) steps = steps_new(PAUSE, 0);

    steps_set(steps, &first_thread, "waiting", 0);
    g_autofree char *log = reminders(steps, 0, 8 * 3600);
    g_auto(GStrv) lines = g_strsplit(log, "\n", -1);

    g_assert_cmpuint(g_strv_length(lines), >, 8 * 3600 / 300);
    g_assert_cmpuint(g_strv_length(lines), <, 160);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/steps/long", test_a_long_step_is_told_with_its_whole_time);
    g_test_add_func("/steps/short", test_short_steps_show_only_in_a_silent_log);
    g_test_add_func("/steps/hosts", test_a_busy_host_does_not_hide_another);
    g_test_add_func("/steps/no_step", test_work_without_a_step_is_told_by_its_last_line);
    g_test_add_func("/steps/night", test_a_night_of_waiting_is_no_flood);
    return g_test_run();
}
