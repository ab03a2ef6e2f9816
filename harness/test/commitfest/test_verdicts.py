"""A sweep's verdicts must not soothe: what counts as code, whose fault a failure is, and what "at worst" means."""

import json
import math
import re

import pytest
from conftest import S_LOCK
from counted import WORKLOADS, count_work, sweep, touch, verdicts

MAKEFILE = "GNUmakefile"


def test_the_products_decide_what_is_code(pgjoust, sim):
    count_work(sim)
    # The server's speed comes from a data file, by a generator. One function knows its own line.
    sim.commit({"configure": sim.read("configure") + "sh src/tools/gen.sh >src/include/speed.h\n",
                "src/tools/gen.sh": 'echo "#define MADE $(cat contrib/x/data/speed)"\n', "contrib/x/data/speed": "10\n",
                "src/backend/jit.c": "int\njit(void)\n{\n    return 1;\n}\n",
                S_LOCK: '#include "../../../include/speed.h"\nint line = __LINE__;\n' + sim.read().replace(
                    "    return NUM_DELAYS", "    tuning *= MADE;\n    tuning /= 10;\n    return NUM_DELAYS")})
    line = "    tuning *= MADE;\n"
    sim.entry(1, "v1 - Commented out", {S_LOCK: sim.read().replace(line, f"    /*\n{line}    */\n")})
    sim.entry(2, "v1 - Data, and a function that is not run", touch(sim, "never") | {"contrib/x/data/speed": "1\n"})
    sim.entry(3, "v1 - A comment that moves lines", {S_LOCK: "/* A comment. */\n" + sim.read()})
    sim.entry(4, "v1 - Not compiled", {"src/backend/jit.c": sim.read("src/backend/jit.c").replace("1", "2"),
                                       "a-empty": "", "binary": "\0", "z-empty": ""})
    sim.entry(5, "v1 - A generator", {"src/tools/gen.sh": 'echo "#define MADE 1"\n'})
    # lock_speed() is also called under load, so that its lines can be counted.
    sim.commit({S_LOCK: sim.read().replace("    done += 2;", "    done += lock_speed();\n    done += 2;")})
    board = pgjoust.json(*sweep(pgjoust, sim, blocks=2, turns="off", workloads={"write": WORKLOADS["write"]}))
    rows = {row["entry"]: row for row in board["entries"]}
    assert verdicts(board) == {1: "slower", 2: "slower", 3: "unclear", 4: "not compiled", 5: "slower"}
    assert rows[1]["reach"] == {"changed_lines": 1, "run_lines": 1}
    assert "no changed line can be counted" in rows[3]["detail"] and "not compiled" in rows[4]["detail"]
    assert (pgjoust.folder / "site/3.txt").read_text().startswith("Its build differs")


def test_entries_that_break_their_own_runs_cost_only_themselves(pgjoust, sim):
    count_work(sim)
    read, makefile = touch(sim, "read"), sim.read(MAKEFILE)
    sim.entry(1, "v1 - No server", {**read, MAKEFILE: makefile.replace("postgres $(bin)", "postgres $(bin)/server")})
    sim.entry(2, "v1 - No initdb", {**read, MAKEFILE: makefile.replace("cp src/bin/initdb", "cp"),
                                    "src/include/catalog/catversion.h": "#define CATALOG_VERSION_NO 1\n"})
    sim.entry(3, "v1 - No configure", read | {"configure": None})
    sim.entry(4, "v1 - Aborts", read, FAULT='"abort"')
    sim.entry(5, "v1 - Slow", touch(sim, "write"), SPEED_PERCENT=10)
    command = sweep(pgjoust, sim, blocks=3, hosts={"local": {"url": "local", "retry": "0.1s"}})
    found = verdicts(pgjoust.json(*command))
    assert found.pop(1) in ("does not build", "fails")
    assert list(found.items()) == [(2, "fails"), (4, "fails"), (5, "slower"), (3, "does not build")]
    assert "0 entries are" in pgjoust(*command, 4, "--fail-on-regression", status=3).stderr
    assert "entry 3: does not build" in pgjoust(*command, 3, "--fail-on-regression", status=3).stderr


def test_a_workload_that_the_base_cannot_run_is_no_entrys_fault(pgjoust, sim):
    sim.entry(1, "v1 - Innocent", {MAKEFILE: sim.read(MAKEFILE).replace("15.0", "15.1")})
    sim.commit({"src/bin/initdb": "#!/bin/sh\nexit 1\n"})
    [row] = pgjoust.json(*sweep(pgjoust, sim), "--fail-on-regression", status=3)["entries"]
    assert row["verdict"] == "waiting" and "could not make the data" in row["detail"]


def test_at_worst_is_the_worst_end_of_any_interval(pgjoust, sim):
    count_work(sim)
    sim.entry(1, "v1 - Noisy", touch(sim, "read"), SPEED_PERCENT=101)
    noisy = {"builtin": "select-only", "settings": {"sim.work": "read", "sim.noise": 0.1}}
    # The noise comes from a count of runs in a file, hence no sandbox.
    command = sweep(pgjoust, sim, workloads={**WORKLOADS, "read": noisy}, blocks=3, sandbox="off", turns="off")
    [row] = pgjoust.json(*command)["entries"]
    comparisons = json.loads((pgjoust.folder / "site/1.json").read_text())["comparisons"]
    widest = min(comparisons, key=lambda comparison: comparison["low_pct"])
    assert -90 < widest["low_pct"] < widest["change_pct"] - 5
    assert len(comparisons) == 2 and row["worst"]["workload"] == widest["workload"] == "read"
    assert row["worst"]["loss_pct"] == pytest.approx(-widest["low_pct"])
    assert row["worst"]["estimate_pct"] == pytest.approx(-widest["change_pct"])
    words = f"{math.ceil(-10 * widest['low_pct']) / 10}% lower tps"
    assert f"at worst {words}, in read" in " ".join(pgjoust(*command).stdout.split())
    assert all(words in (pgjoust.folder / "site" / page).read_text() for page in ("index.html", "1.html"))
    assert "at worst unknown" in pgjoust(*sweep(pgjoust, sim, blocks=1, sandbox="off")).stdout


def test_logs_and_titles_are_bounded_and_escaped_and_name_no_folder(pgjoust, sim):
    script = "#!/bin/sh\n"
    script += "printf 'error: <b>\\033[2J %s -I/srv/secret/include ~/private/x /dev/null %05000d' $PWD/a.c 1\nexit 1\n"
    sim.entry(1, "v1 - <i>" + "é" * 5000, {"configure": script})
    [row] = pgjoust.json(*sweep(pgjoust, sim))["entries"]
    assert 100 < len(row["title"]) < 210 and ".../a.c -I.../include .../x /dev/null" in row["detail"]
    for page in (pgjoust.folder / "site").iterdir():
        text = page.read_text()
        assert len(text) < 12000 and not re.search(f"\x1b|secret|private|{pgjoust.folder.name}", text)
        assert page.suffix == ".json" or not re.search("<[bi]>", text)
