#include "harness/load/kind.h"

#include <string.h>

#include "harness/analysis/fixture.h"

#define TWO "variants: {a: {}, b: {}}\n"

static const Pilot quick = {.runs = 2, .latency = 0.0002, .data_mb = 200, .room_mb = 50000};

/* On 2 threads with 16 GB. */
static Method choose(const char *yaml, Pilot pilot, const char *fact, const char *value)
{
    g_autoptr(Experiment) experiment = fixture_experiment(yaml);
    const Cell *cell = list_at(experiment->cells, 0);
    GPtrArray *facts = arena_list(experiment->arena);

    pairs_set(experiment->arena, facts, "os", "Linux");
    pairs_set(experiment->arena, facts, "threads", "2");
    pairs_set(experiment->arena, facts, "memory_mb", "16000");
    pairs_set(experiment->arena, facts, fact, value);
    Method method = method_choose(
        &(MethodQuestion){.experiment = experiment, .cell = cell, .facts = facts, .variants = 2, .pilot = &pilot});

    experiment_set_method(experiment, cell, &method);
    method = experiment_method(experiment, cell);
    method.why_not = g_intern_string(method.why_not);
    return method;
}

static Method choose_plainly(const char *yaml, Pilot pilot)
{
    return choose(yaml, pilot, "os", "Linux");
}

static void test_a_count_that_nobody_asked_for_is_cut_short(void)
{
    g_autoptr(Experiment) experiment = fixture_experiment(TWO);
    MethodQuestion question = {
        .aim = AIM_COUNT, .experiment = experiment, .cell = list_at(experiment->cells, 0), .pilot = &quick};

    g_assert_cmpint(method_choose(&question).total_limit, >, 0);
    g_assert_cmpint(method_choose(&question).total_limit, <, 25);
    experiment->explaining = true;
    g_assert_cmpint(method_choose(&question).total_limit, ==, 0);
}

static void test_an_entrys_trials_without_turns_are_short_unless_given(void)
{
    const struct {
        const char *yaml;
        double duration;
    } cases[] = {{TWO "prewarm: none", 4},
                 {TWO "workloads: {w: {builtin: select-only, connect: true}}", 4},
                 {TWO "prewarm: none\nduration: 20", 20}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Experiment) experiment = fixture_experiment(cases[i].yaml);
        MethodQuestion question = {.experiment = experiment,
                                   .cell = list_at(experiment->cells, 0),
                                   .facts = arena_list(experiment->arena),
                                   .variants = 2,
                                   .pilot = &quick};

        g_assert_cmpfloat(method_choose(&question).duration, ==, 20);
        experiment->kind = KIND_ENTRY;
        g_assert_cmpfloat(method_choose(&question).duration, ==, cases[i].duration);
    }
}

static void test_lengths_follow_the_pilot_unless_given(void)
{
    Pilot slow = {.runs = 1,
                  .latency = 0.01,
                  .unblocked = 0.01,
                  .wal_rate = 10 << 20,
                  .commits = true,
                  .settling = 0.9,
                  .data_mb = 200,
                  .room_mb = 50000};
    Method method = choose_plainly(TWO "clients: [4]", quick);

    g_assert_true(method.kind == METHOD_TURNS && method.colocated && method.padded && !method.why_not);
    g_assert_true(method.turn == 0.02 && method.warmup == 0.25 && method.duration == 1 && !method.spare_wal_mb);
    g_assert_false(choose_plainly(TWO "clients: [4]", slow).colocated);
    g_assert_true(choose_plainly(TWO "clients: [4]\ncolocate: on", slow).colocated);
    g_assert_cmpfloat(choose_plainly(TWO, (Pilot){.runs = 1, .commits = true, .room_mb = 300}).duration, ==, 1.5);
    /* With checksums, a load that only reads leaves WAL too. */
    method = choose_plainly(TWO "clients: [4]", (Pilot){.runs = 1, .wal_rate = 1e6, .room_mb = 50000});
    g_assert_true(method.colocated && method.duration == 1);
    g_assert_false(choose_plainly(TWO "clients: [4]", (Pilot){.runs = 1, .delayed = 0.1, .room_mb = 300}).colocated);
    method = choose_plainly(TWO "clients: [5]", slow);
    g_assert_true(method.kind == METHOD_TURNS && !method.colocated);
    g_assert_true(method.turn == 0.1 && method.warmup == 1 && method.duration == 2.5);
    g_assert_cmpint(method.spare_wal_mb, >=, 35);
    method = choose_plainly(TWO "turns: 30ms\nwarmup: 0\nduration: 0.5\nlayouts: false\ncolocate: off", slow);
    g_assert_true(method.turn == 0.03 && method.warmup == 0 && method.duration == 0.5);
    g_assert_true(!method.padded && !method.colocated);
    g_assert_false(choose_plainly(TWO "build: {cflags: -O2 -flto}", quick).padded);
}

static void test_long_transactions_take_long_turns(void)
{
    Method blocked = choose_plainly(TWO, (Pilot){.runs = 2, .latency = 0.05, .unblocked = 0.01, .room_mb = 300});
    Method slow = choose_plainly(TWO, (Pilot){.runs = 2, .latency = 0.2, .unblocked = 0.2, .room_mb = 300});

    g_assert_true(blocked.kind == METHOD_TURNS && blocked.turn == 0.15 && blocked.duration == 3.75);
    g_assert_true(slow.kind == METHOD_TURNS && slow.turn == 2 && slow.warmup == 5 && slow.duration == 20);
    g_assert_cmpint(choose_plainly(TWO "settings: {deadlock_timeout: 1s}", quick).kind, ==, METHOD_TURNS);
}

static void test_auto_takes_no_turns_where_they_are_unfair(void)
{
    const struct {
        const char *yaml;
        Pilot pilot;
        MethodKind kind;
        const char *why;
    } cases[] = {
        {TWO "workloads: {w: {builtin: select-only, rate: 10}}", quick, METHOD_SELF_TIMED, "rate limit"},
        {TWO "workloads: {w: {builtin: select-only, connect: true}}", quick, METHOD_SELF_TIMED, "connects anew"},
        {TWO, {0}, METHOD_SELF_TIMED, "no result"},
        {TWO "metric: latency_p99", quick, METHOD_SEQUENCE, "percentile"},
        {TWO "prewarm: none", quick, METHOD_SEQUENCE, "from the disk"},
        {TWO "settings: {shared_buffers: 8GB}", quick, METHOD_SEQUENCE, "memory"},
        {TWO "settings: {shared_buffers: 1048576}", quick, METHOD_SEQUENCE, "memory"},
        {TWO, {.runs = 1, .data_mb = 7000, .room_mb = 50000}, METHOD_SEQUENCE, "memory"},
        {TWO, {.runs = 1, .data_mb = 200, .room_mb = 300}, METHOD_SEQUENCE, "disk does not hold"},
        {TWO, {.runs = 1, .disk_read_rate = 5e7, .room_mb = 300}, METHOD_SEQUENCE, "from the disk"},
        {TWO, {.runs = 1, .sleeping = 0.5, .room_mb = 300}, METHOD_SEQUENCE, "sleep"},
        {TWO, {.runs = 1, .latency = 2, .room_mb = 300}, METHOD_SEQUENCE, "too long"},
        {TWO "duration: 20",
         {.runs = 1, .latency = 0.6, .unblocked = 0.6, .room_mb = 300},
         METHOD_SEQUENCE,
         "too long"},
        {TWO "settings: {lock_timeout: 1s}", quick, METHOD_SEQUENCE, "timeouts"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Method method = choose_plainly(cases[i].yaml, cases[i].pilot);

        g_assert_cmpint(method.kind, ==, cases[i].kind);
        g_assert_nonnull(strstr(method.why_not, cases[i].why));
        g_assert_true(method.warmup == 5 && method.duration == 20 && !method.colocated);
    }
    g_assert_cmpint(choose(TWO, quick, "os", "FreeBSD").kind, ==, METHOD_SELF_TIMED);
    g_assert_cmpint(choose_plainly(TWO "turns: on\nprewarm: none", quick).kind, ==, METHOD_TURNS);
}

static void test_all_servers_get_huge_pages_or_none(void)
{
    static const char yaml[] = TWO "settings: {shared_buffers: 1GB}";

    g_assert_cmpint(choose(yaml, quick, "huge_pages", "700").kind, ==, METHOD_SEQUENCE);
    g_assert_cmpint(choose(yaml, quick, "huge_pages", "1400").kind, ==, METHOD_TURNS);
    g_assert_cmpint(choose(yaml, quick, "huge_pages", "10").kind, ==, METHOD_TURNS);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/method/lengths_follow_the_pilot_unless_given", test_lengths_follow_the_pilot_unless_given);
    g_test_add_func("/method/auto_takes_no_turns_where_they_are_unfair",
                    test_auto_takes_no_turns_where_they_are_unfair);
    g_test_add_func("/method/long_transactions_take_long_turns", test_long_transactions_take_long_turns);
    g_test_add_func("/method/all_servers_get_huge_pages_or_none", test_all_servers_get_huge_pages_or_none);
    g_test_add_func("/method/a_count_that_nobody_asked_for_is_cut_short",
                    test_a_count_that_nobody_asked_for_is_cut_short);
    g_test_add_func("/method/an_entrys_trials_without_turns_are_short_unless_given",
                    test_an_entrys_trials_without_turns_are_short_unless_given);
    return g_test_run();
}
