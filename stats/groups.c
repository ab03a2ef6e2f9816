/*
 * Cuts each side's sorted runs wherever the gap between two neighbours is wider than some width, for one width after
 * another. The pieces are groups if the gaps are many times the noise that is left within the pieces.
 */
#include "stats/groups.h"

#include <math.h>

/* Gaps are between logarithms. Groups that are closer than this change no verdict by much. */
#define NARROWEST_GAP 0.03
#define WIDEST_DRIFT 0.2
#define WIDTH_STEP 1.1

/* A group has two runs or more, and at least one in so many of its side's. */
#define SMALLEST_SHARE 6

typedef struct {
    double squares; /* of the runs' distances from the means of their pieces */
    size_t df, groups;
    size_t low, high; /* the middles of the first group and the last */
} Pieces;

static Pieces cut(const StatsRuns *runs, double width)
{
    Pieces pieces = {0};
    double mean = 0;

    for (size_t i = 0, size = 0; i < runs->n; i++) {
        double value = runs->logs[i], distance = value - mean;

        size++;
        mean += distance / (double)size;
        if (size > 1) {
            pieces.squares += distance * (value - mean);
            pieces.df++;
        }
        if (i + 1 < runs->n && runs->logs[i + 1] - value <= width)
            continue;
        if (size >= 2 && size * SMALLEST_SHARE >= runs->n) {
            pieces.high = i - size / 2;
            pieces.low = pieces.groups ? pieces.low : pieces.high;
            pieces.groups++;
        }
        size = 0;
    }
    return pieces;
}

/*
 * In standard deviations. A few runs often lie close together by chance, so they need a wider gap: the chance of k
 * standard deviations falls as k to the power of -df. The constants come from the simulations in groups_test.c.
 */
static double gap_needed(size_t df, size_t cells)
{
    return (4 + 20 / (double)df) * pow((double)cells, 1 / (double)df);
}

static bool find_at(const StatsCell *cell, double width, StatsGroups *groups)
{
    double squares = 0;
    size_t df = 0, sides_cut = 0;

    for (size_t side = 0; side < cell->n_sides; side++) {
        Pieces pieces = cut(&cell->sides[side], width);

        squares += pieces.squares;
        df += pieces.df;
        sides_cut += pieces.df + 1 < cell->sides[side].n;
    }
    if (!sides_cut || (cell->paired && sides_cut == cell->n_sides && width < WIDEST_DRIFT))
        return false;
    for (size_t side = 0; side < cell->n_sides; side++) {
        Pieces own = cut(&cell->sides[side], width);

        if (own.groups < 2 || 2 * own.df < cell->sides[side].n)
            continue;
        /* If the other sides are noisier, this one's pieces are narrow by chance. */
        double noise = sqrt(fmax(own.squares / (double)own.df, squares / (double)df));

        if (width >= gap_needed(df, cell->cells) * fmax(noise, cell->least_noise)) {
            *groups = (StatsGroups){.side = side, .low = own.low, .high = own.high};
            return true;
        }
    }
    return false;
}

bool stats_find_groups(const StatsCell *cell, StatsGroups *groups)
{
    double widest = 0;

    for (size_t side = 0; side < cell->n_sides; side++) {
        for (size_t i = 1; i < cell->sides[side].n; i++)
            widest = fmax(widest, cell->sides[side].logs[i] - cell->sides[side].logs[i - 1]);
    }
    for (int step = 0; NARROWEST_GAP * pow(WIDTH_STEP, step) < widest; step++) {
        if (find_at(cell, NARROWEST_GAP * pow(WIDTH_STEP, step), groups))
            return true;
    }
    return false;
}
