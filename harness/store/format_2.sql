-- From format 1 to format 2. Its numbers are those of releases 0.1.0 and 0.2.0, and must not follow today's defaults.
-- A row that fails a check is left out, so that one damaged experiment does not keep a database from opening.

CREATE TABLE method (
    experiment INTEGER NOT NULL REFERENCES experiment ON DELETE CASCADE,
    cell INTEGER NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('self-timed', 'sequence', 'turns')),
    turn REAL NOT NULL CHECK (turn BETWEEN 0 AND 1e6), -- in seconds, like the next two
    warmup REAL NOT NULL CHECK (warmup BETWEEN 0 AND 1e6),
    duration REAL NOT NULL CHECK (duration BETWEEN 0 AND 1e6),
    colocated INTEGER NOT NULL,
    padded INTEGER NOT NULL,
    spare_wal_mb INTEGER NOT NULL CHECK (spare_wal_mb BETWEEN 0 AND 1e9),
    why_not TEXT, -- why the cell takes no turns
    executions INTEGER NOT NULL CHECK (executions BETWEEN 0 AND 1e9),
    sliced INTEGER NOT NULL,
    execution_limit INTEGER NOT NULL CHECK (execution_limit BETWEEN 0 AND 1e9), -- in seconds
    PRIMARY KEY (experiment, cell)
) WITHOUT ROWID;

-- Number 0 is a cell's first plan. Each "pgjoust extend" gives its plans a higher number.
CREATE TABLE look_plan (
    experiment INTEGER NOT NULL REFERENCES experiment ON DELETE CASCADE,
    cell INTEGER NOT NULL,
    number INTEGER NOT NULL CHECK (number BETWEEN 0 AND 1e9),
    after_blocks INTEGER NOT NULL CHECK (after_blocks BETWEEN 0 AND 1e9), -- the plan leaves out so many
    most_blocks INTEGER NOT NULL CHECK (most_blocks BETWEEN 1 AND 1e9),
    precision REAL NOT NULL CHECK (precision BETWEEN 0 AND 1), -- 0 for the matrix's
    most_trials INTEGER NOT NULL CHECK (most_trials BETWEEN 0 AND 1e9), -- of the cell's host; 0 for any number
    PRIMARY KEY (experiment, cell, number)
) WITHOUT ROWID;

CREATE TABLE look (
    experiment INTEGER NOT NULL REFERENCES experiment ON DELETE CASCADE,
    cell INTEGER NOT NULL,
    plan INTEGER NOT NULL,
    blocks INTEGER NOT NULL CHECK (blocks BETWEEN 1 AND 1e9), -- after the plan's after_blocks
    share REAL NOT NULL CHECK (share > 0 AND share <= 1), -- of the error budget
    is_spare INTEGER NOT NULL, -- it is kept for "pgjoust extend"
    PRIMARY KEY (experiment, cell, plan, blocks)
) WITHOUT ROWID;

CREATE TABLE provenance (
    experiment INTEGER NOT NULL REFERENCES experiment ON DELETE CASCADE,
    spec TEXT NOT NULL, -- as in the table "variant"
    kind TEXT NOT NULL, -- commitfest, branch or worktree
    value TEXT NOT NULL,
    version TEXT NOT NULL,
    title TEXT NOT NULL,
    is_patch INTEGER NOT NULL, -- the changes are the variant's first patch, and not its revision
    tree_id TEXT NOT NULL, -- that the changes give on the base; empty if it is not known
    PRIMARY KEY (experiment, spec)
) WITHOUT ROWID;

CREATE TABLE uncompiled (
    experiment INTEGER NOT NULL REFERENCES experiment ON DELETE CASCADE,
    host TEXT NOT NULL,
    variant INTEGER NOT NULL,
    extent INTEGER NOT NULL CHECK (extent BETWEEN 1 AND 3), -- 1: some lines; 2: some, for want of a library; 3: all
    lines INTEGER NOT NULL CHECK (lines BETWEEN 0 AND 1e9),
    changed_lines INTEGER NOT NULL CHECK (changed_lines BETWEEN 0 AND 1e9),
    cause TEXT NOT NULL,
    PRIMARY KEY (experiment, host, variant)
) WITHOUT ROWID;

CREATE TABLE variant_reach (
    key INTEGER PRIMARY KEY,
    experiment INTEGER NOT NULL REFERENCES experiment ON DELETE CASCADE,
    variant_name TEXT NOT NULL,
    workload TEXT NOT NULL,
    changed_lines INTEGER NOT NULL CHECK (changed_lines BETWEEN 0 AND 1e9),
    run_lines INTEGER NOT NULL CHECK (run_lines BETWEEN 0 AND 1e9),
    on_base INTEGER NOT NULL, -- the lines are the base's, at the places that the variant changes
    why TEXT NOT NULL, -- the workload was picked
    UNIQUE (experiment, variant_name, workload)
);

-- Release 0.2.0 made these two when it first wrote to them.
CREATE TABLE IF NOT EXISTS reach (
    subject TEXT PRIMARY KEY,
    changed_lines INTEGER NOT NULL,
    run_lines INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS entry (
    number INTEGER PRIMARY KEY,
    version TEXT NOT NULL,
    title TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    base TEXT NOT NULL,
    outcome TEXT NOT NULL,
    detail TEXT NOT NULL,
    experiment_id TEXT,
    checked_at REAL NOT NULL
);

DROP TABLE IF EXISTS location;

-- A decision's detail has lines, or words such as "turn_ms=20", or both. A method's last field is free text.

CREATE TEMP TABLE old_line (decision INTEGER, number INTEGER, text TEXT, PRIMARY KEY (decision, number));
WITH RECURSIVE split(decision, number, text, rest) AS (
    SELECT key, 0, NULL, detail || char(10) FROM decision WHERE kind IN ('change', 'reach')
    UNION ALL
    SELECT decision, number + 1, substr(rest, 1, instr(rest, char(10)) - 1), substr(rest, instr(rest, char(10)) + 1)
    FROM split WHERE rest <> '' AND number < 6)
INSERT INTO old_line SELECT decision, number, text FROM split WHERE number > 0;

CREATE TEMP TABLE old_field (decision INTEGER, name TEXT, value INTEGER, PRIMARY KEY (decision, name));
WITH RECURSIVE split(decision, word, rest) AS (
    SELECT key, '', substr(detail, 1, 1000) || ' ' FROM decision WHERE kind IN ('method', 'extension')
    UNION ALL
    SELECT decision, '', substr(text, 1, 1000) || ' ' FROM old_line JOIN decision ON key = decision
    WHERE kind = 'reach' AND number = 3
    UNION ALL
    SELECT decision, substr(rest, 1, instr(rest, ' ') - 1), substr(rest, instr(rest, ' ') + 1)
    FROM split WHERE rest <> '')
INSERT OR IGNORE INTO old_field
SELECT decision, substr(word, 1, instr(word, '=') - 1), CAST(substr(word, instr(word, '=') + 1) AS INTEGER)
FROM split WHERE instr(word, '=');

CREATE TEMP TABLE old_decision AS
SELECT key, experiment, kind, detail,
       sum(value * (name IS 'cell')) AS cell, sum(value * (name IS 'timed')) AS timed,
       sum(value * (name IS 'turn_ms')) AS turn_ms, sum(value * (name IS 'warmup_ms')) AS warmup_ms,
       sum(value * (name IS 'duration_ms')) AS duration_ms, sum(value * (name IS 'colocated')) AS colocated,
       sum(value * (name IS 'padded')) AS padded, sum(value * (name IS 'spare_wal_mb')) AS spare_wal_mb,
       sum(value * (name IS 'executions')) AS executions, sum(value * (name IS 'sliced')) AS sliced,
       sum(value * (name IS 'limit_s')) AS limit_s, sum(value * (name IS 'after')) AS after_blocks,
       sum(value * (name IS 'planned')) AS planned, sum(value * (name IS 'limit')) AS most_blocks,
       sum(value * (name IS 'precision_ppm')) AS precision_ppm, sum(value * (name IS 'trials')) AS trials,
       sum(value * (name IS 'changed')) AS changed, sum(value * (name IS 'run')) AS run,
       sum(value * (name IS 'on_base')) AS on_base
FROM (SELECT decision, name, min(max(value, 0), 536870911) AS value FROM old_field) JOIN decision ON key = decision
GROUP BY key;

INSERT OR IGNORE INTO method
SELECT experiment, cell, CASE WHEN turn_ms THEN 'turns' WHEN timed THEN 'self-timed' ELSE 'sequence' END,
       turn_ms / 1000.0, warmup_ms / 1000.0, duration_ms / 1000.0, colocated, padded, spare_wal_mb,
       CASE WHEN instr(detail, ' why_not=') THEN substr(detail, instr(detail, ' why_not=') + 9) END,
       executions, sliced, limit_s
FROM old_decision WHERE kind = 'method' ORDER BY key DESC;

INSERT OR IGNORE INTO provenance
SELECT experiment, spec.text, matrix_key.text, value.text, version.text, title.text, form.text = 'patch', ''
FROM decision d
JOIN old_line spec ON spec.decision = d.key AND spec.number = 1
JOIN old_line matrix_key ON matrix_key.decision = d.key AND matrix_key.number = 2
JOIN old_line value ON value.decision = d.key AND value.number = 3
JOIN old_line version ON version.decision = d.key AND version.number = 4
JOIN old_line form ON form.decision = d.key AND form.number = 5
JOIN old_line title ON title.decision = d.key AND title.number = 6
WHERE d.kind = 'change' ORDER BY d.key;

-- The latest counts of a variant and a workload stand, with the reason of the first.
INSERT INTO variant_reach
SELECT NULL, experiment, variant, workload, changed, run, on_base, why.text
FROM (SELECT min(d.key) AS earliest, max(d.key) AS latest, variant.text AS variant, workload.text AS workload
      FROM old_decision d
      JOIN old_line variant ON variant.decision = d.key AND variant.number = 1
      JOIN old_line workload ON workload.decision = d.key AND workload.number = 2
      WHERE d.kind = 'reach' GROUP BY d.experiment, variant.text, workload.text)
JOIN old_decision ON key = latest
JOIN old_line why ON why.decision = earliest AND why.number = 4
ORDER BY latest;

-- The looks. Release 0.1.0, whose matrices have no "turns", judged a cell at those that experiment.looks lists. So did
-- 0.2.0 for a fixed number of blocks. Its other plans, which have spare looks, it computed from their last planned look.

CREATE TEMP TABLE old_listed (experiment INTEGER, blocks INTEGER, PRIMARY KEY (experiment, blocks));
WITH RECURSIVE split(experiment, blocks, rest) AS (
    SELECT key, 0, substr(looks, 1, 1000) || ' ' FROM experiment
    UNION ALL
    SELECT experiment, CAST(rest AS INTEGER), substr(rest, instr(rest, ' ') + 1) FROM split WHERE rest <> '')
INSERT OR IGNORE INTO old_listed SELECT experiment, blocks FROM split WHERE blocks BETWEEN 1 AND 1e9;

CREATE TEMP TABLE old_experiment (
    experiment INTEGER PRIMARY KEY, looks INTEGER, last INTEGER, last_if_long INTEGER, has_spares INTEGER);
INSERT INTO old_experiment
SELECT key, count(*), max(blocks),
       CASE WHEN yaml_text(matrix, 'blocks', 'max') IS NOT NULL THEN max(blocks)
            WHEN yaml_text(matrix, 'blocks', 'budget') IS NOT NULL THEN 40
            ELSE 20 END,
       yaml_text(matrix, 'turns') IS NOT NULL AND (count(*) > 1 OR yaml_text(matrix, 'blocks', 'max') IS NOT NULL)
FROM experiment JOIN old_listed ON experiment = key GROUP BY key;

INSERT INTO look_plan
SELECT experiment, c.number, 0, 0, CASE WHEN has_spares AND is_long THEN last_if_long ELSE last END, 0, 0
FROM (SELECT cell.experiment, number, duration >= 5 AS is_long
      FROM cell LEFT JOIN method m ON m.experiment = cell.experiment AND m.cell = number) c
JOIN old_experiment USING (experiment);

INSERT INTO look
SELECT experiment, cell, 0, blocks, CASE WHEN looks = 1 THEN 1 WHEN blocks = last THEN 0.5 ELSE 0.5 / (looks - 1) END, 0
FROM look_plan JOIN old_experiment USING (experiment) JOIN old_listed USING (experiment) WHERE NOT has_spares;

-- A plan's number must not depend on keys, which differ between two copies of an experiment.
CREATE TEMP TABLE old_extend AS
SELECT *, row_number() OVER (PARTITION BY experiment ORDER BY key) AS number FROM old_decision WHERE kind = 'extension';

CREATE TEMP TABLE old_plan AS
SELECT experiment, cell, number, after_blocks, most_blocks AS last
FROM look_plan JOIN old_experiment USING (experiment) WHERE has_spares
UNION ALL
SELECT experiment, cell, number, after_blocks, max(planned, 1) FROM old_extend;

INSERT OR IGNORE INTO look_plan
SELECT experiment, cell, number, after_blocks, most_blocks, precision_ppm / 1e6, trials FROM old_extend;

WITH RECURSIVE usual(blocks) AS (
    VALUES (4), (6), (9), (14), (20), (28), (40)
    UNION ALL
    SELECT blocks + blocks / 2 FROM usual WHERE blocks BETWEEN 40 AND 1e9
), planned AS (
    SELECT experiment, cell, number, blocks FROM old_plan JOIN usual ON blocks > after_blocks AND blocks < last
    UNION ALL
    SELECT experiment, cell, number, last FROM old_plan
), weighted AS (
    SELECT *, max(10, min(blocks, 40)) AS weight FROM planned
)
INSERT OR IGNORE INTO look
SELECT experiment, cell, number, blocks, 0.8 * weight / sum(weight) OVER (PARTITION BY experiment, cell, number), 0
FROM weighted;

WITH RECURSIVE spare(experiment, cell, number, blocks, share) AS (
    SELECT experiment, cell, number, last + (last + 1) / 2, 0.2 / 2 FROM old_plan WHERE last < 10000
    UNION ALL
    SELECT experiment, cell, number, blocks + (blocks + 1) / 2, share / 2 FROM spare WHERE blocks < 10000
)
INSERT OR IGNORE INTO look SELECT *, 1 FROM spare;

DELETE FROM decision WHERE kind IN ('method', 'extension', 'change', 'reach');

UPDATE experiment SET matrix = 'turns: off' || char(10) || matrix
WHERE yaml_text(matrix) IS NOT NULL AND yaml_text(matrix, 'turns') IS NULL;

-- Release 0.1.0 stored a latency with the three decimals that pgbench prints. Without a rate limit, and with few
-- failures, the counts give more digits. A sweep's workload is named "NAME VARIABLE=VALUE".

CREATE TEMP TABLE old_loop (experiment INTEGER, cell INTEGER, clients INTEGER, PRIMARY KEY (experiment, cell));
INSERT INTO old_loop
SELECT experiment, number, clients
FROM (SELECT *, substr(workload, 1, instr(workload || ' ', ' ') - 1) AS unswept FROM cell) c
JOIN experiment e ON e.key = c.experiment
WHERE NOT (instr(matrix, 'rate:') OR instr(matrix, 'sysbench:'))
   OR coalesce(yaml_text(matrix, 'workloads', workload, 'rate'), yaml_text(matrix, 'workloads', workload, 'sysbench'),
               yaml_text(matrix, 'workloads', unswept, 'rate'), yaml_text(matrix, 'workloads', unswept, 'sysbench'))
      IS NULL;

INSERT OR REPLACE INTO measure
SELECT trial, 'latency', counted
FROM (SELECT t.key AS trial, latency.value AS printed, 1000 * clients / tps.value AS counted
      FROM trial t
      JOIN block b ON b.experiment = t.experiment AND b.number = t.block
      JOIN old_loop l ON l.experiment = t.experiment AND l.cell = b.cell
      JOIN measure latency ON latency.trial = t.key AND latency.name = 'latency'
      JOIN measure tps ON tps.trial = t.key AND tps.name = 'tps'
      WHERE transactions > 0 AND failed <= 0.001 * transactions)
WHERE abs(printed / 0.001 - round(printed / 0.001)) < 1e-9 AND counted > 0
  AND abs(counted - printed) <= 0.001 + CASE WHEN printed < 1 THEN 0.01 * printed ELSE 0 END;

DROP TABLE old_line;
DROP TABLE old_field;
DROP TABLE old_decision;
DROP TABLE old_listed;
DROP TABLE old_experiment;
DROP TABLE old_extend;
DROP TABLE old_plan;
DROP TABLE old_loop;

-- There are more purposes that count toward no metric.
DROP VIEW result;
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
WHERE t.status = 'ok' AND b.purpose IN ('measure', 'confirm');
