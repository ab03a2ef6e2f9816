#include "harness/matrix/matrix.h"

#include <string.h>

#include "harness/base/files.h"
#include "harness/base/text.h"

#define HEAD "source: pg\nvariants: {master: {}}\n"

static Arena *arena;
static const char *refusal; /* of the last load(), with the test's folder left out */

static const char *path_of(const char *name)
{
    return arena_printf(arena, "%s/%s", g_get_home_dir(), name);
}

static const char *without_folder(const char *text)
{
    GString *copy = g_string_new(text);

    g_string_replace(copy, path_of(""), "", 0);
    return arena_take(arena, g_string_free(copy, FALSE));
}

static void write_file(const char *name, const char *text)
{
    g_assert_true(files_write(path_of(name), text, strlen(text), 0644, NULL));
}

static Matrix *load(const char *yaml)
{
    g_autoptr(GError) error = NULL;

    write_file("m.yaml", yaml);

    Node *document = matrix_read(arena, path_of("m.yaml"), &error);
    Matrix *matrix = document ? matrix_bind(arena, document, g_get_home_dir(), NULL, &error) : NULL;

    g_assert_true(matrix ? !error : error_is(error, ERROR_INPUT));
    refusal = error ? without_folder(error->message) : NULL;
    return matrix;
}

static Matrix *accept_matrix(const char *yaml)
{
    Matrix *matrix = load(yaml);

    g_assert_cmpstr(refusal, ==, NULL);
    return matrix;
}

static const char *refuse(const char *yaml)
{
    g_assert_null(load(yaml));
    return refusal;
}

static const char *joined(const GPtrArray *words)
{
    return arena_take(arena, text_join(words, " "));
}

static const char *settings_of(const Matrix *matrix, const char *variant)
{
    return arena_take(arena, pairs_format(((VariantSpec *)named_find(matrix->variants, variant))->settings, " "));
}

static void test_defaults(void)
{
    const Matrix *matrix = accept_matrix(HEAD);
    const Workload *workload = list_at(matrix->workloads, 0);

    g_assert_cmpstr(matrix->name, ==, "m");
    g_assert_cmpstr(matrix->source.repo, ==, path_of("pg"));
    g_assert_cmpstr(joined(matrix->clients), ==, "1x 4x");
    g_assert_cmpstr(joined(((Host *)list_at(matrix->hosts, 0))->urls), ==, "local");
    g_assert_cmpstr(((Script *)list_at(workload->scripts, 0))->builtin, ==, "tpcb-like");
    g_assert_cmpint(matrix->turns, ==, SWITCH_AUTO);
    g_assert_cmpint(matrix->blocks.max, ==, 60);
    g_assert_cmpint(accept_matrix(HEAD "turns: off")->blocks.count, ==, 6);
    g_assert_cmpint(accept_matrix(HEAD "duration: 2")->blocks.count, ==, 6);
    g_assert_cmpint(accept_matrix(HEAD "turns: false\nblocks: {precision: 2%}")->blocks.max, ==, 20);
    g_assert_cmpfloat(accept_matrix(HEAD "turns: 50ms")->turn, ==, 0.05);
    g_assert_cmpfloat(matrix->duration, ==, 20);
    g_assert_cmpfloat(matrix->margin, ==, 0.02);
}

/* As an experiment is resumed: from the document and the stored files, with nothing on the disk. */
static void test_round_trip(void)
{
    g_autoptr(GError) error = NULL;

    write_file("in/s\xc3\xa9rie 1/0001-a.patch", "a");
    write_file("in/s\xc3\xa9rie 1/0002-b.patch", "b");
    write_file("in/q.sql", "SELECT 1");

    const Matrix *first = accept_matrix(
        "source: {repo: 'https://example.org/pg.git', base: master}\n"
        "variants:\n  master:\n  patched: {patches: in/s\xc3\xa9rie 1, constants: {cap: 8}, settings: {a.b: 'null'}}\n"
        "constants:\n  cap: {file: a.c, literal: 'Min(a, {})', values: {from: 64, to: 512, factor: 2}}\n"
        "  memory: {setting: work_mem, values: {from: 512MB, to: 1GB, step: 256MB}}\n"
        "workloads: {q: {script: ~//in/./q.sql, sweep: {over: scale, values: [1, 2]}}}\nblocks: {max: 30, precision: "
        "1%}\n");
    g_autofree char *yaml = node_to_yaml(first->document);

    files_remove(path_of("in"), NULL);

    const Matrix *again = matrix_bind(arena, node_parse(arena, yaml, "stored", NULL), "/", first->files, &error);

    g_assert_no_error(error);
    g_assert_cmpstr(arena_take(arena, node_to_yaml(again->document)), ==, yaml);
    g_assert_cmpstr(settings_of(again, "patched"), ==, "a.b=null");
    g_assert_cmpstr(joined(((Constant *)list_at(again->constants, 0))->values.list), ==, "64 128 256 512");
    g_assert_cmpstr(joined(((Constant *)list_at(again->constants, 1))->values.list), ==, "512MB 768MB 1024MB");
    g_assert_cmpstr(((Workload *)list_at(again->workloads, 1))->name, ==, "q scale=2");

    const InputFile *second = list_at(((VariantSpec *)list_at(again->variants, 1))->patches, 1);

    g_assert_cmpstr(arena_take(arena, text_decode(second->content)), ==, "b");
}

static void test_as_people_write(void)
{
    static const struct {
        const char *text;
        double seconds;
    } times[] = {{"20", 20}, {"20s", 20}, {"2 min", 120}, {"1h30m", 5400}, {"2 Minutes", 120}, {"1 hour 5 secs", 3605}};
    const Matrix *matrix = accept_matrix("\xef\xbb\xbf---\r\nsource: pg\r\nvariants:\r\n  a: {settings: {Fsync: off, "
                                         "jit: no, work_mem: 16GB}}\r\n---\r\n");

    g_assert_cmpstr(settings_of(matrix, "a"), ==, "fsync=off jit=no work_mem=16GB");
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
        g_assert_cmpfloat(accept_matrix(arena_printf(arena, HEAD "duration: %s", times[i].text))->duration, ==,
                          times[i].seconds);
    for (const char *const *size = (const char *const[]){"16GB", "16 gb", "16GiB", NULL}; *size; size++) {
        matrix = accept_matrix(arena_printf(arena, HEAD "hosts: {a: {url: local, cache_limit: %s}}", *size));
        g_assert_cmpfloat(((Host *)list_at(matrix->hosts, 0))->cache_limit, ==, 0x1p34);
    }
}

static void test_anchors_and_merge_keys(void)
{
    const Matrix *matrix = accept_matrix("source: pg\nx-a: &a {p: 1, q: 1}\nx-b: &b {q: 2, r: 2}\nvariants:\n"
                                         "  after: {settings: {<<: *a, q: 3}}\n"
                                         "  before: {settings: {q: 3, <<: *a}}\n"
                                         "  both: &v {settings: {<<: [*b, *a]}}\n"
                                         "  inline: {settings: {<<: &c {s: 1}, s: 2}}\n"
                                         "  kept: {settings: *c}\n"
                                         "  same: *v\n");

    g_assert_cmpstr(settings_of(matrix, "after"), ==, "p=1 q=3");
    g_assert_cmpstr(settings_of(matrix, "before"), ==, "q=3 p=1");
    g_assert_cmpstr(settings_of(matrix, "both"), ==, "q=2 r=2 p=1");
    g_assert_cmpstr(settings_of(matrix, "inline"), ==, "s=2");
    g_assert_cmpstr(settings_of(matrix, "kept"), ==, "s=1");
    g_assert_cmpstr(settings_of(matrix, "same"), ==, "q=2 r=2 p=1");
}

static void test_errors(void)
{
    static const char *const cases[][2] = {
        {"# nothing\n", "m.yaml:1: the matrix is empty"},
        {"- a\n", "m.yaml:1: this is not a matrix\ndetail: A matrix is a YAML map with \"source\" and \"variants\"."},
        {"source: pg\n", "m.yaml:1: \"variants\" is missing\ndetail: What is compared. The first is the baseline."},
        {HEAD "---\na: b\n", "m.yaml:3: a matrix is one YAML document, and this starts a second"},
        {HEAD "\n\001", "m.yaml:4: invalid YAML: control characters are not allowed"},
        {HEAD "settings:\n\ta: b\n",
         "m.yaml:4: invalid YAML: found character that cannot start any token\ndetail: That was while scanning for the "
         "next token that starts in line 4.\nhint: Indent with spaces; YAML does not allow tabs."},
        {"source:\xc2\xa0pg\nvariants: {}\n",
         "m.yaml:2: invalid YAML: mapping values are not allowed in this context\n"
         "hint: The file has no-break spaces, as text from a web page may. Use plain ones."},
        {HEAD "source: other\n", "m.yaml:3: key \"source\" is repeated\ndetail: It is also at m.yaml:1."},
        {"source: {repo: pg, bsae: a}\n", "m.yaml:1: unknown key \"bsae\"\ndetail: Valid here: repo, base, installed, "
                                          "commitfest.\nhint: Did you mean \"base\"?"},
        {HEAD "prewarm: buffer\n", "m.yaml:3: unknown prewarm \"buffer\"\ndetail: Valid here: os, buffers, none.\n"
                                   "hint: Did you mean \"buffers\"?"},
        {HEAD "name: \"a\\0b\"\n", "m.yaml:3: a value has a zero byte"},
        {HEAD "name: !include a\n", "m.yaml:3: unknown tag !include\nhint: Put text that starts with ! in quotes."},
        {HEAD "clients: &a [*a]\n",
         "m.yaml:3: alias *a has no anchor before it\nhint: Put text that starts with * in quotes."},
        {HEAD "settings: {<<: 1}\n", "m.yaml:3: \"<<\" takes a map, or a list of maps"},
        {HEAD "blocks: 1.9\n", "m.yaml:3: \"blocks\" must be a whole number, not \"1.9\""},
        {HEAD "blocks: -3\n", "m.yaml:3: \"blocks\" must be from 1 to 10000, not -3"},
        {HEAD "blocks: {count: -3}\n", "m.yaml:3: \"count\" must be from 1 to 10000, not -3"},
        {HEAD "blocks: [4]\n", "m.yaml:3: \"blocks\" takes a single value here"},
        {HEAD "hosts: {box: []}\n", "m.yaml:3: \"box\" is empty"},
        {HEAD "hosts: {box: [[a]]}\n", "m.yaml:3: \"box\" takes a single value here"},
        {HEAD "workloads: {w: ''}\n", "m.yaml:3: \"w\" has no value"},
        {HEAD "workloads: {w: {scripts: ['']}}\n", "m.yaml:3: \"scripts\" has no value"},
        {HEAD "workloads: {w: {background: [a]}}\n", "m.yaml:3: \"background\" takes a single value here"},
        {HEAD "workloads: {w: {cpus: [0, 1]}}\n", "m.yaml:3: \"cpus\" takes a single value here"},
        {HEAD "constants: {c: {values: [[1]]}}\n", "m.yaml:3: \"values\" takes a single value here"},
        {"source: [a]\n", "m.yaml:1: \"source\" takes a single value here"},
        {HEAD "duration: 1h30\n", "m.yaml:3: \"duration\" must be a time, such as 20s or 5min, not \"1h30\""},
        {HEAD "duration: 0\n", "m.yaml:3: \"duration\" must be from 0.1s to 86400s, not 0"},
        {HEAD "turns: 20\n", "m.yaml:3: \"turns\" must be auto, on, off, or a time from 5ms to 10s, not \"20\""},
        {HEAD "turns: 1s\nduration: 1s\n", "m.yaml:3: \"duration\" must hold at least two turns"},
        {HEAD "colocate: maybe\n", "m.yaml:3: \"colocate\" must be auto, on or off, not \"maybe\""},
        {HEAD "colocate: on\nturns: off\n", "m.yaml:3: \"colocate\" does not go with \"turns: off\""},
        {HEAD "colocate: on\nworkloads: {w: {builtin: select-only, cpus: 0}}\n",
         "m.yaml:3: workload \"w\" cannot be colocated, since it is pinned already"},
        {HEAD "turns: on\nworkloads: {w: {builtin: select-only, rate: 5}}\n",
         "m.yaml:3: workload \"w\" cannot be measured in turns, since a rate limit goes by the clock\nhint: With "
         "\"turns: auto\" its trials follow each other."},
        {HEAD "duration: 1.5\nturns: off\n", "m.yaml:3: \"duration\" must be whole seconds, as pgbench counts them"},
        {HEAD "margin: 2\n", "m.yaml:3: \"margin\" must be a percentage, such as 2%, not \"2\""},
        {HEAD "check: maybe\n", "m.yaml:3: \"check\" must be true or false, not \"maybe\""},
        {HEAD "clients:\n", "m.yaml:3: \"clients\" has no value"},
        {HEAD "clients: [8, 8]\n", "m.yaml:3: client count 8 is repeated"},
        {HEAD "settings: {port: 1}\n", "m.yaml:3: setting \"port\" is controlled by pgjoust"},
        {HEAD "settings: {jit: on, JIT: off}\n", "m.yaml:3: setting \"jit\" is repeated"},
        {HEAD "workloads: {w: {script: no.sql}}\n", "m.yaml:3: could not read no.sql: No such file or directory"},
        {HEAD "constants: {c: {file: a.c, define: C, values: [1, 1.0]}}\n",
         "m.yaml:3: value 1.0 of constant \"c\" is repeated"},
        {HEAD "constants: {c: {file: a.c, define: C, values: {from: 1, to: 1e9, step: 1}}}\n",
         "m.yaml:3: constant \"c\" has more than 1000 values"},
        {"source: pg\nvariants: {a: {patches: [{}]}}\n", "m.yaml:2: each of \"patches\" must be a path or a URL"},
        {"source: pg\nvariants: {a: {patches: 'http://example.invalid/a.patch'}}\n",
         "m.yaml:2: a patch's URL must be https\ndetail: The patch is built and run, and http lets others change it."},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_assert_cmpstr(refuse(cases[i][0]), ==, cases[i][1]);
}

static const char *repeat(const char *text, int count)
{
    GString *all = g_string_new(NULL);

    while (count-- > 0)
        g_string_append(all, text);
    return arena_take(arena, g_string_free(all, FALSE));
}

static void test_limits(void)
{
    const char *too_large = "m.yaml:1: the matrix is too large\n"
                            "detail: With aliases written out, the limits are 100000 values and 4 MB.";

    g_assert_cmpstr(refuse(repeat("[", 500000)), ==, "m.yaml:1: the matrix is nested more than 16 deep");
    g_assert_cmpstr(refuse(repeat("- a\n", 2001)), ==, "m.yaml:1: a list or map has more than 2000 entries");
    g_assert_cmpstr(refuse(repeat("#######\n", 140000)), ==,
                    "could not read m.yaml: File too large\ndetail: The limit is 1.0 MB.");
    g_assert_cmpstr(
        refuse(arena_printf(arena, "[&a [%s], &b [%s], [%s]]", repeat("x,", 99), repeat("*a,", 99), repeat("*b,", 99))),
        ==, too_large);
    g_assert_cmpstr(refuse(arena_printf(arena, "[&a %s, %s]", repeat("x", 100000), repeat("*a,", 99))), ==, too_large);
}

/* Makes a folder with these files. Gives the series and any note, or the error. */
static const char *choose(const char *names)
{
    g_auto(GStrv) list = g_strsplit(names, " ", -1);
    GPtrArray *found = arena_list(arena);

    files_remove(path_of("d"), NULL);
    for (char **name = list; *name; name++)
        write_file(arena_printf(arena, "d/%s", *name), "# quilt\nz -p1\n\nsub/a # why\n");

    const Matrix *matrix = load("source: pg\nvariants: {a: {patches: d}}\n");
    const GPtrArray *patches = matrix ? ((VariantSpec *)list_at(matrix->variants, 0))->patches : NULL;

    EACH (InputFile, file, patches)
        g_ptr_array_add(found, (void *)(without_folder(file->path) + 2));
    EACH (InputFile, file, patches) {
        if (file->note)
            g_ptr_array_add(found, arena_printf(arena, "| %s", without_folder(file->note)));
    }
    return matrix ? joined(found) : refusal;
}

#define NEWEST(taken, older) " | d: took the newest version\ndetail: Taken: " taken ".\ndetail: Left out: " older "."
#define NAME_THEM "\nhint: Name the files that you want, in their order."

static void test_folders(void)
{
    static const char *const cases[][2] = {
        {"100-a.patch 90-b.diff.gz README ._9-b.patch", "90-b.diff.gz 100-a.patch"},
        {"part100.patch part20.PATCH", "part20.PATCH part100.patch"},
        {"0001-protocol-v3.patch 0002-v4-too.patch", "0001-protocol-v3.patch 0002-v4-too.patch"},
        {"v9-0001-a.patch v9-0002-b.patch v10-0001-c.patch",
         "v10-0001-c.patch" NEWEST("v10-0001-c.patch", "v9-0001-a.patch, v9-0002-b.patch")},
        {"0001-a.patch v2-0001-a.patch", "v2-0001-a.patch" NEWEST("v2-0001-a.patch", "0001-a.patch")},
        {"x-v1-0002-a.patch x-v2-0001-a.patch", "x-v2-0001-a.patch" NEWEST("x-v2-0001-a.patch", "x-v1-0002-a.patch")},
        {"v1-a.patch v2-b.patch", "v2-b.patch" NEWEST("v2-b.patch", "v1-a.patch")},
        {"a.diff a_v2.diff", "a_v2.diff" NEWEST("a_v2.diff", "a.diff")},
        {"0001-a.patch nocfbot-b.patch", "0001-a.patch | d: left out what cfbot skips: nocfbot-b.patch"},
        {"series z sub/a unused.patch", "z sub/a"},
        {"0001-a.patch 0001-b.patch", "m.yaml:2: d: the order of the patches is unclear\n"
                                      "detail: 0001-a.patch has the same place as 0001-b.patch." NAME_THEM},
        {"0001-a.patch b.patch", "m.yaml:2: d: the order of the patches is unclear\n"
                                 "detail: b.patch has no number, unlike 0001-a.patch." NAME_THEM},
        {"README", "m.yaml:2: folder d has no *.patch or *.diff file"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_assert_cmpstr(choose(cases[i][0]), ==, cases[i][1]);
    choose("v1-0001-a.patch v2-0001-a.patch");

    const Matrix *named = accept_matrix("source: pg\nvariants: {a: {patches: [d/v2-0001-a.patch, d/v1-0001-a.patch]}}");

    g_assert_cmpint(list_length(named->files), ==, 2);
    g_assert_cmpstr(((InputFile *)list_at(named->files, 0))->note, ==,
                    "v1-0001-a.patch is of an older version than other patches of its series\n"
                    "hint: Give the folder to take only the newest.");
}

int main(int argc, char **argv)
{
    g_autoptr(Arena) all = arena = arena_new();

    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    g_test_add_func("/matrix/defaults", test_defaults);
    g_test_add_func("/matrix/round-trip", test_round_trip);
    g_test_add_func("/matrix/as-people-write", test_as_people_write);
    g_test_add_func("/matrix/anchors", test_anchors_and_merge_keys);
    g_test_add_func("/matrix/errors", test_errors);
    g_test_add_func("/matrix/limits", test_limits);
    g_test_add_func("/matrix/folders", test_folders);
    return g_test_run();
}
