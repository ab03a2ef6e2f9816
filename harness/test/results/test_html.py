"""HTML reports in a real browser, plots as files, and names that must stay text in every format."""

import contextlib
import csv
import io
import json
import sqlite3
from xml.etree import ElementTree

import cmarkgfm
import pytest
from browser import Browser
from conftest import ROOT, S_LOCK

pytestmark = pytest.mark.xdist_group("browser")

SVG = "{http://www.w3.org/2000/svg}"
NAMES = ["<script>alert(1)</script>", "=1+1", "a|b", "\"'><img src=x onerror=alert(1)>", "]]>&amp;", "[x](y) *z* `w`",
         "@SUM(A1)", "+1", "../../up", "W" * 60, "größer"]


@pytest.fixture(scope="module")
def browser():
    with Browser() as started:
        yield started


def page(pgjoust, *args):
    return pgjoust.write(f"page-{next(pgjoust.numbers)}.html", pgjoust(*args, "--format", "html").stdout)


def plots(folder):
    return {path.stem: ElementTree.parse(path).getroot() for path in folder.iterdir()}


def tips(svg):
    return [title.text for title in svg.iter(f"{SVG}title")]


def undocumented(value):
    """The fields of a JSON report that the manual does not name. Facts and points have names of their own."""
    manual = (ROOT / "docs/reports.md").read_text()
    names: set[str] = set()
    json.loads(json.dumps(value), object_hook=names.update)
    own = {name for one in value["experiments"] for machine in one["machines"] for name in machine["facts"]}
    return {name for name in names - own - set(value.get("tuning", {}).get("default", {})) if f"`{name}`" not in manual}


def add_probes(pgjoust, event, function):
    """The simulated server has no wait events and no profile, so this stores some: the last block becomes a profile."""
    with contextlib.closing(sqlite3.connect(pgjoust.folder / "data/pgjoust/results.db")) as db, db:
        db.execute("INSERT OR REPLACE INTO measure SELECT key, 'samples', 1000 FROM trial")
        db.execute("INSERT INTO measure SELECT key, 'wait:' || ?, 0.1 + 0.5 * variant FROM trial", [event])
        db.execute("INSERT INTO block SELECT experiment, 1000, cell, 1000, 0, 0, 'profile', variants, 1, 1 "
                   "FROM block WHERE number = 0")
        db.execute("UPDATE block SET number = (SELECT count(*) - 1 FROM block) WHERE number = 1000")
        for variant in (0, 1):
            trial = db.execute("INSERT INTO trial SELECT NULL, 1, max(number), 1, ?, 0, 'ok', NULL, 1, 0, 0, 0, 1 "
                               "FROM block", [variant]).lastrowid
            db.execute("INSERT INTO output VALUES (?, 'profile', ?)",
                       [trial, f"main;ExecScan 60\nmain;{function} {10 + 80 * variant}\n"])


def test_a_comparison(pgjoust, sim, browser):
    variants = {"base": {}, "new": {"patches": [sim.patch(SPEED_PERCENT=110)]}}
    matrix = pgjoust.matrix(sim, variants=variants, clients=[1, 8], duration="3s", blocks=3, turns="off")
    first = page(pgjoust, "run", matrix).read_text()
    assert "Within each trial" in first and first == page(pgjoust, "report").read_text()

    add_probes(pgjoust, "LWLock/WALInsert", "LWLockAcquire")
    browser.check(page(pgjoust, "report", "--details", "--plots", "plots"))
    files = plots(pgjoust.folder / "plots")
    assert sorted(files) == sorted(
        ["trials_local", "flame_local_tpcb_1_base", "flame_local_tpcb_1_new"] +
        [f"{kind}_local_tpcb" for kind in ("change", "tps", "latency")] +
        [name for n in (1, 8) for name in (f"seconds_local_tpcb_{n}", f"waits_local_tpcb_{n}_new")])
    assert sorted(svg.get("aria-label") for svg in files.values()) == sorted(browser.run(
        "return [...document.querySelectorAll('svg')].filter(s => s.clientWidth).map(s => s.ariaLabel)"))

    assert tips(files["change_local_tpcb"]) == [
        "new: {change_pct:+.1f}% ({low_pct:+.1f}% .. {high_pct:+.1f}%), faster".format(**row)
        for row in pgjoust.json("report")["comparisons"]]
    assert not undocumented(pgjoust.json("report"))
    assert len(tips(files["trials_local"])) == 12
    assert tips(files["waits_local_tpcb_1_new"]) == ["base: 0.10", "new: 0.60"]
    assert "LWLockAcquire: 60.00%, was 14.29%" in tips(files["flame_local_tpcb_1_new"])
    lines = files["seconds_local_tpcb_8"].findall(f"{SVG}g[@class='series']/{SVG}path")
    assert [(line.get("d").count("M"), line.get("d").count("L")) for line in lines] == [(3, 6), (3, 6)]


def test_the_longest_figures_fit_a_phone(pgjoust, sim, browser):
    variants = {"base": {}, "new": {"patches": [sim.patch(SPEED_PERCENT=110)]}}
    pgjoust("run", pgjoust.matrix(sim, variants=variants, clients=[1, 8], blocks=3, turns="off"))
    pgjoust.query("INSERT OR REPLACE INTO measure SELECT key, 'cpu_per_txn', 0.000008888 FROM trial")
    report = page(pgjoust, "report", "--details")
    assert report.read_text().count(">0.000008888<") == 4
    browser.check(report)


def test_a_search(pgjoust, sim, browser):
    constants = {"delay": {"file": S_LOCK, "define": "MIN_DELAY_USEC", "values": [250, 1000, 4000]},
                 "cap": {"file": S_LOCK, "literal": "Min(spins + 5, {})", "values": [256, 512]}}
    matrix = pgjoust.matrix(sim, variants={"base": {}}, constants=constants, turns="off")
    browser.check(page(pgjoust, "tune", matrix, "--budget", 36, "--plots", "plots"))
    files = plots(pgjoust.folder / "plots")
    assert {"effect_local_delay", "effect_local_cap", "tps_local_tpcb"} < set(files)
    assert len(tips(files["trials_local"])) == pgjoust.json("report")["tuning"]["trials"]
    assert not undocumented(pgjoust.json("report"))

    tiles = {tips(tile)[0].split(":")[0]: tile for tile in files["heat_local_delay_cap"].findall(f"{SVG}g/{SVG}rect")}
    assert len(tiles) == 6
    assert [name for name, tile in tiles.items() if tile.get("stroke-width")] == ["delay=250 cap=512"]
    assert tiles["delay=250 cap=512"].get("fill") == "#0072B2" != tiles["delay=4000 cap=256"].get("fill")
    browser.check(page(pgjoust, "recommend"))
    browser.check(page(pgjoust, "list"))


def test_a_large_grid(pgjoust, browser):
    rows = [f"{2 ** a},{10 ** b},{1000 - (a - 9) ** 2 - 20 * b + n}"
            for a in range(24) for b in range(3) for n in range(9)]
    file = pgjoust.write("sweep.csv", "\n".join(["spins_per_lock_read_threshold,delay,tps", *rows]))
    browser.check(page(pgjoust, "tune", "--replay", file))
    assert browser.run("return document.querySelectorAll('svg').length") == 3


@pytest.mark.parametrize("rows", [
    "variant,tps\na,100\nb,110",
    "variant,clients,tps\na,1,1e-9\na,1,1e9\nb,1,5\nb,1,7\na,100000,3\nb,100000,3",
    "variant,clients,tps\n" + "\n".join(f"v{v},{c},{1e6 * c + v + n}"
                                        for v in range(12) for c in range(1, 40, 3) for n in (0, 9)),
], ids=["one run", "wild", "crowded"])
def test_awkward_data(pgjoust, browser, rows):
    file = pgjoust.write("results.csv", rows)
    browser.check(page(pgjoust, "analyze", file, "--ratio"))
    assert browser.run("return document.querySelectorAll('svg').length") >= 3


def test_names_stay_text(pgjoust, browser):
    text = io.StringIO()
    csv.writer(text).writerows([["variant", "host", "workload", "clients", "tps"]] + [
        [name, NAMES[0], workload, 8, 100 + n]
        for name in ["base", *NAMES] for workload in NAMES[1:3] for n in range(3)])
    file = pgjoust.write("<b>.csv", text.getvalue())

    browser.check(page(pgjoust, "analyze", file, "--plots", "deep/plots"))
    assert browser.run("return document.querySelectorAll('script, img, b').length") == 0
    assert set(NAMES) < set(browser.run("return [...document.querySelectorAll('td')].map(cell => cell.textContent)"))

    files = plots(pgjoust.folder / "deep/plots")
    assert len(files) == len(list(pgjoust.folder.rglob("*.svg"))) == 5
    for svg in files.values():
        assert all(any(tip.startswith(name) for tip in tips(svg)) for name in NAMES)

    rows = list(csv.DictReader(io.StringIO(pgjoust("analyze", file, "--format", "csv").stdout)))
    assert {row["variant"] for row in rows} == {"'" * (name[0] in "=+@") + name for name in NAMES}
    assert {row["workload"] for row in rows} == {"'=1+1", "a|b"}

    markdown = pgjoust("analyze", file, "--format", "markdown").stdout
    tree = ElementTree.fromstring(f"<div>{cmarkgfm.github_flavored_markdown_to_html(markdown)}</div>")
    assert set(NAMES) < {cell.text for cell in tree.iter("td") if not list(cell)}
    assert "raw HTML" not in cmarkgfm.github_flavored_markdown_to_html(markdown)

    assert {row["variant"] for row in pgjoust.json("analyze", file)["comparisons"]} == set(NAMES)
    assert all(line.isascii() and len(line) <= 72 for line in pgjoust("analyze", file).stdout.splitlines())


def test_what_a_server_says_stays_text(pgjoust, sim, browser):
    patch = sim.patch(SPEED_PERCENT=110).rename(pgjoust.folder / "<script>.patch")
    pgjoust("run", pgjoust.matrix(sim, variants={"base": {}, "new": {"patches": [patch]}}, blocks=2, turns="off"))
    add_probes(pgjoust, NAMES[3], NAMES[0])
    browser.check(page(pgjoust, "report", "--details"))
    assert browser.run("return document.querySelectorAll('script, img').length") == 0
    assert all(name in browser.run("return document.body.textContent") for name in (NAMES[0], NAMES[3], patch.name))


def test_plots_need_a_folder(pgjoust):
    file = pgjoust.write("results.csv", "variant,tps\na,100\nb,110")
    done = pgjoust("analyze", file, "--plots", file, status=2)
    assert "it is not a folder" in done.stderr and not done.stdout


def test_the_browser_finds_faults(pgjoust, browser):
    faults = "\n".join(browser.faults(pgjoust.write("bad.html", """
        <meta name="viewport" content="width=device-width"><img src="missing.png"><p style="width: 500px">wide</p>
        <svg width="100" height="50"><text x="90" y="20">outside</text><text x="5" y="40">one</text>
        <text x="8" y="40">two</text></svg>""")))
    for fault in ("console:", "request:", "400 light: too wide", "colours:", "outside its plot",
                  "overlap: one and two"):
        assert fault in faults
