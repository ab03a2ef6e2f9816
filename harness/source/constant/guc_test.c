#include <math.h>
#include <string.h>

#include "harness/source/constant/guc.h"
#include "harness/source/fixture.h"

#define MISC "src/backend/utils/misc/"

static const char choices[] = "static const struct config_enum_entry level_options[] = {\n"
                              "\t{\"low\", 0, false},\n#ifdef HIGH\n\t{\"very high\", 1, false},\n#endif\n"
                              "\t{NULL, 0, false}\n};\n"
                              "static const char *const map_old_guc_names[] = {\"old_pool\", \"pool\", NULL};\n"
                              "#define MOST_JOBS 0x10 /* a remark */\n";

static const char arrays[] =
    "struct config_bool ConfigureNamesBool[] =\n{\n"
    "\t{{\"Fast\", PGC_USERSET, G, gettext_noop(\"It's {\\\"fast\\\"}, or not.\"), NULL}, &fast, true, NULL},\n"
    "\t{{\"fixed\", PGC_INTERNAL, G, NULL, NULL}, &fixed, true, NULL},\n};\n"
    "static struct config_int ConfigureNamesInt[] =\n{\n"
    "\t{{\"pool\", PGC_POSTMASTER, G, NULL, NULL, GUC_UNIT_BLOCKS}, &pool, 99, /* a, b */ 16, INT_MAX / 2, NULL},\n"
    "\t{{\"nap\",\nPGC_SIGHUP, G, NULL, NULL, GUC_EXPLAIN | GUC_UNIT_S}, &nap, 5, 1, 3600, NULL},\n"
    "\t{{\"jobs\", PGC_SIGHUP, G, NULL, NULL}, &jobs, 5, -1, MOST_JOBS, NULL},\n"
    "\t{{\"odd\", PGC_SIGHUP, G, NULL, NULL}, &odd,\n#ifdef X\n1, 1, 2,\n#else\n0, 0, 9,\n#endif\nNULL},\n};\n"
    "struct config_real ConfigureNamesReal[] =\n{\n"
    "\t{{\"share\", PGC_SIGHUP, G, NULL, NULL}, &share, 0.5, 0.0, 1.0, NULL},\n};\n"
    "struct config_enum ConfigureNamesEnum[] =\n{\n"
    "\t{{\"level\", PGC_SIGHUP, G, NULL, NULL}, &level, LOW, level_options, NULL},\n"
    "\t{{\"method\", PGC_SIGHUP, G, NULL, NULL}, &method, ONE, options_elsewhere, NULL},\n};\n";

static const char dat[] =
    "[\n# A remark's { name => 'ghost' }\n"
    "{ name => 'Fast', type => 'bool', short_desc => 'It\\'s {fast}, #1.' },\n"
    "{ name => 'fixed', type => 'bool', context => 'PGC_INTERNAL' },\n"
    "{ name => 'pool', type => 'int', flags => 'GUC_UNIT_BLOCKS',\n  min => '16', max => 'INT_MAX / 2',\n},\n"
    "{ name => 'nap', type => 'int', flags => 'GUC_EXPLAIN | GUC_UNIT_S', min => '1', max => '3600' },\n"
    "{ name => 'jobs', type => 'int', min => '-1', max => 'MOST_JOBS' },\n"
    "{ name => 'odd', type => 'int', min => 'LEAST', max => 'Min(2, 9)' },\n"
    "{ name => 'share', type => 'real', min => '0.0', max => '1.0' },\n"
    "{ name => 'level', type => 'enum', options => 'level_options' },\n"
    "{ name => 'method', type => 'enum', options => 'options_elsewhere' },\n]\n";

static const struct {
    const char *name, *value;
    const char *refusal; /* a part of it, or NULL */
} cases[] = {
    {"fast", "OF", NULL},
    {"fast", "t", NULL},
    {"fast", "o", "It takes on or off."},
    {"fast", "", "It takes on or off."},
    {"fats", "on", "there is no setting \"fats\"\nhint: Did you mean \"fast\"?"},
    {"ghost_of_a_name", "on", "belongs in that variant's"},
    {"my.own", "anything", NULL},
    {"old_pool", "1GB", NULL},
    {"fixed", "on", "setting \"fixed\" is read-only"},
    {"pool", "128 kB", NULL},
    {"pool", "1.5GB", NULL},
    {"pool", "0x10", NULL},
    {"pool", "017", "The least is 16 pages."},
    {"pool", "64kB", "The least is 16 pages."},
    {"pool", "8TB", "The most is 1073741823 pages."},
    {"pool", "1gb", "one of the units B, kB, MB, GB and TB"},
    {"pool", "1s", "one of the units B, kB, MB, GB and TB"},
    {"nap", "600ms", NULL},
    {"nap", "1h", NULL},
    {"nap", "61min", "The most is 3600 s."},
    {"nap", "5m", "one of the units us, ms, s, min, h and d"},
    {"jobs", "-1", NULL},
    {"jobs", "17", "17 is out of range for setting \"jobs\"\ndetail: The most is 16."},
    {"jobs", "1kB", "a number without a unit"},
    {"odd", "9", NULL},
    {"odd", "3000000000", "The most is 2147483647."},
    {"share", "1e-1", NULL},
    {"share", "1.01", "The most is 1."},
    {"share", "nan", "is no value"},
    {"level", "Very High", NULL},
    {"level", "mid", "It takes one of: low, very high."},
    {"method", "any", NULL},
};

static const char *with_file(Fixture *f, const char *tree, const char *path, const char *text)
{
    g_autoptr(GString) content = g_string_new(text);

    return source_write(f->source, tree, path, content, &f->error);
}

static void check_cases(Fixture *f, const char *tree)
{
    const GucTable *table = guc_table(f->source, tree);

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_test_message("%s = %s", cases[i].name, cases[i].value);
        g_assert_cmpint(guc_check(table, cases[i].name, cases[i].value, 8192, &f->error), ==, !cases[i].refusal);
        if (cases[i].refusal)
            g_assert_nonnull(strstr(take_error(f), cases[i].refusal));
    }
    g_assert_true(guc_check(table, "pool", "64kB", NAN, &f->error));
}

static void test_each_form_of_table(Fixture *f)
{
    sh(f, "echo 1 >a; commit");
    open_source(f, path_of(f, "repo"), NULL);
    const char *tree = with_file(f, f->base.tree, MISC "guc.c", choices);

    g_assert_null(guc_table(f->source, tree));
    check_cases(f, with_file(f, tree, MISC "guc.c", arena_printf(f->arena, "%s%s", choices, arrays)));
    check_cases(f, with_file(f, tree, MISC "guc_tables.c", arrays));
    check_cases(f, with_file(f, tree, MISC "guc_parameters.dat", dat));
}

int main(int argc, char **argv)
{
    fixture_init(&argc, &argv);
    fixture_add("/guc/tables", test_each_form_of_table);
    return g_test_run();
}
