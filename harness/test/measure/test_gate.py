"""--fail-on-regression passes only what was measured whole, and a headline tells what is missing."""

import pytest

GATE = "--fail-on-regression"


def headline(done):
    return " ".join(done.stdout.split("clients ")[0].split())


@pytest.mark.parametrize("side, fault, status", [("base", "abort", "aborted"), ("new", "abort", "aborted"),
                                                 ("base", "crash", "crashed"), ("new", "hang", "hung")])
def test_a_failed_trial_fails_the_gate(pgjoust, sim, side, fault, status):
    variants = {"base": {}, "new": {}, side: {"settings": {"sim.fault": fault, "sim.fault_every": 4}}}
    run = pgjoust("run", pgjoust.matrix(sim, variants=variants, blocks=6, timeout="2s", margin="20%"), GATE, status=3)
    [experiment] = pgjoust.json("list")
    for done in (run, pgjoust("report", GATE, status=3), pgjoust("resume", experiment["id"], GATE, status=3)):
        [line] = [line for line in done.stderr.splitlines() if GATE in line]
        assert f'of {side} in tpcb on local, 1 client ended as "{status}"' in line
        assert "The result is incomplete" in headline(done) and "ruled out" not in headline(done)
    assert not pgjoust.json("report")["summary"][0]["no_regression"]


def test_a_variant_without_a_result_fails_the_gate(pgjoust, sim):
    matrix = pgjoust.matrix(sim, variants={"base": {}, "new": {"settings": {"sim.fault": "start"}}})
    pgjoust("run", matrix, GATE, status=1)
    assert f"{GATE}: new has no result" in pgjoust("report", GATE, status=3).stderr


def test_a_variant_that_was_never_built_fails_the_gate(pgjoust, sim):
    pgjoust("compare", sim.patch(SPEED_PERCENT="undeclared"), "--repo", sim, GATE, status=1)
    assert f"{GATE}: patched has no result" in pgjoust("report", GATE, status=3).stderr


def test_analyze_fails_the_gate_for_a_run_that_was_aborted_or_is_missing(pgjoust):
    def log(name, clients, aborted=""):
        runs = "".join(f"number of clients: {count}\ntps = {1000 + i}.0 (without initial connection time)\n"
                       for count in clients for i in range(3))
        return pgjoust.write(name, runs + aborted)

    pgjoust("analyze", log("a.log", [1, 2]), log("b.log", [1, 2]), GATE)
    aborted = log("b.log", [1, 2], "pgbench: error: Run was aborted; the above results are incomplete.\n")
    assert 'this run of "b" was aborted' in pgjoust("analyze", "a.log", aborted, GATE, status=3).stderr
    assert 'it has only "a"' in pgjoust("analyze", "a.log", log("b.log", [1]), GATE, status=3).stderr
    rows = pgjoust.write("r.csv", "variant,tps,status\na,100,ok\na,101,ok\nb,100,ok\nb,101,ok\nb,5,crashed\n")
    assert "r.csv:6: the row is left out" in pgjoust("analyze", rows, GATE, status=3).stderr


def test_wrong_code_is_not_called_faster(pgjoust):
    workloads = {"w": {"statement": "SELECT :naps, pg_sleep(0.1 * :naps)", "variables": {"naps": 1}}}
    mail = pgjoust("run", pgjoust.installed(workloads, patched={"variables": {"naps": 0}}, blocks=6), GATE, status=3)
    [row] = pgjoust.json("report")["comparisons"]
    assert row["high_pct"] < 0 and row["verdict"] == "unclear"
    assert "There is no verdict" in mail.stdout and "fast" not in mail.stdout
