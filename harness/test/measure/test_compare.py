"""compare, run, plan and the commands on stored experiments, as a user meets them."""

import csv
import io
import json
import re
import signal

import jsonschema
import pytest
import yaml
from conftest import ROOT, S_LOCK, near, wait_until

SHORT = ("--clients", "1,2", "--warmup", "0")
EXACT = (*SHORT, "--duration", "1", "--turns", "off")


def statuses(pgjoust):
    return [status for (status,) in pgjoust.query("SELECT status FROM trial ORDER BY key")]


def test_compare_finds_a_change_and_leaves_the_checkout_alone(pgjoust, sim):
    patch = sim.patch(SPEED_PERCENT=110)
    (sim.path / "notes.txt").write_text("mine")
    before = {path: path.read_bytes() for path in sim.path.rglob("*") if path.is_file()}
    # No pilot run succeeds, so pgbench times itself.
    done = pgjoust("compare", patch, *SHORT, "--duration", 1, "--set", "sim.turns=0", "--max-blocks", 9, "--seed", 5,
                   cwd=sim)
    assert {path: path.read_bytes() for path in sim.path.rglob("*") if path.is_file()} == before
    assert "the patch is faster in both rows" in done.stdout and "\033" not in done.stderr
    assert max(map(len, done.stdout.splitlines())) <= 72
    rows = pgjoust.json("report")["comparisons"]
    assert [(row["clients"], row["n"], round(row["change_pct"])) for row in rows] == [(1, 4, 10), (2, 4, 10)]
    table = list(csv.DictReader(io.StringIO(pgjoust("report", "--format", "csv").stdout)))
    assert [float(row["low_pct"]) for row in table] == pytest.approx([row["low_pct"] for row in rows])
    assert pgjoust.query("SELECT count(*), count(DISTINCT block) FROM result") == [(16, 4)]
    assert pgjoust.query("SELECT count(*) FROM output JOIN result USING (trial) "
                         "WHERE name = 'stdout' AND text LIKE '%tps = %'") == [(16,)]


@pytest.mark.parametrize("percent, status", [(80, 3), (99, 0), (120, 0)])
def test_only_a_loss_beyond_the_margin_fails_the_gate(pgjoust, sim, percent, status):
    flags = EXACT if percent == 99 else (*SHORT, "--duration", "0.2s")
    report = pgjoust.json("compare", sim.patch(SPEED_PERCENT=percent), "--repo", sim, *flags, "--blocks", 8,
                          "--seed", 1, "--fail-on-regression", status=status)
    assert [row["change_pct"] for row in report["comparisons"]] == [near(percent - 100)] * 2
    assert {row["verdict"] for row in report["comparisons"]} == {"slower" if percent < 100 else "faster"}


def test_every_kind_of_variant_and_a_second_run_that_builds_nothing(pgjoust, sim):
    base = sim.git("rev-parse", "HEAD").strip()
    sim.git("checkout", "-q", "-b", "other")
    sim.commit(SPEED_PERCENT=120)
    matrix = pgjoust.matrix(sim, constants={"speed": {"file": S_LOCK, "define": "SPEED_PERCENT"}}, variants={
        "base": {}, "same": {}, "rev": {"rev": "other"}, "setting": {"settings": {"sim.speed": 0.5}},
        "constant": {"constants": {"speed": 130}}, "flags": {"build": {"cflags": "-O0"}}}, turns="off")
    report = pgjoust.json("run", matrix)
    changes = {row["variant"]: row["change_pct"] for row in report["comparisons"]}
    assert changes == pytest.approx({"same": 0, "rev": 20, "setting": -50, "constant": 30, "flags": 0}, abs=1)
    assert report["experiments"][0]["variants"][0]["commit"] == base
    assert {build["status"] for build in pgjoust.json("run", matrix)["experiments"][0]["builds"]} == {"cached"}


def test_show_repeats_an_experiment_after_everything_has_moved(pgjoust, sim):
    patch = sim.patch(SPEED_PERCENT=110)
    first = pgjoust.json("compare", patch, "--repo", sim, *EXACT, "--blocks", 4)["experiments"][0]
    patch.write_text("gone")
    sim.commit(SPEED_PERCENT=50)
    again = pgjoust.write("again.yaml", pgjoust("show", first["id"][:6]).stdout)
    second = pgjoust.json("run", again)["experiments"][0]
    assert [variant["tree"] for variant in second["variants"]] == [variant["tree"] for variant in first["variants"]]
    orders = pgjoust.query("SELECT group_concat(variants) FROM block WHERE purpose = 'measure' GROUP BY experiment")
    assert orders[0] == orders[1]
    assert [row["id"] for row in pgjoust.json("list")] == [second["id"], first["id"]]
    assert [row["faster"] for row in pgjoust.json("report", first["id"], second["id"])["summary"]] == [2, 2]


@pytest.mark.parametrize("keys, message", [
    ({"durration": "1s"}, 'Did you mean "duration"?'),
    ({"variants": {"a": {}}}, "a comparison needs at least two variants"),
    ({"variants": {"a": {}, "b": {"patches": ["missing.patch"]}}}, "missing.patch"),
    ({"variants": {"a": {}, "b": {"rev": "nowhere"}}}, "nowhere"),
    ({"variants": {"a": {}, "b": {"build": {"system": "meson"}}}}, "has no meson.build"),
    ({"settings": {"max_connections": 5}}, "max_connections is 5"),
    ({"workloads": {"w": {"builtin": "select-only", "numa": "99"}}}, "NUMA nodes 99"),
    ({"blocks": {"max": 9, "budget": 7}}, "a budget of 7 is too small"),
])
def test_a_bad_matrix_is_refused_before_any_build(pgjoust, sim, keys, message):
    done = pgjoust("run", pgjoust.matrix(sim, **keys), status=2)
    assert message in done.stderr and not done.stdout
    assert not list(pgjoust.work.glob("trees/*")) and pgjoust.json("list") == []


@pytest.mark.parametrize("words, message", [
    ("compre", 'Did you mean "compare"?'), ("compare --client 8", 'Did you mean "--clients"?'),
    ("compare", "needs a patch"), ("compare PATCH --clients 8,x", '"x" is no client count'),
    ("compare PATCH --blocks 4 --blocks 5", "given twice"), ("compare PATCH --blocks 4 --budget 1h", "excludes"),
    ("compare PATCH --format pdf", 'no format "pdf"'), ("compare PATCH --output /no/such/file", "cannot write"),
    ("compare PATCH --workload tpcc", "neither a file nor a workload"), ("compare PATCH --duration", "argument"),
    ("compare PATCH PATCH", "already applied"), ("compare PATCH --db PATCH", "not a pgjoust database"),
    ("report", "no experiment yet"), ("resume", "too few arguments"), ("show 0", 'no experiment "0"'),
])
def test_a_bad_command_is_refused_before_any_build(pgjoust, sim, words, message):
    patch = sim.patch(SPEED_PERCENT=110)
    done = pgjoust(*[patch if word == "PATCH" else word for word in words.split()], cwd=sim, status=2)
    assert message in done.stderr and not pgjoust.work.exists()


def test_a_failed_build_shows_the_first_error_and_its_log(pgjoust, sim):
    done = pgjoust("compare", sim.patch(SPEED_PERCENT="undeclared_name"), "--repo", sim, status=1)
    assert 'variant "patched" failed to compile' in done.stderr and "undeclared_name" in done.stderr
    [log] = [path for path in pgjoust.work.glob("logs/*") if str(path) in done.stderr]
    assert "undeclared_name" in log.read_text() and not statuses(pgjoust)


@pytest.mark.parametrize("fault, status, verdict", [("abort", "aborted", "faster"), ("crash", "crashed", "unclear"),
                                                    ("hang", "hung", "unclear")])
def test_a_failed_trial_is_reported_and_never_averaged(pgjoust, sim, fault, status, verdict):
    flaky = {"settings": {"sim.speed": 2, "sim.fault": fault, "sim.fault_every": 3}}
    matrix = pgjoust.matrix(sim, variants={"base": {}, "flaky": flaky}, blocks=7, timeout="1s", turns="off")
    report = pgjoust.json("run", matrix)
    [row], [failure] = report["comparisons"], report["failures"]
    assert (failure["status"], failure["count"]) == (status, statuses(pgjoust).count(status))
    assert (row["n"], row["verdict"]) == (7 - failure["count"], verdict)
    assert row["change_pct"] == pytest.approx(100, abs=2)
    text = " ".join(pgjoust("report").stdout.split())
    assert f'ended as "{status}"' in text and ("terminated by signal 11"
                                               if fault == "crash" else " ".join(failure["error"].split())) in text
    assert failure["error"] or fault == "hang"
    assert f'ended as "{status}"' in pgjoust("report", "--format", "csv").stderr


def test_a_variant_that_never_starts_is_given_up_and_fails_the_command(pgjoust, sim):
    matrix = pgjoust.matrix(sim, variants={"base": {}, "broken": {"settings": {"sim.fault": "start"}}}, blocks=6)
    assert "broken has no result" in pgjoust("run", matrix, status=1).stderr
    assert statuses(pgjoust).count("not-started") == 3
    assert pgjoust.json("report")["failures"][0]["error"]


@pytest.mark.parametrize("ending, code", [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_resume_finishes_a_stopped_run_on_real_postgres(pgjoust, real, ending, code):
    patch = real.patch(COMMIT_DELAY_USEC=5000)
    variants = {"base": {}, "slow": {"patches": [patch]}}
    run = pgjoust.start("run", pgjoust.matrix(real, variants=variants, blocks=3, turns="off"))
    wait_until(lambda: len(statuses(pgjoust)) >= 3)
    run.send_signal(ending)
    assert run.wait(60) == code and not pgjoust.strays()
    kept = pgjoust.query("SELECT * FROM trial")
    [experiment] = pgjoust.json("list")
    assert experiment["state"] == "interrupted"
    assert pgjoust.json("report")["comparisons"][0]["verdict"] == "unclear"
    patch.unlink()
    assert pgjoust.json("resume", experiment["id"])["comparisons"][0]["n"] == 3
    assert pgjoust.query("SELECT * FROM trial")[:len(kept)] == kept and statuses(pgjoust) == ["ok"] * 6


def test_a_backend_in_an_endless_loop_is_ended(pgjoust, real):
    script = pgjoust.write("loop.sql", "DO $$ BEGIN LOOP END LOOP; END $$;")
    matrix = pgjoust.matrix(real, workloads={"loop": {"script": script, "scale": 1}}, blocks=1, timeout="1s",
                            turns="off")
    assert [failure["status"] for failure in pgjoust.json("run", matrix, status=1)["failures"]] == ["hung"] * 2
    assert not pgjoust.strays()


def test_scripts_weights_rate_and_inherited_variables_on_real_postgres(pgjoust, real):
    setup = pgjoust.write("set up.sql", "CREATE TABLE t (n int);")
    # Fails unless the table is as the setup left it, the variable arrives, and PGOPTIONS does not.
    script = pgjoust.write("é.sql", "INSERT INTO t SELECT 1 / (count(*) < 250 AND :n = 7 AND "
                                    "current_setting('work_mem') = '4MB')::int FROM t;")
    workload = {"setup": setup, "scale": 1, "rate": 200, "protocol": "prepared", "variables": {"n": 7},
                "scripts": [{"script": script, "weight": 3}, {"builtin": "select-only"}]}
    env = {**pgjoust.env, "PGHOSTADDR": "127.0.0.1", "PGPORT": "9", "PGOPTIONS": "-c work_mem=1GB"}
    matrix = pgjoust.matrix(real, workloads={"w": workload}, blocks=2, duration="1s")
    [row] = pgjoust.json("run", matrix, env=env)["comparisons"]
    assert (row["metric"], row["n"]) == ("latency", 2)
    outputs = pgjoust.query("SELECT text FROM output WHERE name = 'stdout'")
    assert ["weight: 3" in text for (text,) in outputs] == [True] * 4


def test_bad_setup_sql_is_the_users_to_mend(pgjoust, real):
    workload = {"setup": pgjoust.write("setup.sql", "\nCREATE TABEL t ();"), "builtin": "select-only", "scale": 1}
    error = pgjoust("run", pgjoust.matrix(real, workloads={"w": workload}), status=2).stderr
    assert "setup.sql" in error and "line 2" in error and 'syntax error at or near "TABEL"' in error


def test_plan_touches_no_host_and_clean_keeps_the_results(pgjoust, sim):
    matrix = pgjoust.matrix(sim, clients=[1, 2], blocks=6)
    assert "2 cells, 24 trials" in pgjoust("plan", matrix).stdout
    assert not pgjoust.work.exists()
    pgjoust("run", matrix, "--blocks", 2)
    pgjoust("clean")
    assert not list(pgjoust.work.glob("[dit]*/*")) and len(statuses(pgjoust)) == 8


def test_doctor(pgjoust):
    checks = {row["check"]: row["status"] for row in pgjoust.json("doctor")}
    assert checks["build tools"] == "ok" and {"disk", "governor", "turbo", "huge pages", "other load"} < set(checks)


def test_help_and_references_follow_the_tables(pgjoust):
    for topic, page in (("commands", "commands.md"), ("matrix", "matrix.md")):
        assert pgjoust("describe", topic).stdout in (ROOT / "docs" / page).read_text(), "run tools/references"
    assert "### JobOptions" in pgjoust("describe", "protocol").stdout
    names = re.findall(r"^\| ([a-z]+)", pgjoust("describe", "commands").stdout, re.MULTILINE)
    assert {"compare", "describe"} < set(names)
    for name in set(names) - {"command", "flag"}:
        assert f"  pgjoust {name}" in pgjoust(name, "--help").stdout
    schema = json.loads(pgjoust("describe", "schema").stdout)
    for path in (ROOT / "matrices").rglob("*.yaml"):
        if path.parent.name not in ("library", "search"):
            jsonschema.validate(yaml.safe_load(path.read_text()), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"source": "x", "variants": {}, "durration": 1}, schema)
