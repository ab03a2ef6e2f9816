"""The command in a report repeats the measurement, also for a reader who has only the mail."""

import json
import re
import shutil

import yaml
from conftest import system_prefix

QUICK = ("--clients", 1, "--blocks", 4, "--turns", "off", "--duration", "1s", "--warmup", "0s")


def verdict(output):
    return json.loads(output)["comparisons"][0]["verdict"]


def test_an_entrys_version_is_pinned(pgjoust, sim):
    sim.entry(1, "v1 - Spin", SPEED_PERCENT=20)
    mail = pgjoust("compare", "--commitfest", 1, "--repo", sim, *QUICK).stdout
    [pin] = re.findall(r"--entry-version (v1:\w{12})", mail)
    base = sim.git("rev-parse", "HEAD").strip()
    sim.commit(NUM_DELAYS=5)
    sim.entry(1, "v1 - Spin", SPEED_PERCENT=500)
    assert verdict(pgjoust.repeat(mail, "--format", "json")) == "slower"

    # A new clone has only what the branch has now.
    sim.git("clone", "-q", "--mirror", "--no-local", ".", f"{pgjoust.folder}/clone")
    diff = ("diff", "--commitfest", 1, "--repo", "clone", "--base", base, "--entry-version")
    assert "Its branch has other patches" in pgjoust(*diff, pin, status=2).stderr
    assert "Its branch has version v1" in pgjoust(*diff, "v2", status=2).stderr
    assert "is no entry's version" in pgjoust(*diff, "v1:12", status=2).stderr
    sim.entry(1, "v1 - Spin", SPEED_PERCENT=20)
    sim.git("push", "-qf", f"{pgjoust.folder}/clone", "cf/1")
    done = pgjoust(*diff, pin)
    assert "+#define SPEED_PERCENT 20" in done.stdout and "warning" not in done.stderr


def test_no_local_path_is_in_the_command(pgjoust, sim):
    for version, speed in (("v1", 100), ("v2", 300)):
        (pgjoust.folder / "home" / version).mkdir()
        shutil.move(sim.patch(SPEED_PERCENT=speed + 1), pgjoust.folder / f"home/{version}/spin.patch")
    script = pgjoust.write("home/read.sql", "SELECT 1;\n")
    pgjoust("compare", "home/v2/spin.patch", "--previous", "home/v1/spin.patch", "--repo", sim, *QUICK,
            "--workload", script)
    mail = pgjoust("report", cwd=pgjoust.folder / "cache").stdout
    assert pgjoust.folder.name not in mail and "~" not in mail
    assert "Needs: v1/spin.patch, v2/spin.patch, read.sql in the current folder" in " ".join(mail.split())

    shutil.copytree(pgjoust.folder / "home", sim.path, dirs_exist_ok=True)
    pgjoust.folder, outer = sim.path, pgjoust.folder
    assert verdict(pgjoust.repeat(mail, "--format", "json")) == "faster"
    pgjoust.folder = outer


def test_sql_is_unchanged_and_other_urls_are_masked(pgjoust):
    setup = "CREATE TABLE t (a text);\nCOPY t FROM stdin;\nhttps://example.org/?q=é&page=2\n\\.\n"
    sql = "SELECT a, md5(current_query()) FROM t WHERE a <> 'ftp://me@example.org/' AND a <> 'long'"
    prefix = system_prefix()
    done = pgjoust("compare", "--installed", prefix, "--installed", prefix, "--blocks", 1, "--duration", "0.1s",
                   "--setup", pgjoust.write("t.sql", setup), "--sql", sql,
                   "--set", f"my.peer=postgres://{'x' * 50}:hunter2@box/db")
    assert "hunt" not in done.stdout and "a URL's password or token, which is left out" in done.stdout
    assert yaml.safe_load(pgjoust("show", "compare").stdout)["workloads"]["sql"]["statement"] == sql
    pgjoust.repeat(done.stdout)
    [(answer,)] = pgjoust.query("SELECT DISTINCT text FROM output WHERE name = 'answer'")
    assert "q=é&page=2" in answer and len(pgjoust.json("list")) == 2
    secret = pgjoust("compare", "--installed", prefix, "--installed", prefix, "--blocks", 1, "--duration", "0.1s",
                     "--sql", "SELECT 'ftp://me:hunter2@example.org/?q=1'").stdout
    assert "hunt" not in secret and "ftp://me@example.org/?q=1" in secret and "a URL's password or token" in secret


def test_the_files_that_sql_and_commands_name_are_needed(pgjoust):
    rows, more, bare, script = (pgjoust.write(name, text) for name, text in [
        ("rows.csv", "1\n"), ("more.sql", "SELECT 1;"), ("bare.csv", "2\n"), ("c.sql", "TABLE t;")])
    setup = (f"CREATE TABLE t (a text DEFAULT '/no/file');\nCOPY t FROM '{rows}';\n\\i {more}\n\\copy t from {bare}\n"
             "COPY t TO '/dev/null'; -- COPY t FROM '/old/file'\n")
    mail = pgjoust("compare", *["--installed", system_prefix()] * 2, "--blocks", 1, "--duration", "0.1s",
                   "--setup", pgjoust.write("t.sql", setup), "--command", f"psql -X -f {script}").stdout
    assert f"Needs:thesender's{rows},{more},{bare},{script}Torepeatit:" in "".join(mail.split()), mail
