"""Fixtures for the end-to-end tests. Run `bazel build //...` first; $PGJOUST names another binary than bazel-bin's.

    def test_a_faster_patch(pgjoust, sim):
        patch = sim.patch(SPEED_PERCENT=150)
        matrix = pgjoust.matrix(sim, variants={"base": {}, "new": {"patches": [patch]}}, duration=STEADY)
        [row] = pgjoust.json("run", matrix)["comparisons"]
        assert row["verdict"] == "faster" and row["change_pct"] == near(50)
        assert "is no host" in pgjoust("doctor", "ftp://x", status=2).stderr

`pgjoust` (see Pgjoust) runs the program with its own folders and host lock, and fails a test that leaves a process.

`sim` and `real` (see Repository) are git repositories made from fixture/, on branch master. To the agent they look like
PostgreSQL, and they build in under a second. Their constants are in S_LOCK.

`real` installs wrappers of the system's PostgreSQL. Only COMMIT_DELAY_USEC has an effect: each commit sleeps so long.

`sim` installs a simulated server, whose SQL returns no rows. It takes turns in real time, but asleep. The rate that
pgjoust then measures is mostly within 1% of the one that the server gave, but a busy machine can spoil a trial by
several percent. So plant a change of 20% or more, and judge it by near(), over four blocks that last STEADY. To learn
only which server ran, ask Pgjoust.rates(). With turns="off", a trial takes no time and its rate is exact: that is for
tests of the statistics, and for those that need many trials.

Unchanged, the server gives 1000 tps a client. That is multiplied by:

    SPEED_PERCENT / 100, and HEADER_PERCENT / 100 (in src/include/s_lock.h)
    0.95 ** log2(value / best) ** 2, over the same for the present value, for each of
        MIN_DELAY_USEC, now 1000, best 250; the literal "Min(spins + 5, {})", now 256, best 512. NUM_DELAYS is inert.

FAULT may be '"crash"', '"hang"', '"abort"' (pgbench still prints a rate), '"start"', or '"check"' (make check fails).
These server settings act too:

    sim.speed        another factor (1)
    sim.noise        the standard deviation of log(tps) (0.003)
    sim.seed         the noise depends only on this and on how many runs the agent's folder has seen (0)
    sim.layout       the standard deviation of a factor that depends only on where functions lie in the server (0)
    sim.time         real seconds for each second of a pgbench that times itself, as with turns off (0)
    sim.turns        0 refuses a pgbench that would take turns, so that no pilot run succeeds (1)
    sim.fault        as FAULT, without the quotes
    sim.fault_every  only every Nth run of pgbench has the fault (1)
    sim.fault_only   only the Nth run has it

Each run, a pilot too, adds a line to sim.started in the agent's folder, and at its end its rate to sim.finished.
"""

import contextlib
import glob
import itertools
import json
import os
import re
import shlex
import shutil
import signal
import sqlite3
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any, Callable, Iterator, Optional

import pytest

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
PROGRAM = Path(os.environ.get("PGJOUST", ROOT / "bazel-bin/pgjoust")).resolve()
S_LOCK = "src/backend/storage/lmgr/s_lock.c"
STEADY = "0.3s"

Edits = dict[str, Optional[str]]


def near(change_pct: float) -> Any:
    """Equals a change whose ratio is within 5% of this one's: from -52.5 to -47.5 for -50."""
    return pytest.approx(change_pct, abs=0.05 * (100 + change_pct))


def wait_until(condition: Callable[[], Any], seconds: float = 60) -> Any:
    """Returns the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


def processes_in(folder: Path) -> dict[int, str]:
    """The command lines of the processes that work in a folder, or have a path in it in their environment."""
    found = {}
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            paths = os.fsencode(os.readlink(entry / "cwd")) + b"/" + (entry / "environ").read_bytes()
            if f"{folder}/".encode() in paths:
                found[int(entry.name)] = (entry / "cmdline").read_text(errors="replace").replace("\0", " ").strip()
    return found


@contextlib.contextmanager
def open_folder() -> Iterator[Path]:
    """A temporary folder that the user whom a root agent becomes can enter, unlike pytest's own.

    It is in memory if there is room, since the agent flushes its whole file system before each trial.
    """
    memory = os.statvfs("/dev/shm")
    fits = not memory.f_flag & os.ST_NOEXEC and memory.f_bavail * memory.f_frsize > 4 << 30
    with tempfile.TemporaryDirectory(prefix="pgjoust-test-", dir="/dev/shm" if fits else None) as name:
        os.chmod(name, 0o1777)
        yield Path(name).resolve()


class Repository:
    """A change is `edits`, which maps paths to new text or to None for deletion, and new bodies for macros."""

    def __init__(self, path: Path, real_bin: Optional[str] = None) -> None:
        self.path = path
        self.real = bool(real_bin)
        self.numbers = itertools.count(1)
        shutil.copytree(HERE / "fixture", path)
        self.git("init", "-q", "-b", "master")
        self.git("config", "gc.autoDetach", "false")
        self.commit({"src/real.mk": f"REAL_BIN = {real_bin}\n"} if real_bin else {})

    def __fspath__(self) -> str:
        return str(self.path)

    __str__ = __fspath__

    def git(self, *args: str) -> str:
        env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
        command = ["git", "-C", str(self), "-c", "user.name=Test", "-c", "user.email=test@example.org", *args]
        return subprocess.run(command, env=env, check=True, text=True, stdout=subprocess.PIPE).stdout

    def read(self, name: str = S_LOCK) -> str:
        return (self.path / name).read_text()

    def commit(self, edits: Optional[Edits] = None, message: str = "Change the server", **macros: object) -> str:
        """Commits a change, which may be empty, and returns the commit's id."""
        for name, text in (edits or {}).items():
            if text is None:
                (self.path / name).unlink()
            else:
                (self.path / name).parent.mkdir(parents=True, exist_ok=True)
                (self.path / name).write_text(text)
        for macro, body in macros.items():
            file = self.path / self.git("grep", "-l", f"^#define {macro} ").strip()
            file.write_text(re.sub(f"(?m)^#define {macro} .*", f"#define {macro} {body}", file.read_text()))
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD").strip()

    def entry(self, number: int, subject: str = "v1 - An entry", edits: Optional[Edits] = None,
              **macros: object) -> str:
        """Makes the branch cf/N on HEAD, as cfbot does, and returns its tip."""
        base, tip = self.git("rev-parse", "HEAD").strip(), self.commit(edits, "Change the server", **macros)
        merge = self.git("commit-tree", f"{tip}^{{tree}}", "-p", base, "-p", tip, "-m",
                         f"[CF {number}] {subject}").strip()
        self.git("branch", "-f", f"cf/{number}", merge)
        self.git("reset", "-q", "--hard", base)
        return merge

    def patch(self, edits: Optional[Edits] = None, **macros: object) -> Path:
        """Writes a change as a patch, and leaves the repository as it was."""
        path = self.path.with_name(f"{self.path.name}-{next(self.numbers)}.patch")
        self.commit(edits, "Change the server", **macros)
        path.write_text(self.git("format-patch", "-1", "--stdout"))
        self.git("reset", "-q", "--hard", "HEAD~")
        return path


class Pgjoust:
    """Runs in `folder`, which is the test's to write in. Arguments may be paths, numbers or repositories."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.numbers = itertools.count(1)
        self.servers: list[Any] = []  # each is stopped when the test ends
        self.started: list[subprocess.Popen[str]] = []
        self.env = {name: value for name, value in os.environ.items() if name == "PATH" or "SAN_OPTIONS" in name}
        self.env.update(HOME=f"{folder}/home", PGJOUST_LOCK=f"{folder}/host.lock", LANG="C.UTF-8")
        for kind in ("cache", "config", "data", "state"):
            self.env[f"XDG_{kind.upper()}_HOME"] = f"{folder}/{kind}"
        # The agent would make these for root alone, and then have to work elsewhere.
        for name in ("home", "cache/pgjoust"):
            (folder / name).mkdir(parents=True)

    def __call__(self, *args: object, status: Optional[int] = 0, **options: Any) -> "subprocess.CompletedProcess[str]":
        """Runs it to its end, and checks its exit status unless that is None. Options go to subprocess.run()."""
        options = {"env": self.env, "cwd": self.folder, "timeout": 300, "input": "", **options}
        done = subprocess.run([str(PROGRAM), *map(str, args)], capture_output=True, text=True, **options)
        assert status in (None, done.returncode), f"exit status {done.returncode}\n{done.stdout}{done.stderr}"
        return done

    def json(self, *args: object, **options: Any) -> Any:
        return json.loads(self(*args, "--format", "json", **options).stdout)

    def start(self, *args: object, log: str = "log") -> "subprocess.Popen[str]":
        """Starts it in the background. Both its outputs are added to the file `log` in the folder."""
        with open(self.folder / log, "a") as out:
            self.started.append(subprocess.Popen([str(PROGRAM), *map(str, args)], env=self.env, cwd=self.folder,
                                                 text=True, stdin=subprocess.DEVNULL, stdout=out, stderr=out))
        return self.started[-1]

    def write(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text)
        return self.folder / name

    def matrix(self, repo: Repository, **keys: object) -> Path:
        """Writes a matrix of short trials. `keys` replace its top-level keys, and None removes one."""
        duration = "1s" if keys.get("turns") == "off" else STEADY if repo.real else "0.1s"
        matrix = {"source": {"repo": repo, "base": "master"}, "variants": {"base": {}, "same": {}},
                  "workloads": {"tpcb": {"builtin": "tpcb-like", "scale": 1 if repo.real else 10}}, "clients": [1],
                  "warmup": "0s", "duration": duration, "blocks": 4, "seed": 1, "explain": False, **keys}
        return self.write_matrix(matrix)

    def write_matrix(self, matrix: dict[str, object]) -> Path:
        text = json.dumps({key: value for key, value in matrix.items() if value is not None}, default=str, indent=1)
        return self.write(f"matrix-{next(self.numbers)}.yaml", text)

    def installed(self, workloads: object, base: Any = (), patched: Any = (), **keys: object) -> Path:
        """Writes a matrix of two short blocks on the system's PostgreSQL. `base` and `patched` hold variant keys."""
        variants = {name: {"installed": system_prefix(), **dict(own)} for name,
                    own in (("base", base), ("patched", patched))}
        matrix = {"variants": variants, "workloads": workloads, "warmup": "0s", "duration": "0.1s", "blocks": 2,
                  "explain": False, **keys}
        return self.write_matrix(matrix)

    def repeat(self, mail: str, *more: str) -> str:
        """Gives the command in a report to a shell, with more flags, and returns what it prints."""
        command = re.split(r"(?m)^(?:To repeat it|This has the SQL, .*):\n\n",
                           mail)[1].split("\n\nWarnings\n")[0].rstrip()
        script = f'pgjoust() {{ "$0" "$@" {shlex.join(more)}; }}\n{command}\n'
        done = subprocess.run(["sh", "-c", script, PROGRAM], env=self.env, cwd=self.folder, capture_output=True,
                              text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def query(self, sql: str, *values: object) -> list[Any]:
        """Runs and commits a statement in the default database, and returns its rows; none until it has been made."""
        for path in self.folder.glob("[ds]*/pgjoust/*"):
            if path.suffix in (".db", ".sqlite"):
                with contextlib.closing(sqlite3.connect(path, timeout=60)) as db, db:
                    if db.execute("PRAGMA user_version").fetchone()[0]:
                        return db.execute(sql, values).fetchall()
        return []

    def rates(self) -> list[tuple[str, float]]:
        """The newest experiment's good trials in turns: the variant, and the exact rate that `sim` gave one client."""
        rows = self.query("SELECT variant, text FROM result LEFT JOIN output ON output.trial = result.trial "
                          "AND output.name = 'stderr' WHERE experiment = "
                          "(SELECT id FROM experiment ORDER BY key DESC LIMIT 1) ORDER BY block, variant")
        return [(variant, float(re.findall(r"the server gave (\S+)", text)[0])) for variant, text in rows]

    def in_turns(self) -> bool:
        """Whether any row has been measured, and each, in every experiment, in turns."""
        reports = [self.json("report", experiment) for experiment, in self.query("SELECT id FROM experiment")]
        turns = [row["method"]["turn_ms"] for report in reports for row in report["comparisons"] if row["n"]]
        return bool(turns) and None not in turns

    @property
    def work(self) -> Path:
        """The local agent's folder."""
        return self.folder / f"cache/pgjoust/agent-{os.uname().nodename}"

    def strays(self, seconds: float = 15) -> dict[int, str]:
        """Its processes that are still there after so long."""
        with contextlib.suppress(AssertionError):
            wait_until(lambda: not processes_in(self.folder), seconds)
        return processes_in(self.folder)


@pytest.fixture
def pgjoust() -> Iterator[Pgjoust]:
    with open_folder() as folder:
        program = Pgjoust(folder)
        yield program
        for process in program.started:
            process.kill()
            process.wait()
        for server in reversed(program.servers):
            server.stop()
        strays = program.strays()
        for pid in strays:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        assert not strays


@pytest.fixture
def disk_host() -> Iterator[Any]:
    """A matrix's `hosts` whose agent works on a disk, as a cold start needs."""
    with tempfile.TemporaryDirectory(prefix="pgjoust-test-", dir="/var/tmp") as name:
        os.chmod(name, 0o1777)
        yield {"local": {"url": "local", "work": f"{name}/work"}}


@pytest.fixture
def client(pgjoust: Pgjoust) -> Any:
    """A local agent, locked."""
    from agents import Client  # which imports this file

    return Client(pgjoust, {"url": "local"}).open()


@pytest.fixture
def sim(pgjoust: Pgjoust) -> Repository:
    return Repository(pgjoust.folder / "sim")


def system_prefix() -> Path:
    """Where the system's own PostgreSQL is installed."""
    servers = sorted(glob.glob("/usr/lib/postgresql/*/bin/postgres"))
    assert servers, "PostgreSQL is not installed: run tools/packages test"
    return Path(servers[-1]).parent.parent


@pytest.fixture
def real(pgjoust: Pgjoust) -> Repository:
    return Repository(pgjoust.folder / "real", str(system_prefix() / "bin"))
