#include <math.h>

#include "harness/base/error.h"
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
    assert_text(text_squeeze(g_strdup("  a   b c  ")), " a b c ");
    assert_text(text_shell_word("it's"), "'it'\\''s'");
    assert_text(text_without_credentials("https://me:p@ss@example.org/a@b"), "https://example.org/a@b");
    assert_text(text_decode(utf16), "a\n");
}

static void test_credentials(void)
{
    static const char *const cases[][2] = {
        {"HTTPS://s3cret@a.org/pg.git", "HTTPS://a.org/pg.git"},
        {"git://me:s3cret@a.org/pg ftp://me:it's@[::1]:21", "git://a.org/pg ftp://[::1]:21"},
        {"git+ssh://me:s3cret@a.org:22/pg", "git+ssh://me@a.org:22/pg"},
        {"https://me:s3/c?r#et@a.org/pg", "https://a.org/pg"},
        {"could not read /home/https:/me:s3cret@a.org/x: gone", "could not read /home/https:/a.org/x: gone"},
        {"(https://a.org/x?ref=v2&Token=s3cret).", "(https://a.org/x?ref=v2&Token=***1ec1c26b)."},
        {"'https://a.org?s3cret', https://a.org#k=s3cret", "'https://a.org?***1ec1c26b', https://a.org#k=***1ec1c26b"},
        {"https://a.org/?password=s3cret;p=pg.git", "https://a.org/?password=***;p=pg.git"},
        {"https://a.org/to/https://me:s3cret@b.org/", "https://a.org/to/https://b.org/"},
    };
    static const char *const harmless[] = {"git@a.org:/pg/a@b.git",
                                           "ssh://me@box",
                                           "https://box:8432/a@b#top",
                                           "https://a.org/gitweb/?p=postgresql.git;a=patch;h=0a1b",
                                           "/tmp/what?a=b",
                                           "Is it https://a.org? Ask me@a.org",
                                           "://",
                                           ""};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_text(text_without_credentials(cases[i][0]), cases[i][1]);
        g_assert_false(text_has_credentials(cases[i][1]));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(harmless); i++)
        assert_text(text_without_credentials(harmless[i]), harmless[i]);
}

static void *check_in_thread(void *token)
{
    cancel_follow(token);
    return GINT_TO_POINTER(interrupt_check(NULL));
}

static bool goes_on(CancelToken *token)
{
    return g_thread_join(g_thread_new("work", check_in_thread, token));
}

static void test_a_token_stops_only_its_own_work(void)
{
    CancelToken night = {0}, first = {.parent = &night}, second = {.parent = &night};

    first.cancelled = true;
    g_assert_false(goes_on(&first));
    g_assert_true(goes_on(&second) && goes_on(&night) && interrupt_check(NULL));
    night.deadline = clock_seconds();
    g_assert_false(goes_on(&second));
}

/* Does something for as long as the main thread holds `gate`. */
typedef struct {
    CancelToken *token;
    Activity activity;
    GMutex gate;
    atomic_bool begun;
    GThread *thread;
} Actor;

static void *act(void *data)
{
    Actor *actor = data;

    cancel_follow(actor->token);
    cancel_set_activity(actor->activity);
    actor->begun = true;
    g_mutex_lock(&actor->gate);
    g_mutex_unlock(&actor->gate);
    cancel_set_activity(ACTIVITY_NONE);
    return NULL;
}

static void actor_start(Actor *actor)
{
    g_mutex_lock(&actor->gate);
    actor->thread = g_thread_new("actor", act, actor);
    while (!actor->begun)
        g_thread_yield();
}

static void actor_stop(Actor *actor)
{
    g_mutex_unlock(&actor->gate);
    g_thread_join(actor->thread);
}

static void test_waiting_moves_every_deadline_above_it(void)
{
    double far = clock_seconds() + 1e6;
    CancelToken night = {.deadline = far}, other = {.parent = &night, .deadline = far}, run = {.parent = &night};

    cancel_follow(&run);
    cancel_set_activity(ACTIVITY_WAITING);
    g_usleep(20000);
    cancel_set_activity(ACTIVITY_WORKING);
    cancel_follow(NULL);
    g_assert_cmpfloat(cancel_waited_seconds(), >=, 0.019);
    g_assert_cmpfloat_with_epsilon(night.deadline, far + cancel_waited_seconds(), 1e-6);
    g_assert_cmpfloat(other.deadline, ==, far);
    g_assert_cmpfloat(run.deadline, ==, 0);
}

static void test_time_counts_while_any_thread_works(void)
{
    CancelToken night = {0};
    Actor waiter = {.token = &night, .activity = ACTIVITY_WAITING};
    Actor worker = {.token = &night, .activity = ACTIVITY_WORKING};

    actor_start(&waiter);
    night.deadline = clock_seconds() + 0.01;
    g_usleep(20000);
    g_assert_true(goes_on(&night));
    actor_start(&worker);
    while (goes_on(&night))
        g_usleep(1000);
    actor_stop(&worker);
    g_assert_false(goes_on(&night));
    actor_stop(&waiter);
    g_assert_false(goes_on(&night));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/base/durations", test_durations);
    g_test_add_func("/base/numbers", test_numbers_are_whole_or_refused);
    g_test_add_func("/base/change", test_change_keeps_its_sign_visible);
    g_test_add_func("/base/text", test_text);
    g_test_add_func("/base/credentials", test_credentials);
    g_test_add_func("/base/a_token_stops_only_its_own_work", test_a_token_stops_only_its_own_work);
    g_test_add_func("/base/waiting_moves_every_deadline_above_it", test_waiting_moves_every_deadline_above_it);
    g_test_add_func("/base/time_counts_while_any_thread_works", test_time_counts_while_any_thread_works);
    return g_test_run();
}
