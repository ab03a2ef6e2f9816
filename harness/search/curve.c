#include "harness/search/curve.h"

#include <math.h>

#include "harness/model/change.h"
#include "harness/model/finding.h"

/* A smaller change has no sign, and a value within this of an end's is no better than that end. */
#define LEAST_CHANGE 0.005

/* The factor from one timed value to the next. */
#define LEAST_STEP 3

/* A gap is cut into so many parts in a round. */
#define PARTS 4

typedef struct {
    int value;
    double change;
} Point;

struct Curve {
    GArray *points; /* Point, by value */
};

Curve *curve_new(Arena *arena)
{
    Curve *curve = ARENA_NEW(arena, Curve, 1);

    curve->points = arena_own(arena, g_array_new(FALSE, FALSE, sizeof(Point)), (GDestroyNotify)g_array_unref);
    return curve;
}

static const Point *point_at(const Curve *curve, int place)
{
    return &g_array_index(curve->points, Point, place);
}

static int last_place(const Curve *curve)
{
    return (int)curve->points->len - 1;
}

void curve_add(Curve *curve, int value, double change)
{
    int place = 0;

    while (place <= last_place(curve) && point_at(curve, place)->value < value)
        place++;
    g_array_insert_vals(curve->points, (guint)place, &(Point){.value = value, .change = change}, 1);
}

/* The place of the largest loss, or with a `sign` of -1 of the largest gain. -1 if there is none. */
static int extreme(const Curve *curve, int sign)
{
    int found = -1;

    for (int i = 0; i <= last_place(curve); i++) {
        if (sign * point_at(curve, i)->change > (found < 0 ? LEAST_CHANGE : sign * point_at(curve, found)->change))
            found = i;
    }
    for (int i = 0; found >= 0 && i <= last_place(curve); i += MAX(last_place(curve), 1)) {
        if (fabs(log1p(point_at(curve, i)->change) - log1p(point_at(curve, found)->change)) < LEAST_CHANGE)
            return i;
    }
    return found;
}

/* Sets the places of the first two points that have opposite signs, with none between them that has a sign. */
static bool find_crossing(const Curve *curve, int *before, int *after)
{
    *before = -1;
    for (*after = 0; *after <= last_place(curve); ++*after) {
        double change = point_at(curve, *after)->change;

        if (!isfinite(change) || fabs(change) <= LEAST_CHANGE)
            continue;
        if (*before >= 0 && change * point_at(curve, *before)->change < 0)
            return true;
        *before = *after;
    }
    return false;
}

static void add_once(GArray *values, int value)
{
    guint place = 0;

    while (place < values->len && g_array_index(values, int, place) < value)
        place++;
    if (place == values->len || g_array_index(values, int, place) != value)
        g_array_insert_val(values, place, value);
}

/* Between this point and the next, in equal ratios. */
static void cut_gap(const Curve *curve, int place, GArray *values)
{
    if (place < 0 || place >= last_place(curve))
        return;
    double low = point_at(curve, place)->value, high = point_at(curve, place + 1)->value;

    for (int part = 1; part < PARTS; part++) {
        double value = round((low + 1) * pow((high + 1) / (low + 1), (double)part / PARTS) - 1);

        if (value > low && value < high)
            add_once(values, (int)value);
    }
}

GArray *curve_next(const Curve *curve)
{
    GArray *values = g_array_new(FALSE, FALSE, sizeof(int));
    int before, after;

    for (int sign = -1; sign <= 1; sign += 2) {
        int place = extreme(curve, sign);

        if (place > 0 && place < last_place(curve)) {
            cut_gap(curve, place - 1, values);
            cut_gap(curve, place, values);
        }
    }
    if (find_crossing(curve, &before, &after) && after == before + 1)
        cut_gap(curve, before, values);
    return values;
}

GArray *curve_choose(const Curve *curve)
{
    GArray *values = g_array_new(FALSE, FALSE, sizeof(int));
    const int places[] = {0, last_place(curve), extreme(curve, 1), extreme(curve, -1)};

    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        if (places[i] >= 0)
            add_once(values, point_at(curve, places[i])->value);
    }
    if (places[2] >= 0 && point_at(curve, places[2])->change >= SURE_TO_SHOW)
        return values;
    for (int i = 1, last = 0; i < last_place(curve); i++) {
        if (isfinite(point_at(curve, i)->change) &&
            point_at(curve, i)->value / LEAST_STEP >= point_at(curve, last)->value) {
            add_once(values, point_at(curve, i)->value);
            last = i;
        }
    }
    return values;
}

const char *curve_describe(Arena *arena, const Curve *curve, const char *name)
{
    GString *text = g_string_new(NULL);
    int counted = 0, before, after;

    for (int i = 0; i <= last_place(curve); i++)
        counted += !!isfinite(point_at(curve, i)->change);
    g_string_printf(text, "Instructions were counted for %d values of %s from %d to %d", counted, name,
                    point_at(curve, 0)->value, point_at(curve, last_place(curve))->value);
    if (counted <= last_place(curve))
        g_string_append_printf(text, ", and could not be for %d", last_place(curve) + 1 - counted);
    for (int sign = 1; sign >= -1 && counted; sign -= 2) {
        int place = extreme(curve, sign);

        if (place >= 0 && isinf(point_at(curve, place)->change))
            g_string_append_printf(text, "; only the baseline runs at %d", point_at(curve, place)->value);
        else if (place >= 0)
            g_string_append_printf(text, "; the %s is %d (%s)", sign > 0 ? "worst" : "best",
                                   point_at(curve, place)->value,
                                   change_text(point_at(curve, place)->change, false).text);
        else
            g_string_append_printf(text, "; none takes %s", sign > 0 ? "more" : "fewer");
    }
    if (find_crossing(curve, &before, &after))
        g_string_append_printf(text, "; the sides cross between %d and %d", point_at(curve, before)->value,
                               point_at(curve, after)->value);
    return arena_take(arena, g_string_free(g_string_append_c(text, '.'), FALSE));
}
