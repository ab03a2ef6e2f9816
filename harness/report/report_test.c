#include "harness/report/report.h"

#include <math.h>
#include <string.h>

#include "harness/analysis/fixture.h"
#include "harness/report/format.h"
#include "harness/report/plot/flame.h"

#define HAS(text, part) g_assert_cmpstr(strstr((text), (part)) ? (part) : (text), ==, (part))

static const char *render(const Experiment *experiment, const char *format, bool ratio)
{
    Report report = {experiment->arena, arena_list(experiment->arena), .details = true, .ratio = ratio};

    g_ptr_array_add(report.analyses, analysis_new(experiment->arena, experiment, METRIC_TPS));
    return arena_take(experiment->arena, format_render(format_find(format), &report, NULL));
}

static Experiment *known(void)
{
    Experiment *experiment = fixture_experiment("variants: {master: {}, patched: {}}\nclients: [2, 8]\nblocks: 4");

    for (int block = 0; block < 4; block++) {
        double error = exp(block % 2 ? 0.002 : -0.002);

        fixture_block(experiment, 0, (double[]){153020, 153020 * error});
        fixture_block(experiment, 1, (double[]){172400, 212300 * error});
    }
    return experiment;
}

static void test_the_table(void)
{
    g_autoptr(Experiment) experiment = known();

    HAS(render(experiment, "text", false),
        "Against master, the patch is faster in 1 of 2 rows (23.1% higher tps for\n"
        "8 clients) and as fast in 1; no regression: a loss above 0.5% is ruled\nout.\n");
    HAS(render(experiment, "text", false), "clients   master   patched   change       95% interval   verdict\n");
    HAS(render(experiment, "text", false), "      8   172400    212300   +23.1%   +22.6% .. +23.7%   faster\n");
    HAS(render(experiment, "text", true), "      8   172400    212300   1.231   1.226 .. 1.237   faster\n");
    HAS(render(experiment, "markdown", false), "| 8 | 172400 | 212300 | +23.1% | +22.6% .. +23.7% | faster |\n");
    HAS(render(experiment, "csv", false), "\npatched,master,local,tpcb,8,tps,4,172400,212300,23.1438515,");
}

static void test_large_changes_are_factors_and_small_rates_have_digits(void)
{
    g_autoptr(Experiment) experiment =
        fixture_experiment("variants: {master: {}, patched: {}}\nclients: [1, 2]\nblocks: 4");

    for (int block = 0; block < 4; block++) {
        fixture_block(experiment, 0, (double[]){0.02, 0.304 + block * 1e-6});
        fixture_block(experiment, 1, (double[]){0.48, 0.1 + block * 1e-6});
    }
    HAS(render(experiment, "text", false),
        "faster in 1 of 2 rows (15.2 times as fast\nfor 1 client) and slower in 1 (4.8 times as slow for 2 clients).");
    HAS(render(experiment, "text", false), " 0.02000 ");
    HAS(render(experiment, "text", false), " 15.2x faster\n");
}

static void test_wal_is_less_or_more(void)
{
    g_autoptr(Experiment) experiment = known();
    Report report = {experiment->arena, .analyses = arena_list(experiment->arena)};

    EACH (Trial, trial, experiment->trials)
        trial->values[METRIC_WAL_BYTES] = trial->values[METRIC_LATENCY] * 1e6;
    g_ptr_array_add(report.analyses, analysis_new(experiment->arena, experiment, METRIC_WAL_BYTES));
    g_autofree char *text = document_text(report_document(&report));

    HAS(text, "the patch is better in 1 of 2 rows (18.8% lower WAL");
    HAS(text, "   less\n");
    g_assert_null(strstr(text, "faster"));
}

static void test_the_recipe_names_the_version_that_measured(void)
{
    g_autoptr(Experiment) experiment = known();

    experiment->measured_by = NULL;
    HAS(render(experiment, "text", false), "pgjoust of an unknown version,");
    experiment->measured_by = "0.0.1";
    HAS(render(experiment, "text", false), "pgjoust 0.0.1,");
    HAS(render(experiment, "json", false), "\"measured_by\": \"0.0.1\"");
}

static void test_the_headline_names_the_baseline_of_its_tables(void)
{
    g_autoptr(Experiment) experiment =
        fixture_experiment("reference: v1\nvariants: {master: {}, patched: {}}\nclients: [2]");

    fixture_measure(experiment, 6, (double[]){100, 200, 150}, 0.001, 1);
    HAS(render(experiment, "text", false), "Against master (and for master itself, reference),");
}

static void test_an_unknown_bound_is_null(void)
{
    g_autoptr(Experiment) experiment = fixture_experiment("variants: {a: {}, b: {}}\nclients: [2]\nblocks: 1");

    fixture_block(experiment, 0, (double[]){100, 110});
    HAS(render(experiment, "json", false), "\"low_pct\": null");
    HAS(render(experiment, "text", false), "one value has no interval");
}

static void test_text_fits_a_mail_whatever_the_names(void)
{
    g_autoptr(Experiment) experiment = known();
    char *long_name = arena_take(experiment->arena, g_strnfill(100, 'x'));

    ((Variant *)list_at(experiment->variants, 1))->name = long_name;
    experiment->source = "caf\xc3\xa9 \x1b[31m \xff";
    EACH (Trial, trial, experiment->trials)
        fixture_probe(trial, arena_printf(experiment->arena, "wait:%s", long_name), trial->variant);
    ((Trial *)list_at(experiment->trials, 0))->status = TRIAL_CRASHED;
    ((Trial *)list_at(experiment->trials, 0))->error =
        arena_printf(experiment->arena, "\t%s\n%s", long_name, long_name);

    g_auto(GStrv) lines = g_strsplit(render(experiment, "text", false), "\n", -1);

    for (char **line = lines; *line; line++) {
        g_assert_cmpuint(strlen(*line), <=, 72);
        g_assert_true(g_regex_match_simple("^([ -~]*[!-~])?$", *line, G_REGEX_RAW, 0));
    }
}

static void test_names_stay_text(void)
{
    g_autoptr(Experiment) experiment = known();

    ((Variant *)list_at(experiment->variants, 0))->name = "=1+1";
    ((Variant *)list_at(experiment->variants, 1))->name = "<b>a|\"b\",";
    HAS(render(experiment, "markdown", false), "| \\<b\\>a\\|\"b\", |");
    HAS(render(experiment, "csv", false), "\n\"<b>a|\"\"b\"\",\",'=1+1,");
}

static void test_flame_graphs(void)
{
    g_autoptr(Experiment) experiment = known();

    ((Block *)list_at(experiment->blocks, 0))->purpose = BLOCK_PROFILE;
    ((Trial *)list_at(experiment->trials, 0))->profile = "main;run 10\n";
    ((Trial *)list_at(experiment->trials, 1))->profile = "main;run 5\nmain;run;<burn> 15\n";

    const GPtrArray *profiles = profiles_read(experiment->arena, trial_index_new(experiment->arena, experiment));
    g_autofree char *svg = flame_svg("a & b", list_at(profiles, 1), list_at(profiles, 0));
    g_autoptr(GMarkupParseContext) parser = g_markup_parse_context_new(&(GMarkupParser){0}, 0, NULL, NULL);

    g_assert_true(g_markup_parse_context_parse(parser, svg, -1, NULL) &&
                  g_markup_parse_context_end_parse(parser, NULL));
    HAS(svg, "<title>&lt;burn&gt;: 75.00%, was 0.00%</title><rect x=\"10.0\" y=\"45\" width=\"884.8\" height=\"15\" "
             "fill=\"#f07820\"");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/report/the_table", test_the_table);
    g_test_add_func("/report/an_unknown_bound_is_null", test_an_unknown_bound_is_null);
    g_test_add_func("/report/text_fits_a_mail_whatever_the_names", test_text_fits_a_mail_whatever_the_names);
    g_test_add_func("/report/the_recipe_names_the_version_that_measured",
                    test_the_recipe_names_the_version_that_measured);
    g_test_add_func("/report/the_headline_names_the_baseline_of_its_tables",
                    test_the_headline_names_the_baseline_of_its_tables);
    g_test_add_func("/report/large_changes", test_large_changes_are_factors_and_small_rates_have_digits);
    g_test_add_func("/report/names_stay_text", test_names_stay_text);
    g_test_add_func("/report/flame_graphs", test_flame_graphs);
    g_test_add_func("/report/wal_is_less_or_more", test_wal_is_less_or_more);
    return g_test_run();
}
