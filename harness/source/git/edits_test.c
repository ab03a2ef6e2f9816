#include "harness/source/fixture.h"

/* f.c has two functions, each with three equal passages of six lines. The passages start at 3, 9, 15, 24, 30 and 36. */
static const char files[] = "for name in one two; do echo \"$name(void)\"; echo '{'\n"
                            "for i in 1 2 3; do printf '\\t%s();\\n' a b c d e f; done; echo '}'; done >f.c\n"
                            "echo all: >Makefile; echo 1 >a.dat; echo 1 >b.dat; printf '\\0a' >bin; commit";

/* The id of what a script changes in HEAD. */
static const char *id_of(Fixture *f, const char *script)
{
    const char *from = sh_line(f, "git rev-parse HEAD:");
    const char *to = sh_line(f, arena_printf(f->arena, "%s\ncommit; git rev-parse HEAD:", script));

    sh(f, "git reset -q --hard HEAD~");
    g_assert_true(open_source(f, path_of(f, "repo"), NULL));
    const char *id = arena_take(f->arena, source_change_id(f->source, from, to, &f->error));

    g_assert_no_error(f->error);
    return id;
}

static const char *const changes[] = {
    "sed -i '11a say(\"a b\");' f.c",
    "sed -i '12a say(\"a b\");' f.c",
    "sed -i '17a say(\"a b\");' f.c",
    "sed -i '32a say(\"a b\");' f.c",
    "sed -i '11a say(\"a  b\");' f.c",
    "sed -i '11a say(\"a b\"); /* Why. */' f.c",
    "sed -i '11a say(\"a b\");' f.c; chmod +x f.c",
    "sed -i '11a say(\"a b\");' f.c; touch empty",
    "sed -i 11d f.c",
    "sed -i 17d f.c",
    "printf '\\tx=1\\n' >>Makefile",
    "printf ' x=1\\n' >>Makefile",
    "echo 2 >a.dat",
    "printf 2 >a.dat",
    "printf '2\\r\\n' >a.dat",
    "echo 2 >b.dat",
    "chmod +x a.dat",
    "chmod +x b.dat",
    "rm a.dat",
    "rm b.dat",
    "mv a.dat c.dat",
    "mv a.dat d.dat",
    "rm a.dat; ln -s b.dat a.dat",
    "rm a.dat; ln -s bin a.dat",
    "printf '\\0b' >bin",
    "printf '\\0c' >bin",
    "printf '\\0b' >new",
    "printf '\\0c' >new",
};

static void test_each_change_has_its_own_id(Fixture *f)
{
    GPtrArray *ids = arena_list(f->arena);

    sh(f, files);
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        if (!list_add_once(ids, id_of(f, changes[i])))
            g_error("\"%s\" has the id of another change", changes[i]);
    }
}

static void test_only_nearby_lines_of_the_base_count(Fixture *f)
{
    sh(f, files);
    const char *first = id_of(f, "sed -i '32a x();' f.c; printf '\\0b' >bin");

    sh(f, "sed -i '1i int added;' f.c; echo 2 >a.dat; commit");
    g_assert_cmpstr(id_of(f, "sed -i '33a x();' f.c; printf '\\0b' >bin"), ==, first);
    sh(f, "sed -i '32s/b/B/' f.c; commit");
    g_assert_cmpstr(id_of(f, "sed -i '33a x();' f.c; printf '\\0b' >bin"), !=, first);
}

int main(int argc, char **argv)
{
    fixture_init(&argc, &argv);
    fixture_add("/edits/own-id", test_each_change_has_its_own_id);
    fixture_add("/edits/rebase", test_only_nearby_lines_of_the_base_count);
    return g_test_run();
}
