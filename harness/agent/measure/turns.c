#include "harness/agent/measure/turns.h"

/* How often, in a side's own seconds, its logs are read and its server's processes are looked for anew. */
#define UPKEEP_SECONDS 2.0

/* Whether this stretch holds the middle of a period. That is moved a little, so that no turn ends exactly there. */
static bool is_due(double period, double start, double length)
{
    return (long long)((start + length) / period + 0.501) > (long long)(start / period + 0.501);
}

static bool needs_upkeep(double done, double length)
{
    return done > UPKEEP_SECONDS && is_due(UPKEEP_SECONDS, done, length);
}

/* A sample at a turn's start would find every session idle, so it is taken at a random moment. */
static void let_run(const Side *side, const TurnPlan *plan, double done, double seconds)
{
    double start = clock_now();

    if (plan->measured && is_due(plan->sample_every, done, seconds)) {
        load_sleep(&side->load, seconds * (0.2 + 0.6 * side_random(plan->random)));
        probes_sample(&side->probes, &side->instance.server);
    }
    load_sleep(&side->load, start + seconds - clock_now());
}

static bool take_turn(Side *side, const TurnPlan *plan, double done, Fault *fault)
{
    Load *load = &side->load;
    HostUsage host = side->probes.enabled ? usage_of_host() : (HostUsage){0};

    load_hold_server(load, false);
    double start = clock_now();

    load_resume(load);
    let_run(side, plan, done, plan->turn);
    double end = load_pause(load);
    bool upkeep = needs_upkeep(done, plan->turn);

    if (upkeep)
        load_find_processes(load);
    load_hold_server(load, true);
    if (plan->measured)
        tally_add_turn(&side->tally, start, end);
    if (side->probes.enabled)
        usage_add(&side->usage.host, host, usage_of_host());
    if (upkeep)
        tally_read(&side->tally);
    return load->status == 0 || side_close(side, fault);
}

static bool run_alone(Side *side, const TurnPlan *plan, Fault *fault)
{
    double piece = plan->sample_every;
    HostUsage host = usage_of_host();
    double start = clock_now();

    /* Its end is not known yet. What is read meanwhile must count. */
    if (plan->measured)
        tally_add_turn(&side->tally, start, PROCESS_FOREVER);
    load_resume(&side->load);
    for (long i = 0; (double)i * piece < plan->seconds; i++) {
        double done = (double)i * piece, left = plan->seconds - done;

        let_run(side, plan, done, left < piece ? left : piece);
        if (needs_upkeep(done, piece))
            tally_read(&side->tally);
    }
    double end = load_pause(&side->load);

    if (plan->measured) {
        side->tally.turns[side->tally.turn_count - 1].end = end;
        usage_add(&side->usage.host, host, usage_of_host());
    }
    return side->load.status == 0 || side_close(side, fault);
}

bool turns_play(Side *const *sides, size_t count, const TurnPlan *plan, Fault *fault)
{
    if (count == 1)
        return run_alone(sides[0], plan, fault);
    size_t order[PROTOCOL_MAX_INSTANCES];
    long rounds = (long)(plan->seconds / plan->turn + 0.5);
    bool ok = true;

    for (size_t i = 0; i < count; i++) {
        load_find_processes(&sides[i]->load);
        load_hold_server(&sides[i]->load, true);
    }
    for (long round = 0; ok && (round < rounds || round == 0); round++) {
        side_shuffle(order, count, plan->random);
        for (size_t i = 0; ok && i < count; i++)
            ok = sides[order[i]]->closed || take_turn(sides[order[i]], plan, (double)round * plan->turn, fault);
    }
    for (size_t i = 0; i < count; i++)
        load_hold_server(&sides[i]->load, false);
    return ok;
}
