-- Each statement follows its name. Unless it says otherwise, ?1 is the experiment's key.

-- begin
BEGIN;
-- begin_write
BEGIN EXCLUSIVE;
-- commit
COMMIT;
-- rollback
ROLLBACK;
-- format
SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version;
-- broken_references
PRAGMA foreign_key_check;
-- use_log
PRAGMA journal_mode = WAL;
-- use_rollback_journal
PRAGMA journal_mode = DELETE;
-- forbid_writes
PRAGMA query_only = on;
-- texts_with_urls
SELECT matrix FROM experiment WHERE instr(matrix, '://')
UNION ALL SELECT summary || ' ' || detail FROM finding WHERE instr(summary || detail, ':/');

-- add_experiment
INSERT INTO experiment VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11);
-- set_state
UPDATE experiment SET state = ?2 WHERE key = ?1;
-- set_comparisons
UPDATE experiment SET comparisons = ?2 WHERE key = ?1;
-- delete_experiment
DELETE FROM experiment WHERE key = ?1;
-- add_content
INSERT OR IGNORE INTO content VALUES (?1, ?2);
-- add_file
INSERT INTO file VALUES (?1, ?2, ?3);
-- add_variant
INSERT INTO variant VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9);
-- add_ingredient
INSERT INTO ingredient VALUES (?1, ?2, ?3, ?4, ?5, ?6);
-- add_axis
INSERT INTO axis VALUES (?1, ?2, ?3, ?4, ?5, ?6);
-- add_machine
INSERT INTO machine VALUES (?1, ?2, ?3, ?4);
-- add_fact
INSERT INTO fact VALUES (?1, ?2, ?3, ?4);
-- add_cell
INSERT INTO cell VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7);
-- add_build
INSERT INTO build VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12);
-- put_block
INSERT OR REPLACE INTO block VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10);
-- add_trial
INSERT INTO trial VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12);
-- add_measure
INSERT OR REPLACE INTO measure VALUES (?1, ?2, ?3);
-- add_progress
INSERT OR REPLACE INTO progress VALUES (?1, ?2, ?3, ?4);
-- add_output
INSERT INTO output VALUES (?1, ?2, ?3);
-- add_decision
INSERT INTO decision VALUES (NULL, ?1, ?2, ?3, ?4, ?5);
-- put_method
INSERT OR REPLACE INTO method VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13);
-- put_look_plan
INSERT OR REPLACE INTO look_plan VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7);
-- delete_looks
DELETE FROM look WHERE experiment = ?1 AND cell = ?2 AND plan = ?3;
-- add_look
INSERT INTO look VALUES (?1, ?2, ?3, ?4, ?5, ?6);
-- add_provenance
INSERT INTO provenance VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8);
-- put_uncompiled
INSERT OR REPLACE INTO uncompiled VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7);
-- add_variant_reach
INSERT INTO variant_reach VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7);

-- add_automatic
INSERT INTO errand VALUES (?1, ?2, ?3, ?4, 0);
-- close_night
UPDATE errand SET closed = 1 WHERE experiment = ?1;
-- nights
SELECT id, state, watch, fingerprint, setup, closed, created_at FROM errand JOIN experiment ON key = experiment
WHERE watch = ?1 ORDER BY key DESC LIMIT ?2;
-- find_automatic
SELECT id, state, watch, fingerprint, setup, closed, created_at FROM errand JOIN experiment ON key = experiment
WHERE watch IS NULL AND fingerprint = ?1 ORDER BY experiment DESC LIMIT 1;
-- watches
SELECT watch FROM errand WHERE watch IS NOT NULL UNION SELECT watch FROM finding WHERE cleared_at IS NULL ORDER BY 1;
-- add_finding
INSERT INTO finding VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, NULL);
-- clear_finding
UPDATE finding SET cleared_at = ?2 WHERE key = ?1;
-- findings
SELECT key, watch, kind, subject, place, summary, detail, experiment_id, since, until, raised_at, cleared_at FROM finding
WHERE watch = ?1 AND NOT EXISTS (SELECT 1 FROM delivery WHERE finding = key AND channel = ?2) ORDER BY key;
-- add_delivery
INSERT OR IGNORE INTO delivery VALUES (?1, ?2, ?3);

-- key_of
SELECT key FROM experiment WHERE id = ?1;
-- find
SELECT id, id = ?1 OR name = ?1 FROM experiment
WHERE (?1 IS NULL OR substr(id, 1, length(?1)) = ?1 OR name = ?1) AND (?2 IS NULL OR kind = ?2)
ORDER BY id = ?1 DESC, name = ?1 DESC, created_at DESC, key DESC LIMIT 2;
-- list
SELECT id, name, kind, state, created_at, (SELECT count(*) FROM trial WHERE experiment = e.key)
FROM experiment e ORDER BY created_at DESC, key DESC LIMIT ?1;
-- state
SELECT state FROM experiment WHERE key = ?1;
-- experiment
SELECT id, kind, state, created_at, source, matrix, looks, comparisons, pgjoust_version
FROM experiment WHERE key = ?1;
-- files
SELECT path, sha256, bytes FROM file JOIN content USING (sha256) WHERE experiment = ?1;
-- variants
SELECT name, spec, point, commit_id, tree_id, data_format FROM variant WHERE experiment = ?1 ORDER BY number;
-- constants
SELECT variant, name, value FROM ingredient WHERE experiment = ?1 AND kind = 'constant' ORDER BY variant, position;
-- axes
SELECT constant, value, is_present FROM axis WHERE experiment = ?1 ORDER BY number, position;
-- machines
SELECT host, address FROM machine WHERE experiment = ?1 ORDER BY number;
-- facts
SELECT machine, name, value FROM fact WHERE experiment = ?1;
-- cells
SELECT host, workload, clients, threads, scale FROM cell WHERE experiment = ?1 ORDER BY number;
-- builds
SELECT machine, variant, status, cache_key, compiler, binary_sha256, install_sha256, pg_config, error, compiled, seconds
FROM build WHERE experiment = ?1 ORDER BY key;
-- blocks
SELECT cell, number_in_cell, round, number_in_round, purpose, variants, attempt, done, number
FROM block WHERE experiment = ?1 ORDER BY number;
-- trials
SELECT key, block, attempt, variant, machine, status, error, transactions, failed, retried, ended_at, seconds,
       (SELECT text FROM output WHERE trial = t.key AND name = 'settings'),
       (SELECT text FROM output WHERE trial = t.key AND name = 'profile'),
       (SELECT text FROM output WHERE trial = t.key AND name = 'answer'),
       (SELECT text FROM output WHERE trial = t.key AND name = 'plan'),
       (SELECT text FROM output WHERE trial = t.key AND name = 'results'),
       (SELECT text FROM output WHERE trial = t.key AND name = 'call_graph'),
       (SELECT text FROM output WHERE trial = t.key AND name = 'trace')
FROM trial t WHERE experiment = ?1 ORDER BY key;
-- brief_trials
SELECT block, attempt, variant, machine, status, value
FROM trial t LEFT JOIN measure ON trial = t.key AND name = ?2 WHERE experiment = ?1;
-- trial_places
SELECT block, t.variant, machine, purpose = 'measure'
FROM trial t LEFT JOIN block b ON b.experiment = t.experiment AND b.number = t.block WHERE t.experiment = ?1;
-- measures_of_trial
SELECT name, value FROM measure WHERE trial = ?1;
-- decisions
SELECT host, kind, detail FROM decision WHERE experiment = ?1 ORDER BY key;
-- methods
SELECT cell, kind, turn, warmup, duration, colocated, padded, spare_wal_mb, why_not, executions, sliced, execution_limit
FROM method WHERE experiment = ?1;
-- look_plans
SELECT cell, number, after_blocks, most_blocks, precision, most_trials
FROM look_plan WHERE experiment = ?1 ORDER BY cell, number;
-- looks_of_plan
SELECT blocks, share, is_spare FROM look WHERE experiment = ?1 AND cell = ?2 AND plan = ?3 ORDER BY blocks;
-- provenances
SELECT spec, kind, value, version, title, is_patch, tree_id FROM provenance WHERE experiment = ?1;
-- uncompiled
SELECT host, variant, extent, lines, changed_lines, cause FROM uncompiled WHERE experiment = ?1 ORDER BY variant, host;
-- variant_reaches
SELECT variant_name, workload, changed_lines, run_lines, on_base, why
FROM variant_reach WHERE experiment = ?1 ORDER BY key;
-- progress_of_trial
SELECT second, tps, latency FROM progress JOIN trial ON key = trial
WHERE experiment = ?1 AND block = ?2 AND attempt = ?3 AND variant = ?4 ORDER BY second;
-- is_imported
SELECT 1 FROM decision WHERE experiment = ?1 AND kind = 'imported';

-- Whole rows, for rows.c. The last three take a trial's key.
-- export_experiment
SELECT * FROM experiment WHERE key = ?1;
-- export_content
SELECT * FROM content WHERE sha256 IN (SELECT sha256 FROM file WHERE experiment = ?1) ORDER BY sha256;
-- export_file
SELECT * FROM file WHERE experiment = ?1 ORDER BY path;
-- export_variant
SELECT * FROM variant WHERE experiment = ?1 ORDER BY number;
-- export_ingredient
SELECT * FROM ingredient WHERE experiment = ?1 ORDER BY variant, kind, position;
-- export_axis
SELECT * FROM axis WHERE experiment = ?1 ORDER BY number, position;
-- export_machine
SELECT * FROM machine WHERE experiment = ?1 ORDER BY number;
-- export_fact
SELECT * FROM fact WHERE experiment = ?1 ORDER BY machine, name;
-- export_cell
SELECT * FROM cell WHERE experiment = ?1 ORDER BY number;
-- export_method
SELECT * FROM method WHERE experiment = ?1 ORDER BY cell;
-- export_look_plan
SELECT * FROM look_plan WHERE experiment = ?1 ORDER BY cell, number;
-- export_look
SELECT * FROM look WHERE experiment = ?1 ORDER BY cell, plan, blocks;
-- export_provenance
SELECT * FROM provenance WHERE experiment = ?1 ORDER BY spec;
-- export_uncompiled
SELECT * FROM uncompiled WHERE experiment = ?1 ORDER BY host, variant;
-- export_variant_reach
SELECT * FROM variant_reach WHERE experiment = ?1 ORDER BY key;
-- export_build
SELECT * FROM build WHERE experiment = ?1 ORDER BY key;
-- export_block
SELECT * FROM block WHERE experiment = ?1 ORDER BY number;
-- export_decision
SELECT * FROM decision WHERE experiment = ?1 AND kind <> 'imported' ORDER BY key;
-- export_trial
SELECT * FROM trial WHERE experiment = ?1 ORDER BY key;
-- export_measure
SELECT * FROM measure WHERE trial = ?1 ORDER BY name;
-- export_progress
SELECT * FROM progress WHERE trial = ?1 ORDER BY second;
-- export_output
SELECT * FROM output WHERE trial = ?1 ORDER BY name;
-- last_facts
SELECT name, value FROM fact
WHERE (experiment, machine) = (
    SELECT experiment, number FROM machine
    WHERE address = ?1 AND experiment NOT IN (SELECT experiment FROM decision WHERE kind = 'imported')
    ORDER BY experiment DESC, number DESC LIMIT 1);

-- put_reach
INSERT OR REPLACE INTO reach VALUES (?1, ?2, ?3);
-- find_reach
SELECT changed_lines, run_lines FROM reach WHERE subject = ?1;
-- put_entry
INSERT OR REPLACE INTO entry VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9);
-- delete_entry
DELETE FROM entry WHERE number = ?1;
-- entries
SELECT * FROM entry ORDER BY number;
