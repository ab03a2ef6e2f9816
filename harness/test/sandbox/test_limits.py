"""What a sandbox may use, and what it needs of the host."""

import os
import pwd
import shutil

import conftest
import pytest
import rogue

LIMITS = {"memory": "200MB", "disk": "50MB", "processes": 60}
# Each stops by itself at several times the limit, and waits to be ended.
GREEDY = {"memory": "for i in 1 2 3 4; do perl -e '$x = 1 x 150e6; sleep 20' & done; wait",
          "files in memory": "for i in $(seq 30); do head -c 40M /dev/zero >/tmp/$i; done; sleep 20",
          "disk space": 'for i in $(seq 30); do head -c 40M /dev/zero >"$1"/$i; done; sleep 20',
          "hidden disk space": 'mkdir "$1"/d; cd "$1"/d; for i in $(seq 20 49); do eval "exec $i>$i"; done; chmod 0 .; '
                               'for i in $(seq 20 49); do head -c 40M /dev/zero >&$i; done; sleep 20',
          "files with no name": 'cd "$1"; for i in $(seq 20 49); do eval "exec $i>$i"; rm $i; '
                                'head -c 40M /dev/zero >&$i; done; sleep 20',
          "log": "head -c 200M /dev/zero",
          "processes": "perl -e 'for (1 .. 300) { $p = fork // die \"error: $!\"; $p or sleep 20, exit }'"}


@pytest.mark.parametrize("step, greed, message", [
    ("make", "memory", "used more than 200 MB of memory"),
    ("make", "disk space", "used more than 200 MB of memory"),
    ("make", "processes", "Resource temporarily unavailable"),
    ("server", "files in memory", "used more than 200 MB of memory"),
    ("server", "disk space", "used more than 50 MB of disk space"),
    ("server", "hidden disk space", "used more than 50 MB of disk space"),
    ("server", "files with no name", "used more than 50 MB of disk space"),
    ("server", "log", "not-started")])
def test_a_patch_that_takes_too_much_costs_only_itself(pgjoust, sim, step, greed, message):
    variants = {"base": {}, "rogue": {"patches": [rogue.patch(sim, step, GREEDY[greed])]}}
    said = pgjoust("run", pgjoust.matrix(sim, variants=variants, blocks=1, sandbox="on", sandbox_limits=LIMITS),
                   status=None).stderr
    assert message in said and "trying again" not in said
    assert pgjoust.query("SELECT variant FROM result") == [("base",)] * (step == "server")


def test_an_orphan_that_fails_is_no_crash(pgjoust):
    statement = "COPY (SELECT 1) TO PROGRAM 'cat >/dev/null; (sleep 0.02; exit 3) >/dev/null 2>&1 &'"
    report = pgjoust.json("run", pgjoust.installed({"w": {"statement": statement}}, blocks=1, sandbox="on"))
    assert not report["failures"] and len(report["comparisons"]) == 1


def test_a_set_up_reads_the_files_that_it_names_and_no_other(pgjoust):
    rows, secret = pgjoust.write("home/rows.csv", "5\n"), pgjoust.write("home/secret", "a password")
    workload = {"setup": f"CREATE TABLE t (x int); COPY t FROM '{rows}';\n\\! test ! -e {secret} || kill $PPID\n",
                "statement": "TABLE t"}
    pgjoust("run", pgjoust.installed({"w": workload}, blocks=1, sandbox="on"))
    assert set(pgjoust.query("SELECT text FROM output WHERE name = 'answer'")) == {("5\n",)}


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
def test_an_account_that_is_not_in_the_list_of_users(pgjoust, monkeypatch):
    stranger = max(user.pw_uid for user in pwd.getpwall() if user.pw_uid < 60000) + 1234
    monkeypatch.setattr(conftest, "PROGRAM", shutil.copy(conftest.PROGRAM, pgjoust.folder))
    for path in (pgjoust.folder / "cache").glob("**"):
        os.chown(path, stranger, stranger)
    report = pgjoust.json("run", pgjoust.installed({"w": {"statement": "SELECT 1"}}, blocks=1, sandbox="on"),
                          user=stranger, group=stranger, extra_groups=[])
    assert not report["failures"] and len(report["comparisons"]) == 1
