#include "harness/source/constant/constant.h"

#include "harness/source/fixture.h"

#define DEFINE(key, macro) (&(Constant){"m:3", key, "a.c", .define = (macro), .values.origin = "m:4"})
#define LITERAL(key, text) (&(Constant){"m:3", key, "a.c", .literal = (text), .values.origin = "m:4"})

static void commit_file(Fixture *f, const char *path, const char *text)
{
    write_file(f, arena_printf(f->arena, "repo/%s", path), text);
    sh(f, "commit");
    g_assert_true(open_source(f, path_of(f, "repo"), NULL));
}

static const char *present(Fixture *f, const Constant *constant)
{
    return constant_present(f->source, f->base.tree, constant, "patched", &f->error);
}

/* The file with values for one constant or two. */
static const char *replace(Fixture *f, Constant *a, const char *first, Constant *b, const char *second)
{
    GPtrArray *constants = arena_list(f->arena), *values = arena_list(f->arena);

    for (int i = 0; i < (b ? 2 : 1); i++) {
        g_ptr_array_add(constants, i ? b : a);
        pairs_set(f->arena, values, (i ? b : a)->name, i ? second : first);
    }
    const char *tree =
        constant_replace(f->source, f->base.tree, constants, values, "#define V 1\n", "patched", &f->error);

    return tree ? read_file(f, tree, "a.c") : NULL;
}

static void test_defines(Fixture *f)
{
    static const struct {
        const char *before, *present, *value, *after;
    } cases[] = {
        {"#define N\t\t1000L\n", "1000", "300", "#define N\t\t300L\n"},
        {"#define N 1000L\n", "1000", "1000", "#define N 1000L\n"},
        {"# define N (10) /* 20 */\n#define NN 1\n", "10", "-2", "# define N ((-2)) /* 20 */\n#define NN 1\n"},
        {"/*\n#define N 1\n*/\n#define N \\\n\t0x10U\n", "0x10", "8", "/*\n#define N 1\n*/\n#define N \\\n\t8U\n"},
        {"#define N 0.5f\r\n", "0.5", "2", "#define N 2.0f\r\n"},
        {"#define N 010\n", "8", "9", "#define N 9\n"},
        {"/* a */\n#include \"a.h\"\n#define N 1L\n", "1", "V",
         "/* a */\n#include \"a.h\"\n#define V 1\n#define N (V + 0L)\n"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        commit_file(f, "a.c", cases[i].before);
        g_assert_cmpstr(present(f, DEFINE("n", "N")), ==, cases[i].present);
        g_assert_cmpstr(replace(f, DEFINE("n", "N"), cases[i].value, NULL, NULL), ==, cases[i].after);
    }
    ASSERT_REFUSED(f, replace(f, DEFINE("n", "N"), "1.5", NULL, NULL),
                   "m:4: constant \"n\" is a whole number in the source, and cannot be 1.5");
}

static void test_expression_needs_a_default(Fixture *f)
{
    Constant *constant = DEFINE("n", "N"), *plain = DEFINE("m", "M");

    commit_file(f, "a.c", "#define N (1 << \\\n 4) /* why */\n#define M 3\n");
    ASSERT_REFUSED(f, present(f, constant),
                   "m:3: the present value of constant \"n\" is unknown\n"
                   "detail: Its definition is not a plain number.\nhint: Give it as \"default\".");
    constant->present = plain->present = "16";
    g_assert_cmpstr(present(f, constant), ==, "16");
    g_assert_cmpstr(replace(f, constant, "32", NULL, NULL), ==, "#define N 32 /* why */\n#define M 3\n");
    ASSERT_REFUSED(f, present(f, plain), "m:3: constant \"m\" is 3 in the source, not 16");
}

static void test_two_literals_on_a_line(Fixture *f)
{
    Constant *step = LITERAL("step", "Min(spins + {}, 256)"), *cap = LITERAL("cap", "Min(spins + 5, {})");

    commit_file(f, "a.c", "// Min(spins + 5, 1)\nx = Min(spins + 5,\n\t\t256);\n");
    g_assert_cmpstr(present(f, step), ==, "5");
    g_assert_cmpstr(present(f, cap), ==, "256");
    g_assert_cmpstr(replace(f, step, "100", cap, "8"), ==, "// Min(spins + 5, 1)\nx = Min(spins + 100,\n\t\t8);\n");
    ASSERT_REFUSED(f, replace(f, cap, "1", LITERAL("again", "5, {}"), "2"),
                   "m:3: constants \"again\" and \"cap\" are the same text in a.c");
}

static void test_not_one_match(Fixture *f)
{
    commit_file(f, "a.c", "#if A\n#define N 1\n#else\n#define N 2\n#endif\n\tMin(spins + 4, 256);\n");
    ASSERT_REFUSED(f, present(f, DEFINE("n", "N")),
                   "m:3: constant \"n\" matches 2 places in a.c\n"
                   "detail: \"#define N\" is in lines 2, 4 of variant \"patched\".\n"
                   "hint: Use a \"literal\" with enough of the text around it to match once.");
    ASSERT_REFUSED(f, replace(f, LITERAL("cap", "Min(spins + 5, {})"), "1", NULL, NULL),
                   "m:3: constant \"cap\" matches nothing in a.c\n"
                   "detail: Looked for \"Min(spins + 5, {})\" in variant \"patched\".\n"
                   "hint: The nearest line is 6: \"Min(spins + 4, 256);\".");
    ASSERT_REFUSED(f, present(f, &(Constant){"m:3", "n", "b.c", .define = "N"}),
                   "m:3: constant \"n\" is in b.c, which variant \"patched\" does not have");
}

static void test_settings(Fixture *f)
{
    Constant *memory = &(Constant){"m:3", "n", .setting = "work_mem"};

    write_file(f, "repo/a.c", "same\n");
    commit_file(f, "src/backend/utils/misc/postgresql.conf.sample",
                "#maintenance_work_mem = 64MB\n#work_mem = 4MB\t\t# min 64kB\n#DateStyle = 'iso'\n");
    g_assert_cmpstr(present(f, memory), ==, "4MB");
    g_assert_cmpstr(present(f, &(Constant){"m:3", "n", .setting = "datestyle"}), ==, "iso");
    g_assert_cmpstr(replace(f, memory, "8MB", NULL, NULL), ==, "same\n");
    ASSERT_REFUSED(f, present(f, &(Constant){"m:3", "n", .setting = "mem"}),
                   "m:3: the present value of constant \"n\" is unknown\n"
                   "detail: The sample configuration has no such setting.\nhint: Give it as \"default\".");
}

int main(int argc, char **argv)
{
    fixture_init(&argc, &argv);
    fixture_add("/constant/define", test_defines);
    fixture_add("/constant/expression", test_expression_needs_a_default);
    fixture_add("/constant/literals", test_two_literals_on_a_line);
    fixture_add("/constant/matches", test_not_one_match);
    fixture_add("/constant/settings", test_settings);
    return g_test_run();
}
