#include "harness/search/push.h"

#include <math.h>
#include <string.h>

/* In instructions. The first stands for the kernel's and the client's part of a round trip. */
#define FIXED_COST 100e3
#define DEAR_COST 30e6   /* above this, only numbers are varied */
#define LARGE_COST 400e6 /* of the busiest, with its most rows */
#define MOST_COST 1.5e9
#define LARGER_COST 8     /* a shape's larger form is taken to cost so many times as much */
#define WORKER_COST 300e6 /* callgrind translates the server's code anew in each parallel worker */

/* Two counts of one parallel query can differ by this logarithm of a ratio, or by the start of a few workers. */
#define WORKER_NOISE 0.3
#define WORKER_STARTS 20e6

/* Under callgrind, with a warm-up. */
#define INSTRUCTIONS_A_SECOND 100e6
#define SECONDS_A_COUNT 0.04

/* A lead is followed if its promise, as the logarithm of a ratio, is this much. */
#define LEAST_PROMISE 0.003
#define LEADS_FOLLOWED 3

/* After so many rounds, the search ends with the first in which no best score has grown by this factor. */
#define SURE_ROUNDS 4
#define FURTHER 1.04

/* A shape's variables can make the changed code a larger part, so its change there is worth this much. */
#define INSIDE_WORTH 0.1

/* Of the changed code alone. */
#define WORTH_TELLING 0.05

/* A candidate keeps this part of its score for each unusual choice, each optional statement, and ten times the cost. */
#define FOR_CHOICE 0.98
#define FOR_OPTIONAL 0.995
#define FOR_COST 0.97

/* The same for its origin. What comes from a test or the library takes more lines to show. */
static const double for_origin[N_ORIGINS] = {
    [FROM_SHAPES] = 1, [FROM_CALLS] = 1, [FROM_LIBRARY] = 0.8, [FROM_TESTS] = 0.8};

/* A move multiplies a number by one of these. */
static const double factors[] = {0, 0.125, 4, 32};

typedef struct {
    int variable;
    Count *count;
} Move;

struct Push {
    Arena *arena;
    GHashTable *by_key;
    GPtrArray *all;     /* Count */
    GPtrArray *offered; /* Count: for the next round */
    int rounds;
    double loss, gain; /* the best scores before the last round */
};

Push *push_new(Arena *arena)
{
    Push *push = ARENA_NEW(arena, Push, 1);

    *push = (Push){.arena = arena, .by_key = arena_map(arena), .all = arena_list(arena), .offered = arena_list(arena)};
    return push;
}

static Count *offer(Push *push, const Candidate *candidate, double expected)
{
    g_autoptr(Arena) scratch = arena_new();
    CandidateSql sql = candidate_sql(scratch, candidate);
    const char *key = candidate_sql_key(push->arena, &sql);
    Count *count = g_hash_table_lookup(push->by_key, key);

    if (count)
        return count;
    count = ARENA_NEW(push->arena, Count, 1);
    *count = (Count){.candidate = candidate, .expected = expected};
    count->parallel = pairs_get(sql.settings, "parallel_setup_cost") ||
                      pairs_get(sql.settings, "debug_parallel_query") ||
                      pairs_get(sql.settings, "min_parallel_table_scan_size");
    if (count->parallel)
        count->expected = fmax(expected, WORKER_COST);
    g_hash_table_insert(push->by_key, (void *)key, count);
    g_ptr_array_add(push->all, count);
    g_ptr_array_add(push->offered, count);
    return count;
}

void push_offer(Push *push, const Candidate *candidate, double expected)
{
    if (expected <= MOST_COST)
        offer(push, candidate, expected);
}

static double cost_of(const Count *count)
{
    return count->counted ? fmax(count->total[BASE], count->total[PATCHED]) : count->expected;
}

/* Of a change that parallel workers make by chance, only the part in the changed code is believed. */
double count_change(const Count *count, Direction direction)
{
    double base = count->total[BASE], patched = count->total[PATCHED];

    if (!count->counted)
        return 0;
    if (count->parallel && (fabs(log(patched / base)) < WORKER_NOISE || fabs(patched - base) < WORKER_STARTS))
        patched = CLAMP(base + count->inside[PATCHED] - count->inside[BASE], fmin(base, patched), fmax(base, patched));
    return (int)direction * log((patched + FIXED_COST) / (base + FIXED_COST));
}

/* Cost that has only moved into the changed code, or out of it, leaves the total as it was, and is no change. */
double count_inside_change(const Count *count, Direction direction)
{
    if (!count->counted || count->parallel || count->inside[BASE] <= 0 || count->inside[PATCHED] <= 0)
        return 0;
    double difference = fmin((int)direction * (count->inside[PATCHED] - count->inside[BASE]),
                             (int)direction * (count->total[PATCHED] - count->total[BASE]));

    return difference > 0 ? log1p(difference / fmin(count->inside[BASE], count->inside[PATCHED])) : 0;
}

bool count_is_indirect(const Count *count)
{
    return fabs(count_change(count, TOWARD_LOSS)) >= WORTH_TIMING &&
           fabs(count->total[PATCHED] - count->total[BASE]) > 2 * fabs(count->inside[PATCHED] - count->inside[BASE]);
}

/* Of two that change about as much, the smaller and plainer one scores higher. */
static double discounted(double score, const Count *count)
{
    const Candidate *candidate = count->candidate;

    if (score <= 0)
        return score;
    for (int i = 0; i < list_length(candidate->shape->variables); i++) {
        const Variable *variable = list_at(candidate->shape->variables, i);

        if (variable->optional)
            score *= candidate->values[i] ? 1 : pow(FOR_OPTIONAL, variable->statements);
        else if (variable->choices && candidate->values[i])
            score *= FOR_CHOICE;
    }
    return score * for_origin[candidate->shape->origin] * pow(FOR_COST, log10(1 + cost_of(count) / 1e6));
}

static double score_of(const Count *count, Direction direction)
{
    return discounted(count_change(count, direction), count);
}

static double inside_score_of(const Count *count, Direction direction)
{
    double change = count_inside_change(count, direction);

    return change >= WORTH_TELLING ? discounted(change, count) : 0;
}

static double promise_of(const Count *count, Direction direction)
{
    return score_of(count, direction) +
           INSIDE_WORTH * for_origin[count->candidate->shape->origin] * fmin(count_inside_change(count, direction), 1);
}

typedef struct {
    double (*measure)(const Count *count, Direction direction);
    Direction direction;
} Ranking;

static int by_rank(const void *a, const void *b, void *context)
{
    const Ranking *ranking = context;
    double first = ranking->measure(*(Count *const *)a, ranking->direction),
           second = ranking->measure(*(Count *const *)b, ranking->direction);

    return (second > first) - (second < first);
}

/* Shapes of one name count as one. An operator and a function with the same code have that. */
static GPtrArray *best_of_each_shape(const Push *push, Ranking ranking)
{
    g_autoptr(GHashTable) shapes = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    GPtrArray *best = arena_list(push->arena);

    EACH (Count, count, push->all) {
        if (ranking.measure(count, ranking.direction) > 0)
            g_ptr_array_add(sorted, count);
    }
    g_ptr_array_sort_with_data(sorted, by_rank, &ranking);
    EACH (Count, count, sorted) {
        if (g_hash_table_add(shapes, (void *)count->candidate->shape->name))
            g_ptr_array_add(best, count);
    }
    return best;
}

GPtrArray *push_leads(const Push *push, Direction direction)
{
    return best_of_each_shape(push, (Ranking){.measure = score_of, .direction = direction});
}

static Count *first_of(const GPtrArray *counts)
{
    return counts->len ? list_at(counts, 0) : NULL;
}

Count *push_inside_lead(const Push *push, Direction direction)
{
    return first_of(best_of_each_shape(push, (Ranking){.measure = inside_score_of, .direction = direction}));
}

/* Where no function is known to be changed, any count will do, and the first is the likeliest. */
static double busyness_of(const Count *count, Direction direction)
{
    (void)direction;
    if (!count->counted)
        return 0;
    return for_origin[count->candidate->shape->origin] *
           (count->inside[PATCHED] / (count->total[PATCHED] + FIXED_COST) + 1e-9);
}

Count *push_busiest(const Push *push)
{
    return first_of(best_of_each_shape(push, (Ranking){.measure = busyness_of, .direction = TOWARD_LOSS}));
}

static double bulk_of(const Count *count, Direction direction)
{
    (void)direction;
    return count->counted && count->candidate->shape->origin != FROM_CALLS ? count->inside[PATCHED] : 0;
}

Count *push_largest(const Push *push)
{
    return first_of(best_of_each_shape(push, (Ranking){.measure = bulk_of, .direction = TOWARD_LOSS}));
}

int push_counted(const Push *push)
{
    int counted = 0;

    EACH (Count, count, push->all)
        counted += count->counted;
    return counted;
}

/* The one variable in which two differ, or -1. */
static int only_difference(const Candidate *a, const Candidate *b)
{
    int found = -1;

    for (int i = 0; a->shape == b->shape && i < list_length(a->shape->variables); i++) {
        if (a->values[i] != b->values[i] && found >= 0)
            return -1;
        if (a->values[i] != b->values[i])
            found = i;
    }
    return found;
}

/* The cost grows as a number to this power. It is taken to be 1 until a move has shown it. */
static double power_of(const Push *push, const Shape *shape, int variable)
{
    double power = NAN;

    EACH (Count, centre, push->all) {
        EACH (Move, move, centre->candidate->shape == shape && centre->counted ? centre->moves : NULL) {
            double from = centre->candidate->values[variable], to = move->count->candidate->values[variable];

            if (move->variable == variable && move->count->counted && from > 0 && to > from)
                power = fmax(power, log(cost_of(move->count) / cost_of(centre)) / log(to / from));
        }
    }
    return isnan(power) ? 1 : fmax(power, 0);
}

static void add_move(Push *push, Count *centre, int variable, const Candidate *moved, double expected)
{
    if (moved->values[variable] == centre->candidate->values[variable] || expected > MOST_COST)
        return;
    Move *move = ARENA_NEW(push->arena, Move, 1);

    *move = (Move){.variable = variable, .count = offer(push, moved, expected)};
    g_ptr_array_add(centre->moves, move);
}

static void add_number_moves(Push *push, Count *centre, int place)
{
    const Variable *variable = list_at(centre->candidate->shape->variables, place);
    double now = fmax(centre->candidate->values[place], 1), power = power_of(push, centre->candidate->shape, place);

    for (size_t i = 0; i < G_N_ELEMENTS(factors); i++) {
        double value = CLAMP(fmax(round(now * factors[i]), 1), variable->least, variable->most);

        add_move(push, centre, place, candidate_with(push->arena, centre->candidate, place, (int)value),
                 cost_of(centre) * fmax(pow(value / now, power), 0.1));
    }
}

/* A choice may bring a number into play, as text does its width. It can lose at that number's usual value alone. */
static void add_choice_moves(Push *push, Count *centre, int place, int choice, const bool *used)
{
    g_autoptr(Arena) scratch = arena_new();
    const Candidate *moved = candidate_with(push->arena, centre->candidate, place, choice);
    const bool *used_now = candidate_sql(scratch, moved).used;

    add_move(push, centre, place, moved, cost_of(centre));
    for (int i = 0; i < list_length(moved->shape->variables); i++) {
        const Variable *number = list_at(moved->shape->variables, i);

        for (size_t j = 0; used_now[i] && !used[i] && !number->choices && j < G_N_ELEMENTS(factors); j++) {
            int value = (int)fmin(factors[j] * fmax(moved->values[i], 1), number->most);

            if (value > moved->values[i])
                add_move(push, centre, place, candidate_with(push->arena, moved, i, value), 2 * cost_of(centre));
        }
    }
}

/* Parts of a set-up are left out only where there is a change to keep. */
static void explore(Push *push, Count *centre)
{
    g_autoptr(Arena) scratch = arena_new();
    const Candidate *candidate = centre->candidate;
    const bool *used = candidate_sql(scratch, candidate).used;

    centre->moves = arena_list(push->arena);
    EACH (Shape, larger, candidate->shape->larger)
        push_offer(push, candidate_usual(push->arena, larger), LARGER_COST * cost_of(centre));
    for (int i = 0; i < list_length(candidate->shape->variables); i++) {
        const Variable *variable = list_at(candidate->shape->variables, i);

        if (!used[i] ||
            (variable->optional && centre->counted && fabs(count_change(centre, TOWARD_LOSS)) < WORTH_TIMING))
            continue;
        if (!variable->choices)
            add_number_moves(push, centre, i);
        for (int choice = variable->optional; choice < list_length(variable->choices); choice++) {
            if (choice == variable->optional || cost_of(centre) < DEAR_COST)
                add_choice_moves(push, centre, i, choice, used);
        }
    }
}

/* The centre's best move in each variable that gains by one, the best of them first. */
static GPtrArray *gaining_moves(Arena *arena, const Count *centre, Direction direction)
{
    GPtrArray *gaining = arena_list(arena), *counts = arena_list(arena);
    g_autoptr(GHashTable) variables = g_hash_table_new(NULL, NULL);
    Ranking ranking = {.measure = score_of, .direction = direction};

    EACH (Move, move, centre->moves) {
        if (move->count->counted && score_of(move->count, direction) > score_of(centre, direction))
            g_ptr_array_add(counts, move->count);
    }
    g_ptr_array_sort_with_data(counts, by_rank, &ranking);
    EACH (Count, count, counts) {
        EACH (Move, move, centre->moves) {
            if (move->count == count && g_hash_table_add(variables, GINT_TO_POINTER(move->variable)))
                g_ptr_array_add(gaining, move);
        }
    }
    return gaining;
}

/* Makes all moves that gain at once, as far as the cost allows. Their costs are taken to multiply. */
static Count *combine(Push *push, const Count *centre, Direction direction)
{
    const Candidate *candidate = centre->candidate;
    double cost = cost_of(centre);

    EACH (Move, move, gaining_moves(push->arena, centre, direction)) {
        double factor = cost_of(move->count) / cost_of(centre);

        if (cost * factor > MOST_COST)
            continue;
        cost *= factor;
        for (int i = 0; i < list_length(candidate->shape->variables); i++) {
            if (move->count->candidate->values[i] != centre->candidate->values[i])
                candidate = candidate_with(push->arena, candidate, i, move->count->candidate->values[i]);
        }
    }
    return offer(push, candidate, cost);
}

/* The counted centre of which this is a move, or NULL. */
static const Count *origin_of(const Push *push, const Count *count)
{
    const Count *found = NULL;

    EACH (Count, centre, push->all) {
        EACH (Move, move, centre->counted ? centre->moves : NULL)
            found = move->count == count ? centre : found;
    }
    return found;
}

static bool goes_against(const Count *count, Direction direction)
{
    return count_change(count, direction) <= -WORTH_TIMING;
}

/*
 * A combination is explored before it is counted, which saves a round. If it proves bad, the lead itself is next. From
 * a centre that goes the other way, most moves gain only by avoiding the changed code, so those are not combined.
 */
static void follow(Push *push, Count *lead, Direction direction)
{
    const Count *origin = origin_of(push, lead);
    bool combines = origin && !lead->moves && !goes_against(origin, direction);
    Count *next = combines ? combine(push, origin, direction) : lead;

    if (!next->moves)
        explore(push, next);
    else if (!lead->moves)
        explore(push, lead);
}

/* After the first round, the leads inside the changed code get their chance. Later only the whole statement counts. */
static void follow_leads(Push *push, Direction direction)
{
    bool first = push->rounds == 1;
    const GPtrArray *by_promise =
        first ? best_of_each_shape(push, (Ranking){.measure = promise_of, .direction = direction}) : NULL;
    const GPtrArray *by_score = push_leads(push, direction);
    int most = first ? 1 : MAX(LEADS_FOLLOWED + 1 - push->rounds, 1), followed = 0;

    EACH (Count, lead, by_promise) {
        if (promise_of(lead, direction) >= LEAST_PROMISE && followed++ < LEADS_FOLLOWED)
            follow(push, lead, direction);
    }
    for (int i = 0; i < most && i < list_length(by_score); i++) {
        Count *lead = list_at(by_score, i);

        if (count_is_indirect(lead) && !lead->doubted) {
            lead->doubted = true;
            lead->expected = cost_of(lead);
            g_ptr_array_add(push->offered, lead);
        }
        if (score_of(lead, direction) >= fmax(LEAST_PROMISE, score_of(first_of(by_score), direction) / 4))
            follow(push, lead, direction);
    }
}

/*
 * The worst case often lies beside the best, where a fast path is tried and fails. So a loss that is one step from a
 * gain is explored too, if it is half as large as the worst so far.
 */
static void explore_beside_gain(Push *push)
{
    const Count *worst = first_of(push_leads(push, TOWARD_LOSS));
    double least = fmax(worst ? score_of(worst, TOWARD_LOSS) / 2 : 0, WORTH_TIMING);
    Count *next = NULL;

    EACH (Count, centre, push->all) {
        EACH (Move, move, goes_against(centre, TOWARD_LOSS) ? centre->moves : NULL) {
            if (!move->count->moves && score_of(move->count, TOWARD_LOSS) > least) {
                next = move->count;
                least = score_of(next, TOWARD_LOSS);
            }
        }
    }
    if (next)
        explore(push, next);
}

static void offer_most_rows(Push *push, const Count *count)
{
    const Shape *shape = count->candidate->shape;

    for (int i = 0; i < list_length(shape->variables); i++) {
        const Variable *variable = list_at(shape->variables, i);

        if (strcmp(variable->name, "rows") != 0)
            continue;
        double now = count->candidate->values[i], power = fmax(power_of(push, shape, i), 1);
        double rows = fmin(variable->most, now * pow(LARGE_COST / cost_of(count), 1 / power));
        double unit = pow(10, floor(log10(fmax(rows, 1))));

        if (rows >= 2 * now)
            offer(push, candidate_with(push->arena, count->candidate, i, (int)(floor(rows / unit) * unit)),
                  cost_of(count) * pow(rows / now, power));
    }
}

/*
 * A loss may begin at a size that no candidate has had. So the busiest is varied once, though it shows no change, and
 * then gets as many rows as can be counted.
 */
static void explore_busiest(Push *push)
{
    Count *busiest = push->rounds <= 2 ? push_busiest(push) : NULL;

    if (busiest && push->rounds == 2)
        offer_most_rows(push, busiest);
    else if (busiest && !busiest->moves)
        explore(push, busiest);
}

static bool has_gone_further(Push *push)
{
    const Count *worst = first_of(push_leads(push, TOWARD_LOSS)), *best = first_of(push_leads(push, TOWARD_GAIN));
    double loss = worst ? score_of(worst, TOWARD_LOSS) : 0, gain = best ? score_of(best, TOWARD_GAIN) : 0;
    bool further = push->rounds < SURE_ROUNDS || loss > FURTHER * push->loss || gain > FURTHER * push->gain;

    push->loss = loss;
    push->gain = gain;
    return further;
}

/* A centre goes first, since its moves mean nothing without it. */
static int by_need(const void *a, const void *b)
{
    const Count *first = *(Count *const *)a, *second = *(Count *const *)b;

    if (!first->moves != !second->moves)
        return first->moves ? -1 : 1;
    return (first->expected > second->expected) - (first->expected < second->expected);
}

GPtrArray *push_round(Push *push, double seconds)
{
    GPtrArray *round = arena_list(push->arena);

    if (push->rounds > 0 && has_gone_further(push)) {
        follow_leads(push, TOWARD_LOSS);
        follow_leads(push, TOWARD_GAIN);
        explore_beside_gain(push);
        explore_busiest(push);
        g_ptr_array_sort(push->offered, by_need);
    }
    EACH (Count, count, push->offered) {
        double needed = SECONDS_A_COUNT + count->expected / INSTRUCTIONS_A_SECOND;

        if (needed > seconds && round->len)
            continue;
        seconds -= needed;
        g_ptr_array_add(round, count);
    }
    push->offered = arena_list(push->arena);
    push->rounds++;
    return round;
}

static int by_value(const void *a, const void *b, void *variable)
{
    int place = *(int *)variable;

    return (*(Count *const *)a)->candidate->values[place] - (*(Count *const *)b)->candidate->values[place];
}

/* The one variable in which two differ whose counts can be set side by side, or -1. */
static int place_in_series(const Count *count, const Count *other)
{
    return other->counted && other->apart == count->apart ? only_difference(count->candidate, other->candidate) : -1;
}

GPtrArray *push_series(const Push *push, const Count *count, int *variable)
{
    GPtrArray *series = arena_list(push->arena);
    double widest = 0;

    *variable = -1;
    EACH (Count, other, push->all) {
        int place = place_in_series(count, other);
        double apart = fabs(count_change(other, TOWARD_LOSS) - count_change(count, TOWARD_LOSS));
        const Variable *number = place >= 0 ? list_at(count->candidate->shape->variables, place) : NULL;

        /* More calls only leave less to the rest of the statement. */
        if (number && !number->choices && strcmp(number->name, "calls") != 0 && apart > widest) {
            widest = apart;
            *variable = place;
        }
    }
    EACH (Count, other, *variable >= 0 ? push->all : NULL) {
        if (other == count || place_in_series(count, other) == *variable)
            g_ptr_array_add(series, other);
    }
    g_ptr_array_sort_with_data(series, by_value, variable);
    return series;
}
