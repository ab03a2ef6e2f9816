#include "harness/report/plot/plot.h"

#include <math.h>
#include <string.h>

#include "harness/analysis/fixture.h"
#include "harness/report/report.h"

static void check_element(GMarkupParseContext *context, const char *name, const char **attributes, const char **values,
                          void *data, GError **error)
{
    (void)context;
    (void)data;
    (void)error;
    g_assert_true(g_strv_contains(
        (const char *const[]){"svg", "g", "text", "title", "rect", "path", "circle", "polygon", NULL}, name));
    for (int i = 0; attributes[i]; i++)
        g_assert_true(!strstr(values[i], "nan") && !strstr(values[i], "inf"));
}

static void check_svg(const char *svg)
{
    static const GMarkupParser parser = {.start_element = check_element};
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, NULL, NULL);

    g_assert_true(g_utf8_validate(svg, -1, NULL) && !strstr(svg, "\xef\xbf\xbf"));
    g_assert_true(g_markup_parse_context_parse(context, svg, -1, NULL) &&
                  g_markup_parse_context_end_parse(context, NULL));
}

static double odd_number(GRand *random)
{
    static const double numbers[] = {0, 1, -1, 1 + 1e-15, 1e-300, 1e300, -1e300, 1.7e9, 1e99, NAN, INFINITY, -INFINITY};

    return g_rand_boolean(random) ? numbers[g_rand_int_range(random, 0, G_N_ELEMENTS(numbers))]
                                  : exp(g_rand_double_range(random, -20, 20));
}

static const char *odd_text(GRand *random)
{
    static const char *const texts[] = {"",
                                        " ",
                                        "<script>alert(1)</script>",
                                        "\"'&]]>",
                                        "\xff\xfe\x01",
                                        "\xef\xbf\xbf",
                                        "\u65e5\u672c\u8a9e\u65e5\u672c\u8a9e\u65e5\u672c\u8a9e\u65e5\u672c\u8a9e",
                                        "WWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWW"};

    return texts[g_rand_int_range(random, 0, G_N_ELEMENTS(texts))];
}

static PlotAxis odd_axis(Arena *arena, GRand *random)
{
    PlotAxis axis = {odd_text(random), (PlotScale)g_rand_int_range(random, 0, SCALE_NAMES + 1), arena_list(arena),
                     g_rand_boolean(random), .limit = g_rand_boolean(random)};

    for (int i = g_rand_int_range(random, 0, 4); i > 0; i--)
        g_ptr_array_add(axis.names, (void *)odd_text(random));
    return axis;
}

static void test_any_data(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int round = 0; round < 2000; round++) {
        g_autoptr(Arena) arena = arena_new();
        Plot *plot = plot_new(arena, "%s", odd_text(random));

        plot->x = odd_axis(arena, random);
        plot->y = odd_axis(arena, random);
        plot->note = odd_text(random);
        plot->margin = 0.02 * g_rand_boolean(random);
        if (g_rand_boolean(random))
            plot_marker(plot, odd_number(random), odd_text(random));
        for (int i = g_rand_int_range(random, 0, 3); i > 0; i--) {
            PlotSeries *series =
                plot_series(plot, (SeriesKind)g_rand_int_range(random, 0, SERIES_TILES + 1), odd_text(random));

            for (int j = g_rand_int_range(random, 0, 4); j > 0; j--)
                *plot_point(series, 0, 0) =
                    (PlotPoint){odd_number(random), odd_number(random), odd_number(random),     odd_number(random),
                                odd_number(random), odd_text(random),   .tip = odd_text(random)};
        }
        check_svg(arena_take(arena, plot_svg(plot, 400, round % 2)));
    }
}

static double captured(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    g_assert_true(g_regex_match(regex, text, 0, &match));
    g_autofree char *number = g_match_info_fetch(match, 1);

    return g_ascii_strtod(number, NULL);
}

/* A dot stands where the axes' labels say that it should. */
static void test_dots_meet_labels(void)
{
    g_autoptr(Arena) arena = arena_new();
    Plot *plot = plot_new(arena, "title");
    PlotSeries *series = plot_series(plot, SERIES_DOTS, NULL);

    plot->x.scale = SCALE_LOG;
    plot->y.scale = SCALE_CHANGE;
    plot_point(series, 1, -0.13);
    plot_point(series, 8, 0.1)->tip = "here";
    plot_point(series, 64, 0.27);

    const char *svg = arena_take(arena, plot_svg(plot, 400, true));
    double x = captured("cx=\"([0-9.]+)\"[^>]*><title>here", svg),
           y = captured("cy=\"([0-9.]+)\"[^>]*><title>here", svg);

    g_assert_cmpfloat_with_epsilon(x, captured(" x=\"([0-9.]+)\"[^>]*>8<", svg), 0.2);
    g_assert_cmpfloat_with_epsilon(
        2 * x, captured(" x=\"([0-9.]+)\"[^>]*>1<", svg) + captured(" x=\"([0-9.]+)\"[^>]*>64<", svg), 0.4);
    g_assert_cmpfloat_with_epsilon(y + 4, captured(" y=\"([0-9.]+)\"[^>]*>\\+10%<", svg), 0.2);
    g_assert_cmpfloat(y, <, captured(" y=\"([0-9.]+)\"[^>]*>0<", svg));
}

static const GArray *points_of(const Document *document, const char *name, int series)
{
    EACH (Part, part, document->parts) {
        if (part->kind == PART_FIGURE && strcmp(part->label, name) == 0)
            return ((PlotSeries *)list_at(((const Plot *)part->figure.subject)->series, series))->points;
    }
    g_assert_not_reached();
}

/* The fifth block is past the first look and short of the second, so neither the table nor a plot counts it. */
static void test_plots_agree_with_tables(void)
{
    g_autoptr(Experiment) experiment = fixture_experiment(
        "variants: {a: {}, b: {}}\nworkloads: {w: {builtin: select-only}}\nclients: [1, 8, 64]\nblocks: {max: 9}");
    Arena *arena = experiment->arena;
    Report report = {arena, arena_list(arena), .figures = true};

    fixture_measure(experiment, 5, (double[]){1000, 1100}, 0.02, 1);
    Analysis *analysis = analysis_new(arena, experiment, METRIC_TPS);

    g_ptr_array_add(report.analyses, analysis);
    const Document *document = report_document(&report);

    for (int i = 0; i < 3; i++) {
        const Comparison *row = list_at(analysis->comparisons, i);
        PlotPoint change = g_array_index(points_of(document, "change_local_w", 0), PlotPoint, i);
        PlotPoint mean = g_array_index(points_of(document, "tps_local_w", 1), PlotPoint, i);

        g_assert_true(change.x == row->cell->clients && change.y == row->interval.change);
        g_assert_true(change.low == row->interval.low && change.high == row->interval.high);
        g_assert_cmpfloat_with_epsilon(mean.y, row->variant_mean, 1e-6);
        g_assert_true(mean.low < mean.y && mean.y < mean.high);
    }
    const GArray *dots = points_of(document, "trials_local", 1);

    g_assert_cmpuint(dots->len, ==, 15);
    for (guint i = 0; i < dots->len; i++) {
        g_assert_true(g_array_index(dots, PlotPoint, i).x == 2 * i + 2);
        g_assert_true(g_array_index(dots, PlotPoint, i).hollow == (i >= 12));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/plot/any-data", test_any_data);
    g_test_add_func("/plot/dots-meet-labels", test_dots_meet_labels);
    g_test_add_func("/plot/agrees-with-tables", test_plots_agree_with_tables);
    return g_test_run();
}
