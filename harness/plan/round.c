#include "harness/plan/round.h"

#include <string.h>

#include "harness/analysis/tuning.h"
#include "stats/order.h"

G_STATIC_ASSERT(TUNER_MAX_GROUP <= STATS_ORDER_MAX);

static guint32 cell_seed(const Experiment *experiment, const Cell *cell, int number)
{
    g_autofree char *name = g_strdup_printf("%s\n%s\n%d\n%d", cell->host, cell->workload, cell->clients, number);
    StatsRandom random = stats_random((uint64_t)experiment->matrix->seed, g_str_hash(name));

    return (guint32)(stats_random_next(&random) >> 33);
}

guint32 planner_block_seed(const Experiment *experiment, const Block *block)
{
    return cell_seed(experiment, list_at(experiment->cells, block->cell), block->number);
}

static int *positions_in(const Round *next, int cell)
{
    return next->positions + (size_t)cell * next->experiment->variants->len * STATS_ORDER_MAX;
}

void round_count_positions(Round *next, const Block *block)
{
    for (int i = 0; block->purpose == BLOCK_MEASURE && i < MIN(block->size, STATS_ORDER_MAX); i++)
        positions_in(next, block->cell)[block->variants[i] * STATS_ORDER_MAX + i]++;
}

/* A search's groups change, so each point gets a position that it has had least: in this cell, and then in all. */
static void order_group(Round *next, Block *block)
{
    StatsRandom random = stats_random(planner_block_seed(next->experiment, block), 0);
    g_autofree int *costs = g_new0(int, (size_t)next->experiment->variants->len *STATS_ORDER_MAX);
    int own_weight = block->size * list_length(next->cells);

    EACH (Cell, cell, next->cells) {
        for (int i = 0; i < block->size * block->size; i++) {
            int at = block->variants[i / block->size] * STATS_ORDER_MAX + i % block->size;

            costs[at] += positions_in(next, cell->index)[at] * (cell->index == block->cell ? own_weight : 1);
        }
    }
    stats_order_cheapest(&random, costs, block->variants, block->size);
    round_count_positions(next, block);
}

/* Blocks with the same members are the rows of one Latin square after another. */
static void order_block(const Round *next, const Cell *cell, Block *block)
{
    int row = (block->purpose == BLOCK_CONFIRM ? block->group : block->number - 1) % block->size;
    StatsRandom random = stats_random(cell_seed(next->experiment, cell, block->number - row), 0);

    stats_order_latin(&random, row, block->variants, block->size);
}

void round_add_block(Round *next, const Cell *cell, BlockPurpose purpose, int group, const int *variants, int size)
{
    Block *block = experiment_add_block(next->experiment, cell->index, size);

    block->number = ++next->blocks[cell->index];
    block->round = next->number;
    block->group = group;
    block->purpose = purpose;
    memcpy(block->variants, variants, sizeof(int) * (size_t)size);
    if (experiment_is_tuning(next->experiment) && purpose == BLOCK_MEASURE)
        order_group(next, block);
    else
        order_block(next, cell, block);
}

void round_add_whole_block(Round *next, const Cell *cell, BlockPurpose purpose, int group)
{
    int size = list_length(next->experiment->variants), *all = ARENA_NEW(next->arena, int, size);

    for (int i = 0; i < size; i++)
        all[i] = i;
    round_add_block(next, cell, purpose, group, all, size);
}

void round_add_group(Round *next, BlockPurpose purpose, int group, const int *points, int size)
{
    int *variants = ARENA_NEW(next->arena, int, size);

    for (int i = 0; i < size; i++)
        variants[i] = points[i] == TUNER_MASTER ? 0 : points[i] + 1;
    EACH (Cell, cell, next->cells)
        round_add_block(next, cell, purpose, group, variants, size);
}
