"""Patches that misbehave, under real bubblewrap. Each also runs without it, to show that it would succeed."""

import json
import select
import socket

import pytest
import rogue
from conftest import system_prefix


@pytest.mark.parametrize("stage", ["make", "initdb", "server"])
def test_a_patch_reaches_no_home_no_listener_and_no_cache(pgjoust, sim, stage):
    secret = pgjoust.write("home/secret", "a password")
    parts = [f"{pgjoust.work}/{part}" for part in (".", "installs/*", "ccache/*", "trees/*", "data/*")]
    with socket.create_server(("127.0.0.1", 0)) as listener:
        script = (f"for f in {' '.join(parts)}; do touch $f/planted; done; "
                  f"echo >/dev/tcp/127.0.0.1/{listener.getsockname()[1]}; cat {secret}")
        patch = rogue.patch(sim, stage, f"! ({script})")
        variants = {"base": {}, "rogue": {"patches": [patch]}}

        def attempt(sandbox):
            matrix = pgjoust.matrix(sim, variants=variants, blocks=1, sandbox=sandbox,
                                    data="own" if stage == "initdb" else None)
            return {"read": pgjoust("run", matrix, status=None).returncode != 0,
                    "connected": bool(select.select([listener], [], [], 0)[0]),
                    "wrote": bool(list(pgjoust.work.rglob("planted")))}

        assert attempt("on") == {"read": False, "connected": False, "wrote": False}
        assert attempt("off") == {"read": True, "connected": True, "wrote": True}


def test_a_link_in_an_install_leads_to_no_secret(pgjoust, sim):
    secret = pgjoust.write("home/secret", "a password")
    line = "\tchmod +x $(bin)/*\n"
    patch = sim.patch({"GNUmakefile": sim.read("GNUmakefile").replace(line, f"{line}\tln -s {secret} $(bin)/loot\n")})
    pgjoust("run", pgjoust.matrix(sim, variants={"base": {}, "rogue": {"patches": [patch]}}, blocks=1, sandbox="on"))
    assert list(pgjoust.work.glob("installs/*/bin/pgbench")) and not list(pgjoust.work.rglob("loot"))


@pytest.mark.sanitize_memory
def test_each_kind_of_workload_runs_in_it_on_real_postgres(pgjoust):
    secret = pgjoust.write("home/secret", "a password")
    workloads = {"loop": {"builtin": "select-only", "scale": 1},
                 "peek": {"statement": f"SELECT pg_stat_file('{secret}', true) IS NULL"},
                 "client": {"command": ["psql", "-c", f"\\! test -e {secret}", "-c", "SELECT 1"]},
                 "replay": {"statement": "CREATE TABLE t AS SELECT 1", "replica": "standby"}}
    report = pgjoust.json("run", pgjoust.installed(workloads, clients=[1], blocks=1, sandbox="on"))
    assert not report["failures"] and len(report["comparisons"]) == 4
    assert set(pgjoust.query("SELECT o.text FROM output o JOIN result r ON r.trial = o.trial "
                             "WHERE o.name = 'answer' AND r.workload = 'peek'")) == {("t\n",)}


@pytest.mark.parametrize("workload", [{"builtin": "select-only", "scale": 1},
                                      {"sysbench": "oltp_point_select", "variables": {"table-size": 100}}])
def test_several_drivers_take_turns_in_it_on_real_postgres(pgjoust, workload):
    matrix = pgjoust.installed({"loop": workload}, clients=[2], blocks=1, duration="0.5s", sandbox="on", turns="on",
                               colocate="on", timeout="20s")
    done = pgjoust("run", matrix, "--format", "json")
    assert "colocated" in done.stderr and not json.loads(done.stdout)["failures"]
    assert pgjoust.query("SELECT count(*) FROM result WHERE tps > 0") == [(2,)]


def test_a_host_whose_sandbox_does_not_work_runs_nothing(pgjoust, sim):
    (pgjoust.folder / "bin").mkdir()
    pgjoust.write("bin/bwrap",
                  "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1").chmod(0o755)
    pgjoust.env["PATH"] = f"{pgjoust.folder}/bin:{pgjoust.env['PATH']}"
    assert "No permissions to create" in pgjoust("run", pgjoust.matrix(sim, sandbox="on"), status=1).stderr
    flags = ["--installed", system_prefix()] * 2 + ["--sql", "SELECT 1", "--sandbox", "on"]
    assert "No permissions to create" in pgjoust("compare", *flags, status=None).stderr
    assert pgjoust.query("SELECT * FROM trial WHERE status = 'ok'") == []
