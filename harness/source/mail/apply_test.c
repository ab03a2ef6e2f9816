#include <string.h>

#include "harness/source/fixture.h"

#define REBASE "\nhint: Rebase the series, or use the base that it was made for."
#define CHANGE "@@ -1,3 +1,3 @@\n 1\n-2\n+two\n 3\n"
#define CREATE(path) "--- /dev/null\n+++ " path "\n@@ -0,0 +1 @@\n+new\n"

/* Gives the tree that a script makes, and leaves the change staged. */
static const char *stage(Fixture *f, const char *script)
{
    return sh_line(f, arena_printf(f->arena, "%s\ngit add -A; git write-tree", script));
}

static void assert_applies(Fixture *f, const char *names, const char *tree)
{
    const char *result = apply_files(f, names);

    g_assert_cmpstr(take_error(f), ==, NULL);
    g_assert_cmpstr(result, ==, tree);
}

static void test_git_forms(Fixture *f)
{
    static const char *const commands[] = {
        "git diff --cached --binary",
        "git diff --cached --binary --no-prefix",
        "git diff --cached --binary --no-renames -U0",
        "git diff --cached --binary -C -C -B",
        "git -c diff.mnemonicPrefix=true -c core.quotePath=false -c diff.suppressBlankEmpty=true diff --cached "
        "--binary",
        "git diff --cached --binary | sed 's/$/\\r/'",
        "git diff --cached --binary | sed 's/.$/& /'",
        "git diff --cached --binary | iconv -t UTF-16",
        "printf '\\357\\273\\277'; git diff --cached --binary",
        "echo From 1 Mon Sep 17 00:00:00 2001; echo Subject: A; echo; git diff --cached --binary",
        "git diff --cached",
    };

    sh(f, "mkdir d gone; seq 100 >a; seq 200 400 >one; seq 500 700 >two; echo >run; echo x >type; echo 1 >gone/a\n"
          ": >empty; seq 9 | sed 's/$/\\r/' >dos; seq 3000 | gzip -n >old.bin; cp old.bin d/gone.bin; echo f >folder; "
          "commit");

    const char *tree = stage(
        f,
        "cp a 'd/c \303\251\"'; sed -i 's/^50$//' a; printf 'end  ' >>a; mv one x; mv two one; mv x two; chmod +x run\n"
        "rm -r type gone empty d/gone.bin folder; ln -s a type; echo now >gone; mkdir folder; echo 1 >folder/a\n"
        ": >'d/also empty'; sed -i s/5/five/ dos; echo more >>old.bin; printf '\\0\\1' >new.bin");

    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        sh(f, arena_printf(f->arena, "(%s) >../p", commands[i]));
        if (!strstr(commands[i], "UTF-16"))
            assert_applies(f, "p", tree);
        else
            g_assert_nonnull(apply_files(f, "p")); /* which keeps no CRs */
    }
}

static void test_names_that_diff_writes(Fixture *f)
{
    static const char *const commands[] = {
        "cd ..; diff -ruN old new",
        "cd ..; TZ=EST5 diff -rcpN old new",
        "cd ..; LC_ALL=C diff -rcN ./old/ new/.",
        "cd ../new; diff -ruN ../old .",
        "cd ../new; diff -ruN \"$PWD/../old\" .",
        "cd ..; mkdir -p x/y; cp -r old new x/y; diff -ruN x/y/old x/y/new",
        "cd ../new; cp -r ../old/src src.orig; diff -ruN src.orig src",
        "cd ../new/src; diff -ruN ../../old/src .",
        "cd ..; git diff --no-index --no-renames old new",
        "cd ..; diff -ruN old new | expand",
    };

    sh(f, "mkdir -p src/lock; seq 9 >src/lock/spin.c; seq 9 >Makefile; seq 9 >src/Makefile; echo 1 >src/gone; commit\n"
          "mkdir ../old ../new; cp -r * ../old");

    const char *tree =
        stage(f, "sed -i s/5/five/ src/lock/spin.c src/Makefile; rm src/gone; echo n >src/a-new; cp -r * ../new");

    sh(f, "git reset -q --hard");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        sh(f, arena_printf(f->arena, "(%s) >../p || true; rm -rf ../new/src.orig", commands[i]));
        g_test_message("%s", commands[i]);
        assert_applies(f, "p", tree);
    }
}

static void test_locating(Fixture *f)
{
    static const char *const headers[] = {
        "--- spin.c.orig\n+++ spin.c\n",
        "--- src/lock/spin.c\n+++ /tmp/mine.c\n",
        "--- old\\src\\lock\\spin.c\n+++ new\\src\\lock\\spin.c\n",
        "Index: src/lock/spin.c\n=====\n--- spin.c\t(revision 4)\n+++ spin.c\t(working copy)\n",
        /* As PostgreSQL's git-external-diff wrote them. */
        "diff --git a/src/lock/spin.c b/src/lock/spin.c\nnew file mode 100644\n*** a/src/lock/spin.c\n--- "
        "b/src/lock/spin.c\n",
    };

    sh(f, "mkdir -p src/lock src/a; for i in src/lock/spin.c src/lock/m src/a/m top; do seq 3 >$i; done; commit");
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++) {
        const char *hunk = strstr(headers[i], "***")
                               ? "***************\n*** 1,3 ****\n  1\n! 2\n  3\n--- 1,3 ----\n  1\n! two\n  3\n"
                               : CHANGE;

        g_assert_cmpstr(
            read_file(f, apply_text(f, arena_printf(f->arena, "%s%s", headers[i], hunk)), "src/lock/spin.c"), ==,
            "1\ntwo\n3\n");
    }
    g_assert_true(g_str_has_prefix(take_notes(f), "p:1: took spin.c to be src/lock/spin.c\n"));

    const char *tree =
        apply_text(f, "? junk\nIndex: m\nRCS file: /cvs/pgsql/src/a/m,v\n--- m\t1.4\n+++ m\n" CHANGE CREATE("n"));

    g_assert_cmpstr(read_file(f, tree, "src/a/m"), ==, "1\ntwo\n3\n");
    g_assert_cmpstr(read_file(f, tree, "src/a/n"), ==, "new\n");
    ASSERT_REFUSED(f, apply_text(f, "--- m\n+++ m\n" CHANGE),
                   "p:1: m could be more than one file\ndetail: The tree has src/a/m and src/lock/m.\n"
                   "hint: Make the patch at the top of the tree.");
    ASSERT_REFUSED(f, apply_text(f, "--- a/contrib/top\n+++ b/contrib/top\n" CHANGE),
                   "p:1: the patch changes contrib/top, which does not exist" REBASE);
    take_notes(f);
    apply_text(f, "Only in new/src: extra.c\n--- old/top\n+++ new/top\n" CHANGE);
    g_assert_cmpstr(
        take_notes(f), ==,
        "p:1: the patch leaves out files that only one side has\ndetail: The first is in new/src: extra.c.\n"
        "hint: If they matter, make it with diff -N.\n");
}

static void test_refusals(Fixture *f)
{
    static const char *const cases[][2] = {
        {"", "p:1: the patch changes nothing\ndetail: It holds no diff."},
        {"Subject: [PATCH 0/1] A cover letter\n", "p:1: the patch changes nothing\ndetail: It holds no diff."},
        {"--- a/f\n+++ b/f\n@@ -2 +2 @@\n-2\n+2\n",
         "p:1: the patch changes nothing\ndetail: The files are the same after it."},
        {"<!DOCTYPE html>\n<pre>\n--- a/f\n", "p:1: this is a web page\nhint: Give the attachment, or the raw mail."},
        {"2c2\n< 2\n---\n> two\n", "p:1: this diff has no context\nhint: Make it with diff -u or git diff."},
        {"diff --cc f\n", "p:1: a merge's combined diff cannot be applied"},
        {"Binary files a/x and b/x differ\n",
         "p:1: the patch lacks a binary file's contents\nhint: Make it with git diff --binary."},
        {"diff --git a/x b/x\nnew file mode 100644\nindex 0000000..1234567\nBinary files /dev/null and b/x differ\n",
         "p:1: the patch lacks the contents of the binary file x\nhint: Make it with git diff --binary."},
        {"diff --git a/x b/x\nnew file mode 100644\nindex 0000000..1234567\nGIT binary patch\nliteral 1\nIcmZPo00001\n",
         "p:1: the binary change is damaged"},
        {"diff --git a/x b/x\nnew file mode 100644\nindex 0000000..1234567\n",
         "p:1: this file's change is missing\nhint: The patch is cut off."},
        {"diff --git a/x b/x\nnew file mode 160000\n", "p:1: mode 160000 is not a file's"},
        {"diff --git a/f b/f\n--- a/f\n+++ b/g\n" CHANGE, "p:1: the header names different files"},
        {CREATE("b/f"), "p:1: the patch creates f, which exists" REBASE},
        {CREATE("b/d"), "p:1: the patch creates d, which is a folder"},
        {CREATE("b/link/x"), "p:1: the patch creates link/x, but link is not a folder"},
        {CREATE("b/../x"), "p:1: the path b/../x is outside the tree"},
        {CREATE("/tmp/x"), "p:1: the path /tmp/x is outside the tree"},
        {CREATE("b/d/.GIT/config"), "p:1: the path b/d/.GIT/config is inside .git"},
        {"diff --git a/f b/../g\nrename from f\nrename to ../g\n", "p:1: the path ../g is outside the tree"},
        {"--- a/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-1\n",
         "p:1: the patch deletes f, which has other contents than it expects" REBASE},
        {"diff --git a/f b/f\ndeleted file mode 100644\n",
         "p:1: the patch deletes f, which has other contents than it expects" REBASE},
    };

    sh(f, "mkdir d; seq 3 >f; echo >d/a; ln -s d link; commit");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        ASSERT_REFUSED(f, apply_text(f, cases[i][0]), cases[i][1]);
    sh(f, "echo 4 >>f; git diff >../do; git diff -R >../undo; git checkout -q f");
    ASSERT_REFUSED(f, apply_files(f, "do undo"),
                   "do:1: the series changes nothing\ndetail: The files are the same after it.");
    ASSERT_REFUSED(f, apply_files(f, "do do"), "do:1: the change to f is already applied");
}

static void test_quoted_diffs(Fixture *f)
{
    /* Each prints what the message quotes. ../idea would apply. */
    static const char *const quotes[] = {
        "cat ../idea",
        "sed 's/^/    /' ../idea",
        "sed 's/^/> /' ../idea",
        "sed 1,2d ../idea; echo; echo Text",
        "sed 1,4d ../idea",
        "head -n -1 ../idea",
        "sed 's/ 1$/ gone/' ../idea",
        "echo ---; cat ../idea",
        "echo ---; echo ' 1 file changed'; echo; cat ../idea",
        "echo 'Binary files a and b differ'",
    };
    static const char *const forms[] = {
        "cat",
        "sed 's/$/\\r/'",
        "sed '/^ [fg].* |/d; /^ 2 files changed/d'",
        "(printf 'Content-Transfer-Encoding: base64\\n\\n'; sed '1,/^$/d' | base64)",
    };

    sh(f,
       "seq 3 >a; printf '1\\n--\\n' >f; echo 1 >g; commit; sed -i s/2/two/ a; git diff >../idea; git checkout -q a");
    /* The hunk of f ends in a line "---", just before the next diff. */
    const char *tree = stage(f, "echo 1 >f; echo 2 >g");

    for (size_t i = 0; i < G_N_ELEMENTS(quotes); i++) {
        sh(f, arena_printf(f->arena,
                           "(echo Title; echo; %s) | git commit -q --cleanup=verbatim -F -\n"
                           "git format-patch -1 --stdout >../whole; git reset -q --soft @~",
                           quotes[i]));
        /* Only git's own header shows which of two "---" is the end. */
        for (size_t k = 0; k < (strstr(quotes[i], "---") ? 2 : G_N_ELEMENTS(forms)); k++) {
            g_test_message("%s | %s", quotes[i], forms[k]);
            sh(f, arena_printf(f->arena, "%s <../whole >../p", forms[k]));
            assert_applies(f, "p", tree);
        }
    }
    sh(f, "git diff --cached >../real; git commit -qm Plain; git format-patch -1 --stdout --no-stat >../p\n"
          "git reset -q --hard @~");
    take_notes(f);
    assert_applies(f, "p", tree);
    sh(f, "(echo Subject: A; echo; cat ../real; echo ---; echo A signature) >../p");
    assert_applies(f, "p", tree);
    g_assert_cmpstr(take_notes(f), ==, "");
    sh(f, "(echo Subject: A; echo; cat ../idea; echo ---; cat ../real) >../p");
    assert_applies(f, "p", tree);
    g_assert_cmpstr(take_notes(f), ==, "p:3: left out the diff that the commit message quotes\n");
    for (int i = 0; i < 3; i++) {
        sh(f, arena_printf(f->arena, "(sed '/^$/q' ../whole; %s; echo; cat ../real) >../p",
                           (const char *[]){"cat ../idea", "cat ../idea; echo Text", "echo ---; cat ../idea"}[i]));
        g_assert_null(apply_files(f, "p"));
        g_assert_nonnull(strstr(take_error(f), "it is unclear whether the commit message only quotes this diff"));
    }
}

static void test_three_ways(Fixture *f)
{
    sh(f, "seq 30 >a; commit; git checkout -qb topic; sed -i s/^10$/ten/ a; commit; sed -i s/^20$/twenty/ a; commit\n"
          "git format-patch -q --base=master --numbered-files -o .. master; git checkout -q master\n"
          "git branch -qD topic; git reflog expire --expire=now --all; git prune\n"
          "sed -i 's/^8$/eight/; s/^22$/x/' a; commit");

    const char *tree = stage(f, "sed -i 's/^10$/ten/; s/^20$/twenty/' a");

    sh(f, "git reset -q --hard");
    assert_applies(f, "1 2", tree);
    g_assert_cmpstr(
        take_notes(f), ==,
        "1:10: merged a three ways, since it has changed\n2:10: merged a three ways, since it has changed\n");
    tree = stage(f, "git mv a b; commit; sed -i 's/^10$/ten/; s/^20$/twenty/' b");
    sh(f, "git reset -q --hard");
    assert_applies(f, "1 2", tree);
    g_assert_cmpstr(
        take_notes(f), ==,
        arena_printf(f->arena, "1: merged three ways from its base, %.12s\n", sh(f, "git rev-parse HEAD~2")));
}

/* Where context alone would take the wrong twin, or none. */
static void test_twins_and_their_base(Fixture *f)
{
    sh(f, "(echo a; seq 9; echo b; seq 9; echo c) >f; commit; sed -i 16s/5/five/ f; git diff >../p; git checkout -q f\n"
          "(seq 101 110; cat f) >g; mv g f; commit");

    const char *tree = stage(f, "sed -i 26s/5/five/ f");

    sh(f, "git reset -q --hard");
    assert_applies(f, "p", tree);
    sh(f, "sed -i 26s/5/other/ f; commit");
    g_assert_null(apply_files(f, "p"));
    g_assert_true(g_str_has_prefix(take_error(f), "p:1: the patch fits f, but perhaps not where it was meant to\n"));
}

static void test_last_fit(Fixture *f)
{
    sh(f, "export GIT_COMMITTER_DATE=2020-01-02T12:00:00Z; seq 3 >a; seq 3 >b; commit First; echo >c; commit Fits\n"
          "sed -i s/3/x/ b; commit Breaks; echo >d; commit; sed -i s/1/y/ a; commit; echo >e; commit");
    ASSERT_REFUSED(f, apply_text(f, "--- a\n+++ a\n" CHANGE "--- b\n+++ b\n" CHANGE),
                   arena_printf(f->arena,
                                "p:3: hunk 1 of a does not apply\ndetail: It expects \"1\" where line 1 has \"y\".\n"
                                "detail: The series last fitted commit %.12s (2020-01-02, \"Fits\").\n"
                                "detail: The next is %.12s (2020-01-02, \"Breaks\").\n"
                                "hint: Use %.12s as the base, or rebase the series.",
                                sh(f, "git rev-parse @~4"), sh(f, "git rev-parse @~3"), sh(f, "git rev-parse @~4")));
}

#define DOUBT(line)                                                                                                    \
    "p:1: the hunk of line 3 might be meant for another place in a\ndetail: The text at line " #line                   \
    " is much the same.\nhint: Check it with pgjoust diff.\n"

static void test_notes(Fixture *f)
{
    sh(f, "(echo; echo; seq 3) >a; commit");
    apply_text(f, "--- a\n+++ a\n@@ -1,3 +1,3 @@\n1\n-2\n+two\n3\n");
    g_assert_cmpstr(take_notes(f), ==,
                    "p:1: 1 hunk of a moved by 2 lines\np:1: repaired the white space of 1 hunk of a\n"
                    "hint: Added lines may differ from the author's in theirs. pgjoust diff shows them.\n");
    sh(f, "(seq 3; seq 3) >a; commit");
    apply_text(f, "--- a\n+++ a\n" CHANGE);
    g_assert_cmpstr(take_notes(f), ==, DOUBT(4));
    sh(f, "sed -i 1s/1/one/ a; commit");
    apply_text(f, "--- a\n+++ a\n" CHANGE);
    g_assert_cmpstr(take_notes(f), ==, "p:1: 1 hunk of a moved by 3 lines\n" DOUBT(1));
}

int main(int argc, char **argv)
{
    fixture_init(&argc, &argv);
    g_test_set_nonfatal_assertions();
    fixture_add("/apply/git-forms", test_git_forms);
    fixture_add("/apply/diff-names", test_names_that_diff_writes);
    fixture_add("/apply/locating", test_locating);
    fixture_add("/apply/refusals", test_refusals);
    fixture_add("/apply/quoted-diffs", test_quoted_diffs);
    fixture_add("/apply/three-ways", test_three_ways);
    fixture_add("/apply/twins", test_twins_and_their_base);
    fixture_add("/apply/last-fit", test_last_fit);
    fixture_add("/apply/notes", test_notes);
    return g_test_run();
}
