#include <string.h>

#include "harness/source/fixture.h"

static const char *file_url(Fixture *f, const char *name)
{
    return arena_printf(f->arena, "file://%s", path_of(f, name));
}

static void assert_base(Fixture *f, const char *rev)
{
    g_assert_no_error(f->error);
    g_assert_cmpstr(f->base.commit, ==, sh_line(f, arena_printf(f->arena, "git rev-parse '%s^{commit}'", rev)));
    g_assert_cmpstr(f->base.tree, ==, sh_line(f, arena_printf(f->arena, "git rev-parse '%s^{tree}'", rev)));
}

static void test_local(Fixture *f)
{
    sh(f, "echo 1 >a; commit; git tag -am One REL_1; git branch old; echo 2 >a; commit\n"
          "git clone -q --bare . ../bare.git; git clone -q . ../clone; git worktree add -q --detach ../linked");
    for (const char *const *repo = (const char *const[]){"repo", "bare.git", "clone", "linked", NULL}; *repo; repo++) {
        for (const char *const *rev = (const char *const[]){"REL_1", "old", "master~1", "HEAD", NULL}; *rev; rev++) {
            open_source(f, path_of(f, *repo), *rev);
            assert_base(f, *rev);
        }
        g_assert_cmpstr(read_file(f, f->base.tree, "a"), ==, "2\n");
    }
    open_source(f, path_of(f, "repo"), NULL);
    g_assert_cmpstr(f->base.label, ==, arena_printf(f->arena, "master (%.12s)", f->base.commit));
    g_assert_cmpstr(take_notes(f), ==, "");
}

static void test_bad_sources(Fixture *f)
{
    sh(f, "echo 1 >a; commit; echo text >../text");
    ASSERT_REFUSED(f, open_source(f, path_of(f, "repo"), "mastr"), "repo has no revision \"mastr\"");
    ASSERT_REFUSED(f, open_source(f, path_of(f, "none"), NULL), "source none does not exist");
    ASSERT_REFUSED(f, open_source(f, path_of(f, "text"), NULL),
                   "text is not a whole tarball: Unrecognized archive format");
    g_assert_false(open_source(f, file_url(f, "none"), NULL));
    g_assert_true(g_str_has_prefix(take_error(f), "could not fetch file://none: "));
}

static void test_checkout_is_only_read(Fixture *f)
{
    const char *snapshot = "find . -printf '%p %s %T@ %C@\\n' | sort";

    /* The patch gives objects that the repository has, loose and packed, and one that it lacks. */
    sh(f, "echo 1 >a; commit; git gc -q; echo 2 >b; commit; echo 3 >c; commit\n"
          "echo 2 >a; echo 1 >b; echo 4 >c; git diff >../p; touch a; echo 5 >untracked");

    const char *before = sh(f, snapshot), *tree = apply_files(f, "p");

    g_assert_cmpstr(read_file(f, tree, "c"), ==, "4\n");
    g_bytes_unref(source_archive(f->source, NULL, tree, NULL, &f->error));
    g_assert_cmpstr(take_notes(f), ==, "repo has uncommitted changes, which are not built\n");
    g_assert_cmpstr(sh(f, snapshot), ==, before);
}

static void test_url_is_cached_and_fetched_again(Fixture *f)
{
    sh(f, "echo 1 >a; commit; git tag -am One REL_1; git branch gone; git checkout -qb trunk; echo 2 >a; commit");
    open_source(f, file_url(f, "repo"), NULL);
    assert_base(f, "trunk");

    const char *first = arena_copy(f->arena, f->base.commit);

    source_resolve(f->source, "REL_1", &f->base, &f->error);
    assert_base(f, "REL_1");
    g_assert_cmpstr(take_notes(f), ==, "fetching file://repo\n");
    sh(f, "git branch -qD gone; git reset -q --hard HEAD~; echo 3 >a; commit");
    open_source(f, file_url(f, "repo"), "trunk");
    assert_base(f, "trunk");
    ASSERT_REFUSED(f, open_source(f, file_url(f, "repo"), "gone"), "file://repo has no revision \"gone\"");
    sh(f, "rm -rf .git");
    g_assert_true(open_source(f, file_url(f, "repo"), first));
    g_assert_cmpstr(read_file(f, f->base.tree, "a"), ==, "2\n");
}

static void test_tarball(Fixture *f)
{
    const char *tree = sh_line(f, "mkdir src; seq 50000 >src/a; echo 2 >'r\xc3\xa9 n'; chmod +x r*; ln -s src/a link\n"
                                  "ln src/a twin; commit; tar czf ../pg.tar.gz -C .. repo; tar cjf ../dot.tar.bz2 .\n"
                                  "head -c 9000 ../pg.tar.gz >../cut.tar.gz; git rev-parse HEAD:");

    for (int i = 0; i < 3; i++) {
        open_source(f, path_of(f, i ? "pg.tar.gz" : "dot.tar.bz2"), NULL);
        g_assert_no_error(f->error);
        g_assert_cmpstr(f->base.tree, ==, tree);
        g_assert_null(f->base.commit);
    }
    g_assert_cmpstr(take_notes(f), ==, "reading dot.tar.bz2\nreading pg.tar.gz\n");
    g_assert_cmpstr(f->base.label, ==,
                    arena_printf(f->arena, "pg.tar.gz (sha256 %.12s)", sh(f, "sha256sum ../pg.tar.gz")));
    ASSERT_REFUSED(f, open_source(f, path_of(f, "pg.tar.gz"), "master"),
                   "a tarball has no revision \"master\"\nhint: Leave it out, or use a git repository.");
    g_assert_false(open_source(f, path_of(f, "cut.tar.gz"), NULL));
    g_assert_true(g_str_has_prefix(take_error(f), "cut.tar.gz is "));
    sh(f, "truncate -s 64M big; tar cSf ../big.tar big");
    ASSERT_REFUSED(
        f, open_source(f, path_of(f, "big.tar"), NULL),
        "big.tar is too large when unpacked\ndetail: The limits are 100000 files, 64 MB each and 2048 MB in all.");
}

static bool commitfest(Fixture *f, const char *remote, int entry, Revision *tip)
{
    source_free(f->source);
    f->source = source_open(remote, &f->notifier, &f->error);
    Changes changes = {0};
    bool found = source_commitfest(f->source, entry, &changes, &f->error);

    f->base = changes.base;
    *tip = changes.tip;
    return found;
}

static void test_commitfest(Fixture *f)
{
    Revision tip;

    sh(f, "echo 1 >a; commit; git tag old; git checkout -qb cf/7; echo 2 >a; commit; echo 3 >a; commit '[CF 8] Flat'\n"
          "git branch cf/8; git reset -q --hard master; git merge -q --no-ff -m '[CF 7] v2 - Spin' cf/8\n"
          "git checkout -q master; echo 1 >b; commit");
    for (int url = 0; url < 2; url++) {
        commitfest(f, url ? file_url(f, "repo") : path_of(f, "repo"), 7, &tip);
        assert_base(f, "old");
        g_assert_cmpstr(read_file(f, tip.tree, "a"), ==, "3\n");
        g_assert_cmpstr(tip.label, ==, arena_printf(f->arena, "cf/7 (%.12s)", sh(f, "git rev-parse cf/7")));
    }
    g_assert_cmpstr(
        sh(f, "git -C \"$(find ../.. -name '*.git' -path '*/source/*')\" for-each-ref --format='%(refname)'"), ==,
        "refs/heads/cf/7\n");

    const char *commits[] = {arena_copy(f->arena, f->base.commit), arena_copy(f->arena, tip.commit)};

    sh(f, "git branch -qD cf/7");
    ASSERT_REFUSED(f, commitfest(f, file_url(f, "repo"), 7, &tip),
                   "file://repo has no branch cf/7\nhint: The number is the one in the entry's URL, after \"patch/\". "
                   "cfbot makes a branch only once the patches have applied.");
    sh(f, "rm -rf .git");
    for (int i = 0; i < 2; i++)
        g_assert_true(open_source(f, file_url(f, "repo"), commits[i]));
}

static void test_commitfest_without_a_merge(Fixture *f)
{
    Revision tip;

    sh(f, "echo 1 >a; commit; git tag stale; echo 1 >b; commit; git tag old; git branch cf/6\n"
          "git checkout -qb cf/7; echo 2 >a; commit; echo 3 >a; commit; git checkout -qb cf/8 old\n"
          "for n in 4 5; do echo $n >a; GIT_COMMITTER_NAME='Commitfest Bot' git commit -qam Part; done\n"
          "git checkout -q master; echo 2 >b; commit");
    for (int url = 0; url < 2; url++) {
        const char *repo = url ? file_url(f, "repo") : path_of(f, "repo");

        commitfest(f, repo, 7, &tip);
        assert_base(f, "old");
        g_assert_nonnull(strstr(take_notes(f), "the 2 commits that master lacks"));
        g_assert_false(commitfest(f, repo, 6, &tip));
        g_assert_nonnull(strstr(take_error(f), "has no patches"));
    }
    sh(f, "git reset -q --hard stale");
    commitfest(f, path_of(f, "repo"), 8, &tip);
    assert_base(f, "old");
}

static void test_commitfest_on_any_remote(Fixture *f)
{
    Revision tip;

    sh(f, "echo 1 >a; commit; git checkout -q --detach\n"
          "for at in a:2030 cfbot:2032 z:2031; do echo $at >a; GIT_COMMITTER_DATE=${at#*:}-01-01T00:00:00 git commit "
          "-qam Part\n"
          "git update-ref refs/remotes/${at%:*}/cf/7 HEAD; done");
    commitfest(f, path_of(f, "repo"), 7, &tip);
    assert_base(f, "master");
    g_assert_cmpstr(read_file(f, tip.tree, "a"), ==, "cfbot:2032\n");
    g_assert_nonnull(strstr(take_notes(f), "took branch cfbot/cf/7, which differs from z/cf/7"));
    sh(f, "git branch -q --no-track cf/7 a/cf/7");
    commitfest(f, path_of(f, "repo"), 7, &tip);
    g_assert_cmpstr(read_file(f, tip.tree, "a"), ==, "a:2030\n");
}

static void test_newer_checkouts(Fixture *f)
{
    static const char *const changes[] = {
        "git update-index --split-index", "git sparse-checkout set in", "git sparse-checkout set --sparse-index in",
        "git config core.repositoryformatversion 1; git config extensions.relativeWorktrees true", NULL};

    sh(f, "mkdir in out; echo 1 >in/a; echo 1 >out/a; commit");
    for (const char *const *change = changes; *change; change++) {
        sh(f, arena_printf(f->arena, "rm -rf ../copy; git clone -q . ../copy; cd ../copy; %s", *change));
        g_assert_true(open_source(f, path_of(f, "copy"), NULL));
        g_assert_cmpstr(read_file(f, f->base.tree, "out/a"), ==, "1\n");
        g_assert_cmpstr(take_notes(f), ==, "");
        sh(f, "echo 22 >../copy/in/a");
        g_assert_true(open_source(f, path_of(f, "copy"), NULL));
        g_assert_cmpstr(take_notes(f), ==, "copy has uncommitted changes, which are not built\n");
    }
    sh(f, "git config core.repositoryformatversion 1; git config extensions.refStorage reftable");
    g_assert_false(open_source(f, path_of(f, "repo"), NULL));
    g_assert_true(g_str_has_prefix(take_error(f),
                                   "repo keeps its branches in the reftable format, which libgit2 cannot "
                                   "read\nhint: Convert it with \"git refs migrate"));
}

int main(int argc, char **argv)
{
    fixture_init(&argc, &argv);
    fixture_add("/repository/local", test_local);
    fixture_add("/repository/bad", test_bad_sources);
    fixture_add("/repository/only-read", test_checkout_is_only_read);
    fixture_add("/repository/url", test_url_is_cached_and_fetched_again);
    fixture_add("/repository/tarball", test_tarball);
    fixture_add("/repository/commitfest", test_commitfest);
    fixture_add("/repository/commitfest-without-merge", test_commitfest_without_a_merge);
    fixture_add("/repository/commitfest-remotes", test_commitfest_on_any_remote);
    fixture_add("/repository/newer-checkouts", test_newer_checkouts);
    return g_test_run();
}
