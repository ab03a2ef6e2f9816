/* Which folders and lists of patches make a whole series. */
#include <string.h>

#include "harness/base/files.h"
#include "harness/matrix/matrix.h"

typedef struct {
    const char *files;   /* in the folder d. After a name, "=2/3" gives its subject's numbers. */
    const char *patches; /* as the matrix gives them */
    const char *outcome; /* a pattern for the error, or for the number of patches and any note */
} Case;

static const char *outcome_of(Arena *arena, const Case *one)
{
    g_auto(GStrv) names = g_strsplit(one->files, " ", -1);
    g_autoptr(GError) error = NULL;
    const char *home = g_get_home_dir(), *path = arena_printf(arena, "%s/m.yaml", home);
    const char *yaml = arena_printf(arena, "source: pg\nvariants: {a: {patches: [%s]}}\n", one->patches);

    files_remove(arena_printf(arena, "%s/d", home), NULL);
    for (GStrv name = names; *name; name++) {
        int length = (int)strcspn(*name, "=");
        const char *text = strcmp(*name, "series") == 0 ? "0003-c.patch\n0001-a.patch\n"
                                                        : arena_printf(arena, "Subject: [PATCH %s] A\n",
                                                                       *name + length + ((*name)[length] != 0));

        g_assert_true(
            files_write(arena_printf(arena, "%s/d/%.*s", home, length, *name), text, strlen(text), 0644, NULL));
    }
    g_assert_true(files_write(path, yaml, strlen(yaml), 0644, NULL));
    const Matrix *matrix = matrix_bind(arena, matrix_read(arena, path, NULL), home, NULL, &error);

    if (!matrix)
        return arena_printf(arena, "error: %s", error->message);
    const GPtrArray *patches = ((VariantSpec *)list_at(matrix->variants, 0))->patches;
    const char *note = ((InputFile *)list_at(patches, 0))->note;

    /* What was accepted once must be accepted again from the stored files, without the folder. */
    files_remove(arena_printf(arena, "%s/d", home), NULL);
    g_assert_nonnull(matrix_bind_stored(arena, matrix->document, matrix->files, NULL));
    return note ? arena_printf(arena, "%u, %s", patches->len, note) : arena_printf(arena, "%u", patches->len);
}

static void check(const Case *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        g_autoptr(Arena) arena = arena_new();
        const char *outcome = outcome_of(arena, &cases[i]);

        if (!g_pattern_match_simple(cases[i].outcome, outcome)) {
            g_printerr("%s as [%s]\nexpected: %s\n     got: %s\n", cases[i].files, cases[i].patches, cases[i].outcome,
                       outcome);
            g_test_fail();
        }
    }
}

#define LACKS(what) "error: *: the series lacks patch " what "\nhint: Get the whole series.*"

static void test_a_missing_patch(void)
{
    static const Case cases[] = {
        {"0001-a.patch 0003-c.patch", "d", LACKS("2, which comes before 0003-c.patch")},
        {"1-a.diff 3-c.diff", "d", LACKS("2, *")},
        {"x-part1.diff x-part3.diff", "d", LACKS("2, *")},
        {"x_1.diff x_3.diff", "d", LACKS("2, *")},
        {"x-1of3.diff x-3of3.diff", "d", LACKS("2 of 3, *")},
        {"1-of-3.diff 2-of-3.diff", "d", LACKS("3 of 3, *")},
        {"01-a.diff 03-c.diff", "d", LACKS("2, *")},
        {"0002-b.patch", "d", LACKS("1, *")},
        {"0001-a.patch=1/3 0002-b.patch=2/3", "d", LACKS("3 of 3, which comes after 0002-b.patch")},
        {"a.eml=1/3 c.eml=3/3", "d", LACKS("2 of 3, *")},
        {"0001-a.patch=1/3 0002-c.patch=3/3", "d", LACKS("2 of 3, *")},
        {"v1-0001-a.patch v1-0002-b.patch v2-0002-b.patch", "d", LACKS("1, *")},
        {"v2-0001-a.patch=1/2 nocfbot-v1-0002-b.patch", "d", LACKS("2 of 2, *")},
        {"0001-a.patch 0003-c.patch nocfbot-0004-d.patch", "d", LACKS("2, *")},
        {"0001-a.patch 0003-c.patch", "d/0001-a.patch, d/0003-c.patch", LACKS("2, *")},
        {"0000-z.patch=0/2 0001-a.patch=1/2", "d/0000-z.patch, d/0001-a.patch", LACKS("2 of 2, *")},
        {"v1-0002-b.patch v2-0000-z.patch v2-0001-a.patch v2-0003-c.patch 0001-other.patch",
         "d/v2-0001-a.patch, d/v2-0003-c.patch", LACKS("2, *")},
    };

    check(cases, G_N_ELEMENTS(cases));
}

static void test_a_part_on_purpose(void)
{
    static const Case cases[] = {
        {"0002-b.patch=2/3", "d/0002-b.patch", "1, *the series lacks patch 3 of 3*"},
        {"0001-a.patch=1/3 0002-b.patch=2/3 0003-c.patch=3/3", "d/0001-a.patch, d/0002-b.patch", "2, *lacks patch 3*"},
        {"0001-a.patch 0002-b.patch 0003-c.patch", "d/0001-a.patch, d/0003-c.patch", "2, *lacks patch 2*"},
        {"0001-a.patch 0003-c.patch series", "d", "2, *lacks patch 2*"},
        {"0001-a.patch=1/2 nocfbot-0002-b.patch", "d", "1, *left out what cfbot skips*"},
        {"0001-a.patch=1/2 0002-b.patch.txt", "d", "1, *lacks patch 2*"},
        {"0000-z.patch=0/2 0001-a.patch=1/2 0002-b.patch=2/2", "d", "3"},
        {"0001-a.patch 0002-b.patch=2/2 0003-c.patch=1/1", "d", "3"},
        {"0001-a.patch=1/2 0002-b.patch=2/2 0003-c.patch=1/2 0004-d.patch=2/2", "d", "4"},
        {"x-1of2.diff x-2of2.diff", "d", "2"},
        {"x-part1.diff x-part2.diff", "d", "2"},
        {"2-phase.diff", "d", "1"},
        {"1-a.diff 64-bit.diff", "d", "2"},
        {"0010-a.patch 0020-b.patch 0050-c.patch", "d", "3"},
    };

    check(cases, G_N_ELEMENTS(cases));
}

#define DATED "error: *: the patches seem to be of two dated versions\n*"

static void test_dated_versions(void)
{
    static const Case cases[] = {
        {"spin-20240115.patch spin-20240301.patch", "d", DATED},
        {"spin-20240115.patch spin-20240301.patch", "d/spin-20240115.patch, d/spin-20240301.patch", DATED},
        {"2024-01-15-spin.diff 2025-03-01-less-spin.diff", "d", DATED},
        {"spin_15.01.2024.diff spin_01.03.2024.diff", "d", DATED},
        {"spin-240115.diff spin-240301.diff", "d", DATED},
        {"spin-15jan.diff spin-March1.diff", "d", DATED},
        {"spin.diff spin-20240301.diff", "d", DATED},
        {"spin-20240301a.diff spin-20240301b.diff", "d", DATED},
        {"spin-202403010930.diff spin-202403011745.diff", "d", DATED},
        {"20240115-0001-a.patch 20240301-0002-b.patch", "d", DATED},
        {"v3-0001-a.patch v20240301-0001-a.patch", "d", DATED},
        {"v20240115-0001-a.patch v20240301-0001-a.patch", "d", "1, *took the newest version*"},
        {"v1-spin-20240301.patch v2-spin-20240115.patch", "d", "1, *took the newest version*"},
        {"20240301-0001-a.patch 20240301-0002-b.patch", "d", "2"},
        {"a-20240301.patch b-20240301.patch", "d", "2"},
        {"0001-Use-tzdata-20240115.patch 0002-Undo-20230301.patch", "d", "2"},
        {"mark1.diff decode2.diff may-spin.diff", "d", "3"},
    };

    check(cases, G_N_ELEMENTS(cases));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    g_test_add_func("/series/a-missing-patch", test_a_missing_patch);
    g_test_add_func("/series/a-part-on-purpose", test_a_part_on_purpose);
    g_test_add_func("/series/dated-versions", test_dated_versions);
    return g_test_run();
}
