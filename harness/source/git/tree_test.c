#include "harness/base/files.h"
#include "harness/source/fixture.h"

/* Gives the tree that master~1 has, and leaves master's as the base. */
static const char *make_two_trees(Fixture *f)
{
    const char *old = sh_line(f, "mkdir d; echo 1 >d/a; echo 1 >same; echo 1 >gone; echo 1 >run; ln -s ../same d/link\n"
                                 "ln -s /outside far; commit; git rev-parse HEAD:\n"
                                 "echo 2 >d/a; rm gone; chmod +x run; printf 'a\\0b' >'n\xc3\xa9 w'; commit");

    g_assert_true(open_source(f, path_of(f, "repo"), NULL));
    return old;
}

static void save_archive(Fixture *f, const char *base, const char *name, GPtrArray *deleted)
{
    g_autoptr(GBytes) bytes = source_archive(f->source, base, f->base.tree, deleted, &f->error);

    g_assert_no_error(f->error);
    g_assert_true(files_write(path_of(f, name), g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), 0644, NULL));
}

static void test_archive(Fixture *f)
{
    const char *old = make_two_trees(f), *list = "rm -rf ../x; mkdir ../x; cd ../x; tar xpzf ../out.tgz\n"
                                                 "find . ! -type d -printf '%P %y %m %s %Ts\\n' | LC_ALL=C sort";
    g_autoptr(GPtrArray) deleted = g_ptr_array_new_with_free_func(g_free);

    save_archive(f, NULL, "out.tgz", NULL);
    g_assert_cmpstr(sh(f, list), ==,
                    "d/a f 644 2 1577836800\nd/link f 644 2 1577836800\nn\xc3\xa9 w f 644 3 1577836800\n"
                    "run f 755 2 1577836800\nsame f 644 2 1577836800\n");
    open_source(f, path_of(f, "repo"), NULL);
    save_archive(f, NULL, "again.tgz", NULL);
    sh(f, "cmp ../out.tgz ../again.tgz");
    save_archive(f, old, "out.tgz", deleted);
    g_assert_cmpstr(sh(f, list), ==,
                    "d/a f 644 2 1577923200\nn\xc3\xa9 w f 644 3 1577923200\nrun f 755 2 1577923200\n");
    g_assert_cmpint(deleted->len, ==, 1);
    g_assert_cmpstr(deleted->pdata[0], ==, "gone");
}

static void test_git_applies_the_diff(Fixture *f)
{
    const char *old = make_two_trees(f);
    g_autoptr(GString) diff = source_diff(f->source, old, f->base.tree, &f->error);

    write_file(f, "p", diff->str);
    g_assert_cmpstr(sh_line(f, "git checkout -q HEAD~; git apply --index ../p; git write-tree"), ==, f->base.tree);
}

static void test_write(Fixture *f)
{
    g_autoptr(GString) text = g_string_new("3\n");

    make_two_trees(f);
    g_assert_cmpstr(source_write(f->source, f->base.tree, "run", text, &f->error), ==,
                    sh_line(f, "echo 3 >run; git add run; git write-tree"));
    g_assert_true(source_has(f->source, f->base.tree, "d"));
    g_assert_null(source_read(f->source, f->base.tree, "d"));
    g_assert_false(source_has(f->source, f->base.tree, "gone"));
}

static const char *format_with(Fixture *f, const char *path, const char *text)
{
    g_autoptr(GString) content = g_string_new(text);

    return source_data_format(f->source, source_write(f->source, f->base.tree, path, content, &f->error));
}

static void test_data_format(Fixture *f)
{
    static const char *const deciding[] = {"src/include/catalog/pg_proc.dat",
                                           "src/backend/access/transam/multixact.c",
                                           "src/include/pgstat.h",
                                           "src/include/storage/checksum_block_internal.h",
                                           "src/backend/utils/adt/numeric.c",
                                           "src/include/utils/jsonb.h",
                                           "src/backend/utils/cache/relmapper.c",
                                           "src/backend/access/nbtree/nbtsplitloc.c",
                                           "src/backend/nodes/outfuncs.c",
                                           "src/common/pg_lzcompress.c",
                                           "contrib/hstore/hstore_io.c",
                                           "contrib/amcheck/amcheck--1.0.sql",
                                           "src/bin/initdb",
                                           NULL};
    static const char *const others[] = {"src/backend/storage/lmgr/lwlock.c",
                                         "src/backend/utils/adt/like_match.c",
                                         "src/backend/utils/adt/selfuncs.c",
                                         "src/backend/access/nbtree/README",
                                         "src/backend/access/nbtree/nbtsearch.c",
                                         "src/backend/nodes/bitmapset.c",
                                         "src/common/stringinfo.c",
                                         "src/include/storage/lwlock.h",
                                         "contrib/hstore/expected/hstore.out",
                                         "contrib/postgres_fdw/deparse.c",
                                         "src/backend/utils/misc/postgresql.conf.sample",
                                         "configure",
                                         NULL};

    make_two_trees(f);
    const char *base = source_data_format(f->source, f->base.tree);

    for (const char *const *path = deciding; *path; path++)
        g_assert_cmpstr(format_with(f, *path, "# new\n"), !=, base);
    for (const char *const *path = others; *path; path++)
        g_assert_cmpstr(format_with(f, *path, "# new\n"), ==, base);
    base = format_with(f, "configure", "PACKAGE_VERSION='18.1'\nblocksize=8\n");
    g_assert_cmpstr(format_with(f, "configure", "PACKAGE_VERSION='18.2'\nblocksize=8\nmore\n"), ==, base);
    g_assert_cmpstr(format_with(f, "configure", "PACKAGE_VERSION='19.1'\nblocksize=8\n"), !=, base);
    g_assert_cmpstr(format_with(f, "configure", "PACKAGE_VERSION='18.1'\nblocksize=4\n"), !=, base);
}

int main(int argc, char **argv)
{
    fixture_init(&argc, &argv);
    fixture_add("/tree/archive", test_archive);
    fixture_add("/tree/diff", test_git_applies_the_diff);
    fixture_add("/tree/write", test_write);
    fixture_add("/tree/data-format", test_data_format);
    return g_test_run();
}
