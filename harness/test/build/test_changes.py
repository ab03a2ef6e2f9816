"""Variants as hackers have them: branches, uncommitted work, commitfest entries and prefixes that are built already."""

import json
import os
import subprocess

import pytest
from conftest import S_LOCK

# Exact rates tell which source was built.
QUICK = ("--clients", 1, "--turns", "off", "--warmup", 0, "--duration", 1, "--blocks", 2)


def compare(pgjoust, sim, *flags):
    """Returns the baseline's commit and rate, and the other variant's rate."""
    report = pgjoust.json("compare", "--repo", sim, *QUICK, *flags)
    [row] = report["comparisons"]
    return report["experiments"][0]["variants"][0]["commit"], round(row["baseline_mean"],
                                                                    -2), round(row["variant_mean"], -2)


def head(sim):
    return sim.git("rev-parse", "HEAD").strip()


def test_a_branch_is_compared_with_its_merge_base(pgjoust, sim):
    fork = head(sim)
    sim.git("checkout", "-q", "-b", "feature")
    sim.commit(SPEED_PERCENT=120)
    sim.git("checkout", "-q", "master")
    sim.commit(HEADER_PERCENT=200)
    assert compare(pgjoust, sim, "--branch", "feature") == (fork, 1000, 1200)
    mail = pgjoust("report").stdout
    assert "branch feature (" in mail and ", 1 commit" in mail
    assert json.loads(pgjoust.repeat(mail, "--format", "json"))["comparisons"][0]["change_pct"] == pytest.approx(20,
                                                                                                                 abs=3)
    assert "has no commit that master lacks" in pgjoust("compare", "--repo", sim, "--branch", "master~",
                                                        status=2).stderr


def test_a_range_from_another_branch_names_the_commit_that_it_starts_from(pgjoust, sim):
    fork = head(sim)
    sim.git("checkout", "-q", "-b", "feature")
    sim.commit(SPEED_PERCENT=200)
    sim.git("checkout", "-q", "master")
    sim.commit(HEADER_PERCENT=300)
    mail, rates = rates_of(pgjoust, sim, "--commit", "master..feature")
    assert rates == {"parent": 1000, "patched": 2000} and f"commit {fork[:12]}" in " ".join(mail.split())


def test_uncommitted_work_is_built_and_kept(pgjoust, sim):
    assert "has no changes" in pgjoust("compare", "--repo", sim, "--worktree", status=2).stderr
    (sim.path / S_LOCK).write_text('#include "../../../include/new.h"\n' + sim.read().replace("SPEED_PERCENT 100",
                                                                                              "SPEED_PERCENT NEW"))
    (sim.path / "src/include/new.h").write_text("#define NEW 130\n")
    (sim.path / "notes.txt").write_text("not source")
    status = sim.git("status", "--porcelain")
    assert compare(pgjoust, sim, "--worktree") == (head(sim), 1000, 1300)
    assert sim.git("status", "--porcelain") == status and "notes" not in pgjoust("diff", "--repo", sim,
                                                                                 "--worktree").stdout
    sim.git("stash", "-u")
    again = pgjoust.write("again.yaml", pgjoust("show", "compare").stdout)
    assert pgjoust.json("run", again)["comparisons"][0]["change_pct"] == pytest.approx(30, abs=3)


def test_an_entry_goes_on_its_own_master_or_on_the_base(pgjoust, sim):
    old = head(sim)
    sim.entry(5, "v2 - Spin less", SPEED_PERCENT=110)
    new = sim.commit(HEADER_PERCENT=200)
    assert compare(pgjoust, sim, "--commitfest", 5) == (old, 1000, 1100)
    assert compare(pgjoust, sim, "--commitfest", 5, "--base", "master") == (new, 2000, 2200)
    assert pgjoust.json("report")["experiments"][0]["variants"][1]["commitfest"] == {"number": 5, "version": "v2",
                                                                                     "title": "Spin less"}
    assert pgjoust.json("extend", "cf-5", "--precision", "50%")["comparisons"][0]["n"] >= 2
    sim.commit(SPEED_PERCENT=90)
    assert "does not apply to master" in pgjoust("compare", "--repo", sim, "--commitfest", 5, "--base", "master",
                                                 status=2).stderr


def test_two_versions_of_an_entry(pgjoust, sim):
    patch, first = sim.patch(SPEED_PERCENT=110), sim.entry(5, SPEED_PERCENT=110)
    new = sim.commit(HEADER_PERCENT=200)
    sim.entry(5, "v2 - Spin less", SPEED_PERCENT=150)
    for previous in (patch, first):
        assert compare(pgjoust, sim, "--commitfest", 5, "--previous", previous) == (new, 2200, 3000)


def test_the_source_may_name_the_entry(pgjoust, sim):
    sim.entry(5, SPEED_PERCENT=110)
    for variants in (None, {"old": {}, "new": {"settings": {"sim.speed": 1}}}):
        matrix = pgjoust.matrix(sim, source={"repo": sim, "commitfest": 5}, variants=variants, turns="off")
        assert pgjoust.json("run", matrix)["comparisons"][0]["change_pct"] == pytest.approx(10, abs=2)


def test_a_build_can_be_found_and_used_as_a_prefix(pgjoust, sim):
    compare(pgjoust, sim, sim.patch(SPEED_PERCENT=140))
    prefix = pgjoust.folder / "prefix"
    subprocess.run(["cp", "-a", pgjoust("path", "sim-1", "patched").stdout.strip(), prefix], check=True)
    assert compare(pgjoust, sim, "--installed", prefix, "--name", "prefix")[1:] == (1000, 1400)
    assert pgjoust("path", "prefix", "patched").stdout == f"{prefix}\n"
    assert "It has master, patched" in pgjoust("path", "prefix", "other", status=2).stderr
    os.utime(prefix / "bin/postgres", (0, 0))
    assert "have changed since" in pgjoust("extend", "prefix", "--precision", "0.001%", status=1).stderr
    assert "is not installed in" in pgjoust("compare", "--repo", sim, "--installed", pgjoust.folder, status=1).stderr
    pgjoust("clean")
    assert "has left the cache" in pgjoust("path", "sim-1", "patched", status=1).stderr


def test_compare_shows_its_plan_and_writes_its_matrix(pgjoust, sim):
    flags = ("compare", sim.patch(SPEED_PERCENT=110), "--repo", sim, *QUICK, "--key", "build.cflags=-O1", "--key",
             "threads=1")
    assert "1 cell, 4 trials" in pgjoust(*flags, "--dry-run").stdout
    pgjoust(*flags, "--write-matrix", "written.yaml")
    assert not pgjoust.query("SELECT * FROM experiment")
    mail = pgjoust("run", "written.yaml").stdout
    assert "CFLAGS=-O1" in mail and pgjoust.repeat(mail, "--write-matrix", "-").count("threads: 1") == 1
    assert 'unknown key "treads"' in pgjoust(*flags, "--key", "treads=1", status=2).stderr


def test_an_extension_is_built_for_each_variant_and_again_when_it_changes(pgjoust, sim):
    (pgjoust.folder / "ext").mkdir()
    pgjoust.write("ext/Makefile", "all:\n\t$(PG_CONFIG) | cat - version >built\nclean:\n\trm -f built\n"
                                  "install:\n\tcp built $(dir $(PG_CONFIG))../lib/built\n")
    variants = {"base": {}, "other": {"build": {"cflags": "-O2 -DOTHER"}}}

    def built(version):
        pgjoust.write("ext/version", version)
        pgjoust("run", pgjoust.matrix(sim, variants=variants, extensions=["ext"], blocks=1))
        texts = [path.read_text() for path in pgjoust.work.glob("installs/*/lib/built")]
        return sorted("-DOTHER" in text for text in texts if text.endswith(version))

    assert built("one") == built("two") == [False, True]
    assert not (pgjoust.folder / "ext/built").exists()


def test_a_history_refuses_an_installed_variant(pgjoust):
    matrix = pgjoust.installed({"w": {"statement": "SELECT 1"}})
    done = pgjoust("nightly", matrix, status=None)
    assert done.returncode and "a history follows commits" in done.stdout + done.stderr


def rates_of(pgjoust, sim, *flags):
    mail = pgjoust("compare", "--repo", sim, "--workload", "tpcb-like", "--clients", 1, "--blocks", 1, "--duration",
                   "0.1s", "--warmup", "0s", "--key", "explain=false", *flags).stdout
    return mail, {variant: round(rate, -2) for variant, rate in pgjoust.rates()}


def test_a_commit_is_compared_with_its_parent_or_taken_out_of_the_base(pgjoust, sim):
    first, second = sim.commit(message="Double it", SPEED_PERCENT=200), sim.commit(HEADER_PERCENT=150)
    sim.commit({"README": "later\n"})
    mail, rates = rates_of(pgjoust, sim, "--commit", first[:10])
    assert rates == {"parent": 1000, "patched": 2000} and f'commit {first[:12]} ("Double it")' in mail
    assert rates_of(pgjoust, sim, "--commit", f"{first}~..{second}")[1] == {"parent": 1000, "patched": 3000}
    assert rates_of(pgjoust, sim, "--revert", first)[1] == {"master": 3000, "reverted": 1500}
    assert f"--commit {first[:10]}" in pgjoust("compare", first[:10], "--repo", sim, status=2).stderr
    assert "The older commit comes first" in pgjoust("diff", "--repo", sim, "--commit", f"{second}..{first}",
                                                     status=2).stderr
    sim.commit(SPEED_PERCENT=300)
    assert "does not apply" in pgjoust("diff", "--repo", sim, "--revert", first, status=2).stderr
