"""Which changed lines a workload runs, in the simulated server; and the library, on real PostgreSQL."""

import json
import re

import pytest
import yaml
from conftest import ROOT, S_LOCK
from counted import WORKLOADS, count_work, touch

LIBRARY = yaml.safe_load("".join(path.read_text() for path in sorted(ROOT.glob("matrices/library/*.yaml"))))
NAMES = [name for name in LIBRARY if not name.startswith("x-")]


def matrix(pgjoust, sim, patch, **keys):
    return pgjoust.matrix(sim, **{"variants": {"base": {}, "patched": {"patches": [patch]}}, "workloads": WORKLOADS,
                                  "blocks": 2, **keys})


@pytest.mark.sanitize_memory
def test_each_workload_has_its_own_lines_and_the_counting_build_is_not_timed(pgjoust, sim):
    count_work(sim)
    patch = sim.patch(touch(sim, "read", "write", "never"))
    report = pgjoust.json("run", matrix(pgjoust, sim, patch, reach=True))
    assert [(row["workload"], row["run_lines"], row["changed_lines"]) for row in report["reach"]] == [
        ("read", 1, 3), ("write", 2, 3)]
    timed = [pgjoust.work / "installs" / key for key, in pgjoust.query("SELECT cache_key FROM build")]
    counting = {path.parent.parent for path in pgjoust.work.glob("installs/*/bin/postgres")
                if b"__gcov" in path.read_bytes()}
    assert len(timed) == 2 and len(counting) == 1 and not counting & set(timed)


def test_start_up_does_not_count_and_a_later_report_says_so_first(pgjoust, sim):
    count_work(sim)
    patch = sim.patch({S_LOCK: str(touch(sim, "never")[S_LOCK]).replace("spins = 1000000", "spins = 2000000")})
    flags = [patch, "--repo", sim, "--workload", "select-only", "--clients", 1]
    text = " ".join(pgjoust("reach", *flags).stdout.split())
    assert text.startswith("Nothing reaches the patch") and "s_lock.c: lock_speed, never" in text
    done = pgjoust("compare", *flags, "--warmup", 0, "--duration", "0.1s", "--blocks", 2)
    assert done.stdout.startswith("The workload runs none of the lines") and "coverage" not in done.stderr


def test_code_that_is_put_into_a_comment_or_taken_out_of_one_is_changed(pgjoust, sim):
    count_work(sim)
    call = "    if (*kind == 'w')\n        on_write();\n"
    working, commented = sim.read(), sim.read().replace(call, f"    /*\n{call}    */\n")
    for before, after in (working, commented), (commented, working):
        sim.commit({S_LOCK: before})
        text = pgjoust("reach", sim.patch({S_LOCK: after}), "--repo", sim, "--workload", "select-only").stdout
        assert text.startswith("1 of 1 workload runs code") and re.search(r"s_lock.c:\d+ +work ", text)


def test_auto_picks_from_the_library_and_counts_the_base_once(pgjoust, sim):
    count_work(sim)
    flags = ["--repo", sim, "--workload", "auto", "--turns", "off", "--blocks", 2, "--clients", 1]
    done = pgjoust("compare", sim.patch(touch(sim, "read"), SPEED_PERCENT=50), *flags, "--format", "json")
    report = json.loads(done.stdout)
    assert "on a coverage build" in done.stderr and report["reach"][0]["why"] == "runs the changed lines most often"
    assert {row["workload"] for row in report["comparisons"]} == {row["workload"]
                                                                  for row in report["reach"]} <= set(NAMES)
    assert {row["verdict"] for row in report["comparisons"]} == {"slower"}
    unentered = "    if (done < 0)\n    {\n        done *= 3;\n        done /= 5;\n    }\n    done += 1;"
    report = pgjoust.json("compare", sim.patch({S_LOCK: sim.read().replace("    done += 1;", unentered)}), *flags)
    assert {(row["run_lines"], row["changed_lines"], row["on_base"]) for row in report["reach"]} == {(1, 3, False)}
    done = pgjoust("compare", sim.patch(touch(sim, "never")), *flags, "--fail-on-regression", status=3)
    assert "building master" not in done.stderr and "learning" not in done.stderr
    assert "no verdict" in done.stdout and "s_lock.c: never" in done.stdout


@pytest.mark.parametrize("part", range(2))
def test_the_library_runs_and_agrees_with_itself_on_real_postgres(pgjoust, part):
    assert all(re.fullmatch(r".{15,}\.", LIBRARY[name]["about"]) for name in NAMES)
    # Neighbours mostly share their data, which each part has to make.
    names = NAMES[part * len(NAMES) // 2:(part + 1) * len(NAMES) // 2]
    workloads = {name: {"library": name} for name in names if "releases" not in LIBRARY[name]}
    report = pgjoust.json("run", pgjoust.installed(workloads, clients=[1], blocks=1, duration="0.1s"), timeout=900)
    assert not report["failures"] and not report["differences"]
    assert {row["workload"] for row in report["comparisons"]} == set(workloads)
    assert not {"first-execution", "results-not-compared"} & {warning["check"] for warning in report["warnings"]}
