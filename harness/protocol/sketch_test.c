#include "harness/protocol/sketch.h"

#include <glib.h>
#include <string.h>

/* Rows "N|0", of which every so many-th is "N|1". */
static Sketch *sketch_of(int count, int every)
{
    Sketch *sketch = g_new0(Sketch, 1), *copy = g_new0(Sketch, 1);
    Buffer text = {0};

    for (int i = 1; i <= count; i++) {
        char row[32];

        sketch_add(sketch, row, (size_t)g_snprintf(row, sizeof row, "%d|%d", i, i % every == 0));
    }
    sketch_write(sketch, &text);
    g_assert_true(sketch_read(text.data, copy));
    g_assert_false(sketch_read(text.data + 1, sketch));
    buffer_clear(&text);
    g_free(sketch);
    return copy;
}

static void test_rows_that_differ_are_found_however_many(void)
{
    g_autofree Sketch *plain = sketch_of(100000, G_MAXINT);

    for (int every = 77777; every > 1; every /= 40) {
        g_autofree Sketch *changed = sketch_of(100000, every);
        Buffer rows = {0};

        sketch_subtract(changed, changed, &rows);
        g_assert_cmpuint(rows.size, ==, 0);
        sketch_subtract(changed, plain, &rows);
        g_assert_cmpuint(rows.size, >, 0);
        for (char *row = rows.data; *row; row += strlen("|1\n")) {
            g_assert_cmpint(g_ascii_strtoll(row, &row, 10) % every, ==, 0);
            g_assert_true(g_str_has_prefix(row, "|1\n"));
        }
        buffer_clear(&rows);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/sketch/rows_that_differ_are_found_however_many", test_rows_that_differ_are_found_however_many);
    return g_test_run();
}
