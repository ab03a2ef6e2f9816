-- Format 1, to which format_2.sql adds. docs/database.md explains each table.
-- Numbers count from 0 within their experiment.
PRAGMA application_id = 1346849365; -- "PGJU"
PRAGMA user_version = 1;

CREATE TABLE experiment (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    state TEXT NOT NULL,
    created_at REAL NOT NULL,
    pgjoust_version TEXT NOT NULL,
    source TEXT NOT NULL,
    matrix TEXT NOT NULL,
    seed INTEGER NOT NULL,
    looks TEXT NOT NULL,
    comparisons INTEGER NOT NULL
);

CREATE TABLE content (
    sha256 TEXT PRIMARY KEY,
    bytes BLOB NOT NULL
);

CREATE TABLE file (
    experiment INTEGER NOT NULL REFERENCES experiment ON DELETE CASCADE,
    path TEXT NOT NULL,
    sha256 TEXT NOT NULL REFERENCES content,
    PRIMARY KEY (experiment, path)
);

CREATE TABLE variant (
    experiment INTEGER NOT NULL REFERENCES experiment ON DELETE CASCADE,
    number INTEGER NOT NULL,
    name TEXT NOT NULL,
    spec TEXT NOT NULL,
    point INTEGER NOT NULL,
    commit_id TEXT,
    tree_id TEXT NOT NULL,
    data_format TEXT NOT NULL,
    build_options TEXT NOT NULL,
    PRIMARY KEY (experiment, number)
) WITHOUT ROWID;

CREATE TABLE ingredient (
    experiment INTEGER NOT NULL REFERENCES experiment ON DELETE CASCADE,
    variant INTEGER NOT NULL,
    kind TEXT NOT NULL,
    position INTEGER NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (experiment, variant, kind, position)
) WITHOUT ROWID;

CREATE TABLE axis (
    experiment INTEGER NOT NULL REFERENCES experiment ON DELETE CASCADE,
    number INTEGER NOT NULL,
    position INTEGER NOT NULL,
    constant TEXT NOT NULL,
    value TEXT NOT NULL,
    is_present INTEGER NOT NULL,
    PRIMARY KEY (experiment, number, position)
) WITHOUT ROWID;

CREATE TABLE machine (
    experiment INTEGER NOT NULL REFERENCES experiment ON DELETE CASCADE,
    number INTEGER NOT NULL,
    host TEXT NOT NULL,
    address TEXT NOT NULL,
    PRIMARY KEY (experiment, number)
) WITHOUT ROWID;

CREATE TABLE fact (
    experiment INTEGER NOT NULL REFERENCES experiment ON DELETE CASCADE,
    machine INTEGER NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (experiment, machine, name)
) WITHOUT ROWID;

CREATE TABLE cell (
    experiment INTEGER NOT NULL REFERENCES experiment ON DELETE CASCADE,
    number INTEGER NOT NULL,
    host TEXT NOT NULL,
    workload TEXT NOT NULL,
    clients INTEGER NOT NULL,
    threads INTEGER NOT NULL,
    scale INTEGER NOT NULL,
    PRIMARY KEY (experiment, number)
) WITHOUT ROWID;

CREATE TABLE build (
    key INTEGER PRIMARY KEY,
    experiment INTEGER NOT NULL REFERENCES experiment ON DELETE CASCADE,
    machine INTEGER NOT NULL,
    variant INTEGER NOT NULL,
    status TEXT NOT NULL,
    cache_key TEXT,
    compiler TEXT,
    binary_sha256 TEXT,
    install_sha256 TEXT,
    pg_config TEXT,
    error TEXT,
    compiled INTEGER NOT NULL,
    seconds REAL NOT NULL
);
CREATE INDEX build_by_experiment ON build (experiment);

CREATE TABLE block (
    experiment INTEGER NOT NULL REFERENCES experiment ON DELETE CASCADE,
    number INTEGER NOT NULL,
    cell INTEGER NOT NULL,
    number_in_cell INTEGER NOT NULL,
    round INTEGER NOT NULL,
    number_in_round INTEGER NOT NULL,
    purpose TEXT NOT NULL,
    variants TEXT NOT NULL,
    attempt INTEGER NOT NULL,
    done INTEGER NOT NULL,
    PRIMARY KEY (experiment, number)
) WITHOUT ROWID;

CREATE TABLE trial (
    key INTEGER PRIMARY KEY,
    experiment INTEGER NOT NULL REFERENCES experiment ON DELETE CASCADE,
    block INTEGER NOT NULL,
    attempt INTEGER NOT NULL,
    variant INTEGER NOT NULL,
    machine INTEGER NOT NULL,
    status TEXT NOT NULL,
    error TEXT,
    transactions INTEGER NOT NULL,
    failed INTEGER NOT NULL,
    retried INTEGER NOT NULL,
    ended_at REAL NOT NULL,
    seconds REAL NOT NULL,
    UNIQUE (experiment, block, attempt, variant)
);

CREATE TABLE measure (
    trial INTEGER NOT NULL REFERENCES trial ON DELETE CASCADE,
    name TEXT NOT NULL,
    value REAL NOT NULL,
    PRIMARY KEY (trial, name)
) WITHOUT ROWID;

CREATE TABLE progress (
    trial INTEGER NOT NULL REFERENCES trial ON DELETE CASCADE,
    second REAL NOT NULL,
    tps REAL,
    latency REAL,
    PRIMARY KEY (trial, second)
) WITHOUT ROWID;

CREATE TABLE output (
    trial INTEGER NOT NULL REFERENCES trial ON DELETE CASCADE,
    name TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (trial, name)
);

CREATE TABLE decision (
    key INTEGER PRIMARY KEY,
    experiment INTEGER NOT NULL REFERENCES experiment ON DELETE CASCADE,
    made_at REAL NOT NULL,
    host TEXT NOT NULL,
    kind TEXT NOT NULL,
    detail TEXT NOT NULL
);
CREATE INDEX decision_by_experiment ON decision (experiment);

-- The experiments that nightly and bisect started.
CREATE TABLE errand (
    experiment INTEGER PRIMARY KEY REFERENCES experiment ON DELETE CASCADE,
    watch TEXT,
    fingerprint TEXT NOT NULL,
    setup TEXT NOT NULL,
    closed INTEGER NOT NULL
);
CREATE INDEX errand_by_watch ON errand (watch);

CREATE TABLE finding (
    key INTEGER PRIMARY KEY,
    watch TEXT NOT NULL,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    place TEXT NOT NULL,
    summary TEXT NOT NULL,
    detail TEXT NOT NULL,
    experiment_id TEXT,
    since REAL NOT NULL,
    until REAL NOT NULL,
    raised_at REAL NOT NULL,
    cleared_at REAL
);

CREATE TABLE delivery (
    finding INTEGER NOT NULL REFERENCES finding ON DELETE CASCADE,
    channel TEXT NOT NULL,
    sent_at REAL NOT NULL,
    PRIMARY KEY (finding, channel)
) WITHOUT ROWID;

-- The trials that count, with names in place of numbers.
CREATE VIEW result AS
SELECT e.id AS experiment, c.host, c.workload, c.clients, b.number_in_cell AS block, v.name AS variant, b.purpose,
       t.key AS trial,
       (SELECT value FROM measure WHERE trial = t.key AND name = 'tps') AS tps,
       (SELECT value FROM measure WHERE trial = t.key AND name = 'latency') AS latency
FROM trial t
JOIN experiment e ON e.key = t.experiment
JOIN block b ON b.experiment = t.experiment AND b.number = t.block AND b.attempt = t.attempt
JOIN cell c ON c.experiment = t.experiment AND c.number = b.cell
JOIN variant v ON v.experiment = t.experiment AND v.number = t.variant
WHERE t.status = 'ok' AND b.purpose <> 'profile';
