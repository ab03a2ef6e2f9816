/* Each shape is a function on the unit cube, x, placed by a random spot in the same cube. */
#include "tuner/benchmark/surface.h"

#include <math.h>

static double distance(const double *x, const double *spot)
{
    return hypot(hypot(x[0] - spot[0], x[1] - spot[1]), x[2] - spot[2]);
}

static double bell(double offset, double width)
{
    return exp(-offset * offset / (2 * width * width));
}

static double peak(const double *x, const double *spot)
{
    return 0.10 * bell(distance(x, spot), 0.35);
}

static double plateau(const double *x, const double *spot)
{
    return -0.15 * fmax(0, distance(x, spot) - 0.4);
}

/* Two constants must move together, and the crest rises gently towards the spot. */
static double ridge(const double *x, const double *spot)
{
    return 0.08 * bell(x[0] - x[1] - (spot[0] - spot[1]) / 2, 0.2) + 0.03 * bell(distance(x, spot), 0.5);
}

/* Rises up to a slanted edge and then drops, so the best point lies next to the worst ones. */
static double cliff(const double *x, const double *spot)
{
    double along = 0, total = 0;

    for (int i = 0; i < SURFACE_AXES; i++) {
        along += spot[i] * x[i];
        total += spot[i];
    }
    along /= total;
    return along <= 0.55 + 0.35 * spot[0] ? 0.12 * along : -0.10;
}

static double flat(const double *x, const double *spot)
{
    (void)x;
    (void)spot;
    return 0;
}

static const struct {
    const char *name;
    double (*height)(const double *x, const double *spot);
} shapes[] = {{"peak", peak}, {"plateau", plateau}, {"ridge", ridge}, {"cliff", cliff}, {"flat", flat}};

Surface surface_new(SurfaceShape shape, uint64_t seed, SurfaceHost host)
{
    Surface surface = {
        .noise = 0.01 * (double)(1 + seed % 5),
        .drift = host == SURFACE_DRIFTING ? SURFACE_DRIFT : 0,
        .stalls = host == SURFACE_STALLING,
    };
    double spot[SURFACE_AXES], x[SURFACE_AXES];

    /* A stream far from the small ones that the tuner draws its groups from. */
    surface.random = stats_random(seed, UINT64_MAX - shape);
    for (int i = 0; i < SURFACE_AXES; i++)
        spot[i] = stats_random_uniform(&surface.random);
    for (int point = 0; point < SURFACE_POINTS; point++) {
        for (int i = SURFACE_AXES - 1, rest = point; i >= 0; i--, rest /= SURFACE_VALUES)
            x[i] = (rest % SURFACE_VALUES) / (SURFACE_VALUES - 1.0);
        surface.truth[point] = shapes[shape].height(x, spot);
    }
    surface.offset = surface.drift * stats_random_normal(&surface.random);
    return surface;
}

const char *surface_name(SurfaceShape shape)
{
    return shapes[shape].name;
}

double surface_measure(Surface *surface, int point)
{
    double step = surface->drift * sqrt(1 - SURFACE_MEMORY * SURFACE_MEMORY);
    bool stalled = surface->stalls && stats_random_uniform(&surface->random) < SURFACE_STALL_RATE;
    double level = stalled ? 1000 * (1 - SURFACE_STALL_LOSS) : 1000;

    surface->offset = SURFACE_MEMORY * surface->offset + step * stats_random_normal(&surface->random);
    return level *
           exp(surface->truth[point] + surface->offset + surface->noise * stats_random_normal(&surface->random));
}

double surface_loss(const Surface *surface, int point)
{
    double best = surface->truth[0];

    for (int i = 1; i < SURFACE_POINTS; i++)
        best = fmax(best, surface->truth[i]);
    return -expm1(surface->truth[point] - best);
}
