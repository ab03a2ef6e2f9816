#include <glib.h>

#include "harness/protocol/jobs.h"

static void test_a_nested_record_comes_back_whole(void)
{
    static const char *const words[] = {"pgbench", "", "{sides", "}"};
    DriverRequest drivers[] = {{.command = {.items = words, .count = G_N_ELEMENTS(words)}, .clients = 3}, {.cpu = -1}};
    SideRequest sides[] = {
        {.label = 7, .common.data = "first", .layout = LAYOUT_SHUFFLED, .drivers = {.items = drivers, .count = 2}},
        {.common.data = "", .probed = true}};
    BlockRequest sent = {.seed = 5000000000LL, .sides = {.items = sides, .count = 2}}, got = {0};
    Message message = {0};
    Pool pool = {0};
    Fault fault;

    record_encode(&BlockRequest_spec, &sent, &message);
    message_add(&message, "unknown", "passed over");
    g_assert_true(record_decode(&BlockRequest_spec, &message, &got, &pool, &fault));
    message_clear(&message);
    g_assert_true(got.seed == sent.seed && got.sides.count == 2 && !got.steps.count);
    const SideRequest *first = got.sides.items, *second = first + 1;

    g_assert_true(first->label == 7 && first->layout == LAYOUT_SHUFFLED && !first->probed && !first->work);
    g_assert_true(second->probed && !second->drivers.count && first->drivers.count == 2);
    g_assert_cmpstr(first->common.data, ==, "first");
    g_assert_cmpstr(second->common.data, ==, "");
    g_assert_true(first->drivers.items[0].clients == 3 && first->drivers.items[1].cpu == -1);
    g_assert_cmpuint(first->drivers.items[0].command.count, ==, G_N_ELEMENTS(words));
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        g_assert_cmpstr(first->drivers.items[0].command.items[i], ==, words[i]);
    pool_clear(&pool);
}

/* Above all, a status that is not understood must not be read as "ok". */
static void test_a_malformed_record_is_refused(void)
{
    static const char *const cases[][2] = {{"status", "fine"}, {"status", "o"}, {"label", "1x"},
                                           {"label", ""},      {"{loop", ""},   {"}", ""}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Message message = {0};
        SideResult result = {0};
        Pool pool = {0};
        Fault fault;

        message_add(&message, cases[i][0], cases[i][1]);
        message_add(&message, "status", "ok");
        if (record_decode(&SideResult_spec, &message, &result, &pool, &fault))
            g_test_fail_printf("accepted %s=%s", cases[i][0], cases[i][1]);
        message_clear(&message);
        pool_clear(&pool);
    }
    g_assert_false(record_decode(&SideResult_spec, &(Message){0}, &(SideResult){0}, NULL, &(Fault){.text = ""}));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/record/a_nested_record_comes_back_whole", test_a_nested_record_comes_back_whole);
    g_test_add_func("/record/a_malformed_record_is_refused", test_a_malformed_record_is_refused);
    return g_test_run();
}
