"""A simulated server whose backends call a function while they are under load, so that there are lines to count."""

from typing import Any

from conftest import S_LOCK, Edits, Pgjoust, Repository

MAIN = "src/backend/main/main.c"
WAIT = '    poll(&(struct pollfd){connection, POLLIN, 0}, 1, strcmp(fault, "none") == 0 ? -1 : 150);\n'
# The agent gives only a coverage build a folder for its counts. Any other sleeps.
LOOP = """    void work(const char *);
    if (strcmp(getenv("GCOV_PREFIX"), "/dev/null") != 0) {
        for (int i = 0; (i < 30 || strcmp(fault, "none") == 0) &&
                        poll(&(struct pollfd){connection, POLLIN, 0}, 1, 5) <= 0; i++)
            work(setting("sim.work", "read"));
    } else
""" + WAIT
FUNCTIONS = """
int done;

static void
on_read(void)
{
    done += 1; /* read */
}

static void
on_write(void)
{
    done += 2; /* write */
}

void
never(void)
{
    done += 3; /* never */
}

void
work(const char *kind)
{
    for (int i = 0; i < (*kind == 'r' ? 1 : 10); i++)
        on_read();
    if (*kind == 'w')
        on_write();
}
"""
WORKLOADS: dict[str, Any] = {name: {"builtin": "select-only", "settings": {"sim.work": name}}
                             for name in ("read", "write")}


def count_work(sim: Repository) -> None:
    assert WAIT in sim.read(MAIN)
    sim.commit({MAIN: sim.read(MAIN).replace(WAIT, LOOP), S_LOCK: sim.read() + FUNCTIONS})


def touch(sim: Repository, *marks: str) -> Edits:
    """Changes the lines that have these comments."""
    text = sim.read()
    for mark in marks:
        assert f"; /* {mark} */" in text
        text = text.replace(f"; /* {mark} */", " + 7;")
    return {S_LOCK: text}


def sweep(pgjoust: Pgjoust, sim: Repository, **keys: object) -> list[object]:
    """The arguments of a sweep on WORKLOADS, with a dashboard in the folder "site". `keys` go into its matrix."""
    # At a tenth of this speed, transactions are still short enough for turns.
    keys = {"variants": None, "workloads": WORKLOADS, "margin": "20%", "settings": {"sim.speed": 20}, **keys}
    return ["commitfest", "--matrix", pgjoust.matrix(sim, **keys), "--dashboard", "site"]


def verdicts(board: Any) -> dict[int, str]:
    return {row["entry"]: row["verdict"] for row in board["entries"]}
