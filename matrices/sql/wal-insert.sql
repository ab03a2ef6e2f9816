-- One small row per transaction: contends for the WAL insertion locks. Needs wal-setup.sql.
\set number random(1, 1000000000)
INSERT INTO wal_insert VALUES (:number, repeat('x', 100));
