"""What a released pgjoust wrote still works. record_release.py made the files, and they are never made again."""

import base64
import contextlib
import gzip
import http.client
import json
import re
import sqlite3
import struct
import subprocess

import pytest
from agents import Client
from conftest import HERE
from frames import fields_of, frame_of
from record_release import COMMANDS, FOLDER
from servers import AGENT, start_server

# Later versions may have more checks and more metrics.
GROWING_LISTS = ("warnings", "other_metrics")

# Version 0.1.0 had latency to pgbench's three decimals, and it now comes from counts.
LATENCY_SLACK = {"baseline_mean": 0.0005, "variant_mean": 0.0005, "change_pct": 0.1, "low_pct": 0.1, "high_pct": 0.1}

# The simulated psql ends at once, so a trial may be over before it has a sampler.
SAMPLER_FIELDS = {"samples", "probe_cpu_us"}


@pytest.fixture(params=sorted(path.name for path in (HERE / "released").iterdir()))
def release(request, pgjoust):
    pgjoust.env["TZ"] = "UTC"
    return HERE / "released" / request.param


@pytest.fixture
def database(pgjoust, release):
    path = pgjoust.folder / "data/pgjoust/results.db"
    path.parent.mkdir(parents=True)
    path.write_bytes(gzip.decompress((release / "results.db.gz").read_bytes()))
    return path


def differences(old, new, place=""):
    """Where `new` lacks a field of `old`, or has another value for it. A warning may be worded anew."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old.keys() - {"pgjoust"} - ({"text"} if "check" in old else set()):
            slack = LATENCY_SLACK.get(key, 0) if old.get("metric") == "latency" else 0
            if not slack or new.get(key) != pytest.approx(old[key], abs=slack):
                yield from differences(old[key], new.get(key, "(missing)"), f"{place}.{key}")
    elif isinstance(old, list) and isinstance(new, list) and place.endswith(GROWING_LISTS):
        yield from (f"{place} lacks {item}" for item in old if all(any(differences(item, other)) for other in new))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for i, item in enumerate(old):
            yield from differences(item, new[i], f"{place}[{i}]")
    elif new != (pytest.approx(old, rel=1e-9) if isinstance(old, float) else old):
        yield f"{place} was {old!r}, and is {new!r}"


def table_rows(text):
    """Each as its words. The sentences around the tables may be worded anew."""
    return [line.split() for line in text.splitlines() if re.search(r"\S {3,}\S.* {3,}\S", line)]


def move_here(pgjoust, release, database):
    """Gives the stored experiments a source on this machine, and this machine's hardware. Returns the source."""
    source = pgjoust.folder / "source"
    subprocess.run(["git", "clone", "-q", release / "source.bundle", source], check=True, env=pgjoust.env)
    client = Client(pgjoust, {"url": "local"})
    facts = client("connect")
    client("close")
    with contextlib.closing(sqlite3.connect(database)) as db, db:
        db.execute("UPDATE experiment SET matrix = replace(matrix, ?, ?)", [f"repo: {FOLDER}/sim", f"repo: {source}"])
        for name in ("arch", "cpu_model", "threads"):
            db.execute("UPDATE fact SET value = ? WHERE name = ?", [facts[name], name])
    return source


def test_reports_keep_their_fields_and_figures(pgjoust, release, database):
    for name, command in COMMANDS.items():
        assert list(differences(json.loads((release / f"{name}.json").read_text()), pgjoust.json(*command), name)) == []
        rows = table_rows(pgjoust(*command).stdout)
        assert [row for row in table_rows((release / f"{name}.txt").read_text()) if row not in rows] == []
        assert "</html>" in pgjoust(*command, "--format", "html").stdout


def test_an_export_is_imported_and_written_as_before(pgjoust, release, database):
    export = release / "comparison.pgjoust"
    assert "nothing new" in pgjoust("import", export).stderr
    assert pgjoust("export", "comparison").stdout == export.read_text()
    pgjoust("import", export, "--db", "new.db")
    report = pgjoust.json("report", "--db", "new.db")
    assert list(differences(json.loads((release / "comparison.json").read_text()), report)) == []


def test_an_unfinished_run_is_resumed(pgjoust, release, database):
    move_here(pgjoust, release, database)
    before = pgjoust.query("SELECT * FROM trial")
    report = pgjoust.json("resume", "unfinished")
    [row] = report["comparisons"]
    assert (report["experiments"][0]["state"], row["n"], row["verdict"]) == ("finished", 4, "faster")
    assert row["change_pct"] == pytest.approx(10, abs=1.5)
    assert pgjoust.query("SELECT * FROM trial")[:len(before)] == before


def test_a_history_goes_on(pgjoust, release, database):
    source = move_here(pgjoust, release, database)
    matrix = pgjoust.write("nights.yaml", (release / "nights.yaml").read_text().replace(f"{FOLDER}/sim", str(source)))
    with contextlib.closing(sqlite3.connect(database)) as db, db:
        db.execute("UPDATE errand SET fingerprint = 'of an earlier commit'")
    pgjoust("nightly", matrix)
    assert pgjoust("history", "nights").stdout.startswith("nights: 5 nights")


@contextlib.contextmanager
def over_stdio(pgjoust, opening, closing):
    with subprocess.Popen([AGENT, "stdio", "--idle", "63", "--work", pgjoust.folder / "work"], env=pgjoust.env,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as agent:
        assert agent.stdin and agent.stdout
        requests, replies = agent.stdin, agent.stdout

        def ask(exchange, frame):
            requests.write(frame)
            requests.flush()
            head = replies.read(12)
            return head + replies.read(struct.unpack(">I", head[4:8])[0])

        assert opening["text"].encode() in (replies.readline() for _ in range(5))
        yield ask
    assert agent.returncode == 0


@contextlib.contextmanager
def over_http(pgjoust, opening, closing):
    agent = start_server(pgjoust, "http", tls=False)
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", agent.port)) as link:
        def ask(exchange, frame):
            link.request(exchange["method"], exchange["path"], frame, {"Authorization": f"Bearer {agent.token}"})
            response = link.getresponse()
            assert response.status == exchange["status"]
            return response.read()

        assert ask(opening, b"").decode() == opening["text"]
        yield ask
        assert ask(closing, b"").decode() == closing["text"]


@pytest.mark.parametrize("transport", [over_stdio, over_http])
def test_the_agent_answers_a_released_client(pgjoust, release, transport):
    opening, *exchanges, closing = map(json.loads, (release / "conversation.jsonl").read_text().splitlines())
    keys: dict[str, str] = {}  # a build's key depends on the host's compiler, so the agent's own is sent back
    rates = []

    def value_of(value):
        return base64.b64decode(value["base64"]) if isinstance(value, dict) else keys.get(value, value).encode()

    with transport(pgjoust, opening, closing) as ask:
        for exchange in exchanges:
            old, new = dict(exchange["reply"]), {"state": "running"}
            if old.get("state") == "running":
                continue
            request = [(name, value_of(value)) for name, value in exchange["request"]]
            while new.get("state") == "running":
                new = {name: value.decode() for name, value in fields_of(ask(exchange, frame_of(request)))}
                request = [(name, new.get("note", "").encode() if name == "note" else value) for name, value in request]
            assert not new.keys() & {"error", "fault", "holder"}, (request, new)
            assert old.keys() - new.keys() - SAMPLER_FIELDS == set(), request
            for name in old.keys() & {"protocol", "state", "status", "has", "need_base"}:
                assert new[name] == old[name], (request, new)
            if "key" in old:
                keys[old["key"]] = new["key"]
            if "stdout" in old:
                rates.append([re.findall(r"tps = (\S+)", reply["stdout"]) for reply in (old, new)])
    assert sorted(rates) == [[["1000.000000"]] * 2, [["1100.000000"]] * 2]
