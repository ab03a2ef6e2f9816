/* One point for several hosts. Each loss is a ratio measured on one host; results are never averaged across hosts. */
#include <math.h>

#include "tuner/confirm.h"
#include "tuner/host.h"
#include "tuner/number.h"

typedef struct {
    const TunerHost *hosts;
    int n_hosts;
    bool candidate[TUNER_MAX_POINTS];
    double level; /* of a fresh loss: any host, any candidate, against either the winner or the default */
} Contest;

typedef struct {
    StatsInterval interval;
    bool fresh;
} Loss;

static const TunerChoice no_choice = {
    .point = TUNER_NO_POINT, .loss = {NAN, NAN, NAN}, .worst_host = 0, .guard = TUNER_GUARD_NOT_SHOWN};

static Loss loss_on(const Contest *contest, const TunerHost *host, int point, int best)
{
    const TunerPlan *plan = &host->search->plan;
    StatsEstimate gain = tuner_fresh_difference(host, point, best, TUNER_ALL_CELLS);
    bool fresh = gain.df > 0;
    double level = contest->level;

    if (!fresh) {
        /* The search picked both points, so the interval must hold for any pair that it might have picked. */
        gain = tuner_compare(host, point, best).difference;
        level = 1 - 0.05 / contest->n_hosts / fmax(1, host->fit.n * (host->fit.n - 1) / 2.0);
    }

    StatsInterval change = tuner_change(plan, gain, level);

    return (Loss){plan->lower_is_better ? change : (StatsInterval){-change.change, -change.high, -change.low}, fresh};
}

/* Unlike fmax(), keeps an unknown bound unknown. */
static double higher(double a, double b)
{
    return isnan(b) || b > a ? b : a;
}

/* Adds a host to the record of a point. Returns false if the host rules the point out. */
static bool add_host(const Contest *contest, int index, TunerChoice *choice)
{
    const TunerHost *host = &contest->hosts[index];
    int point = choice->point;

    if (tuner_drop(host->search, point) != TUNER_LIVE)
        return false;

    Loss loss = loss_on(contest, host, point, host->result->recommended);
    TunerGuard guard = tuner_fresh_guard(host, point, TUNER_ALL_CELLS);

    if (isnan(loss.interval.change) || guard == TUNER_GUARD_BROKEN)
        return false;
    if (!loss.fresh && !tuner_acceptable(&host->ranking.points[point]))
        return false;
    if (loss.interval.change > choice->loss.change)
        choice->worst_host = index;
    choice->loss.change = higher(choice->loss.change, loss.interval.change);
    choice->loss.low = higher(choice->loss.low, loss.interval.low);
    choice->loss.high = higher(choice->loss.high, loss.interval.high);
    choice->fresh &= loss.fresh;
    if (guard != TUNER_GUARD_HELD)
        choice->guard = guard;
    return true;
}

static void challenge(const Contest *contest, const bool *member, int point, TunerChoice *best)
{
    TunerChoice choice = {
        .point = point, .loss = {-INFINITY, 0, 0}, .worst_host = 0, .fresh = true, .guard = TUNER_GUARD_HELD};

    for (int host = 0; host < contest->n_hosts; host++)
        if (member[host] && !add_host(contest, host, &choice))
            return;
    choice.loss.change = higher(0, choice.loss.change);
    if (best->point == TUNER_NO_POINT || choice.loss.change < best->loss.change)
        *best = choice;
}

static TunerChoice choose(const Contest *contest, const bool *member)
{
    TunerChoice best = no_choice;

    for (int host = 0; host < contest->n_hosts; host++)
        if (member[host] && contest->hosts[host].result->recommended == TUNER_NO_POINT)
            return best;
    /* Recommended points are tried first and win ties, so hosts that all recommend one point get that point. */
    for (int host = 0; host < contest->n_hosts; host++)
        if (member[host])
            challenge(contest, member, contest->hosts[host].result->recommended, &best);
    for (int point = 0; point < TUNER_MAX_POINTS; point++)
        if (contest->candidate[point])
            challenge(contest, member, point, &best);
    return best;
}

/* The candidates are the points that one experiment on all hosts would confirm, and those that were confirmed. */
static void find_candidates(TunerArena **arena, Contest *contest)
{
    TunerRanking *rankings = TUNER_NEW(arena, TunerRanking, contest->n_hosts);
    int count = 0;

    for (int i = 0; i < contest->n_hosts; i++) {
        const TunerSamples *fresh = &contest->hosts[i].fresh;

        rankings[i] = contest->hosts[i].ranking;
        for (int j = 0; j < fresh->count; j++)
            if (fresh->items[j].point != TUNER_MASTER)
                contest->candidate[fresh->items[j].point] = true;
    }
    tuner_mark_candidates(&contest->hosts[0].search->plan.grid, rankings, contest->n_hosts, contest->candidate);
    for (int point = 0; point < TUNER_MAX_POINTS; point++)
        count += contest->candidate[point];
    contest->level = 1 - 0.05 / contest->n_hosts / tuner_max(2 * count - 3, 1);
}

static const TunerClassResult *find_class(const TunerResult *result, int class_id)
{
    for (int i = 0; i < result->n_classes; i++)
        if (result->classes[i].class_id == class_id)
            return &result->classes[i];
    return NULL;
}

/* Whether confirmation was too noisy to show a gain as large as the margin. Then hosts may agree by chance. */
static bool too_noisy(const TunerHost *host)
{
    double error = sqrt(2 * host->fit.noise / host->result->blocks);

    return !(tuner_fit_critical(&host->fit, 1) * error <= tuner_score_margin(&host->search->plan));
}

/* A host that kept the default for lack of evidence may still have a better point. */
static bool may_hide_gain(const Contest *contest, const TunerHost *host, int portable)
{
    return host->result->outcome == TUNER_NO_GAIN_SHOWN &&
           !(loss_on(contest, host, portable, host->result->winner).interval.high <= host->search->plan.margin);
}

static TunerWorth judge_worth(const Contest *contest, const TunerResult *result)
{
    TunerWorth worth = TUNER_WORTH_NO;

    /* One class of hosts says nothing about any other. */
    if (result->portable.point == TUNER_NO_POINT || result->n_classes < 2)
        return TUNER_WORTH_UNCLEAR;
    for (int i = 0; i < contest->n_hosts; i++) {
        const TunerHost *host = &contest->hosts[i];
        int own = find_class(result, host->search->class_id)->choice.point;
        StatsInterval loss = loss_on(contest, host, result->portable.point, own).interval;

        if (loss.low > host->search->plan.margin)
            return TUNER_WORTH_YES;
        if (!(loss.high <= host->search->plan.margin) || too_noisy(host) ||
            may_hide_gain(contest, host, result->portable.point))
            worth = TUNER_WORTH_UNCLEAR;
    }
    return worth;
}

void tuner_judge_hosts(TunerResult *result, const TunerHost *hosts)
{
    TunerArena *arena = NULL;
    Contest contest = {.hosts = hosts, .n_hosts = result->n_hosts};
    bool *member = TUNER_NEW(&arena, bool, result->n_hosts);

    find_candidates(&arena, &contest);
    result->classes = TUNER_NEW(&result->memory, TunerClassResult, result->n_hosts);
    for (int i = 0; i < result->n_hosts; i++) {
        int class_id = hosts[i].search->class_id, members = 0;

        if (find_class(result, class_id))
            continue;
        for (int j = 0; j < result->n_hosts; j++) {
            member[j] = hosts[j].search->class_id == class_id;
            members += member[j];
        }
        result->classes[result->n_classes++] = (TunerClassResult){class_id, members, choose(&contest, member)};
    }
    for (int i = 0; i < result->n_hosts; i++)
        member[i] = true;
    result->portable = choose(&contest, member);
    result->per_class = judge_worth(&contest, result);
    tuner_arena_free(arena);
}
