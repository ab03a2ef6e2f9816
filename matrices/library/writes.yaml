insert:
  <<: *shop
  about: Inserting rows into a table with no index.
  reset: TRUNCATE scratch
  statement: INSERT INTO scratch TABLE sale

update-delete:
  <<: *shop
  about: Updates in place and across pages, pruning, and deletes.
  reset: DROP TABLE scratch; CREATE TABLE scratch AS TABLE sale; CREATE INDEX ON scratch (id)
  statement: |
    UPDATE scratch SET amount = 1 WHERE id % 2 = 0;
    UPDATE scratch SET amount = 2 WHERE id % 4 = 0;
    WITH gone AS (DELETE FROM scratch WHERE id % 3 = 0 RETURNING id) SELECT count(*) FROM gone

upsert-merge:
  <<: *shop
  about: INSERT ON CONFLICT and MERGE.
  reset: DROP TABLE scratch; CREATE TABLE scratch (id int PRIMARY KEY, n int)
  statement: |
    INSERT INTO scratch SELECT id, 0 FROM customer ON CONFLICT DO NOTHING;
    INSERT INTO scratch SELECT id * 2, 0 FROM customer ON CONFLICT (id) DO UPDATE SET n = excluded.n + 1;
    MERGE INTO scratch AS s USING customer AS c ON s.id = c.id * 3 WHEN MATCHED AND n = 1 THEN DELETE WHEN MATCHED THEN
      UPDATE SET n = 5 WHEN NOT MATCHED THEN INSERT VALUES (c.id * 3, 0)

copy-to:
  <<: *shop
  about: COPY TO, as text, CSV and binary.
  statement: |
    COPY sale TO '/dev/null';
    COPY sale TO '/dev/null' (FORMAT csv, HEADER);
    COPY sale TO '/dev/null' (FORMAT binary)

copy-from:
  <<: *shop
  about: COPY FROM, as text, CSV and binary.
  reset: |
    TRUNCATE scratch;
    DO $$ DECLARE f text; BEGIN FOREACH f IN ARRAY '{text,csv,binary}'::text[] LOOP
      EXECUTE format('COPY sale TO %L (FORMAT %s)', current_setting('data_directory') || '/sale.' || f, f);
    END LOOP; END $$
  statement: |
    COPY scratch FROM 'sale.text';
    COPY scratch FROM 'sale.csv' (FORMAT csv);
    COPY scratch FROM 'sale.binary' (FORMAT binary)

toast:
  <<: *shop
  about: Compressing, storing and fetching long values.
  reset: DROP TABLE scratch; CREATE TABLE scratch (body text)
  statement: |
    INSERT INTO scratch SELECT string_agg(note || day, ' ') FROM sale GROUP BY amount;
    UPDATE scratch SET body = body || '.';
    SELECT sum(length(body)), max(substr(body, 1000, 5)) FROM scratch

large-objects:
  <<: *none
  about: Writing, reading and removing large objects.
  statement: |
    SELECT count(lo_from_bytea(0, repeat(g::text, 2000)::bytea)) FROM generate_series(1, :rows / 200) AS g;
    SELECT sum(length(lo_get(oid)) + lo_unlink(oid)) FROM pg_largeobject_metadata

temporary-tables:
  <<: *shop
  about: Making, filling, reading and dropping a temporary table.
  statement: |
    CREATE TEMPORARY TABLE t AS TABLE sale;
    SELECT count(*) FROM t;
    DROP TABLE t

vacuum:
  <<: *shop
  about: VACUUM of a table and its B-trees, with dead rows to remove and others to freeze.
  reset: |
    DROP TABLE scratch; CREATE TABLE scratch (LIKE sale INCLUDING INDEXES); INSERT INTO scratch TABLE sale;
    DELETE FROM scratch WHERE id % 3 = 0 OR id > :rows * 0.7
  statement: VACUUM (FREEZE) scratch

vacuum-indexes:
  <<: *docs
  about: VACUUM of GIN, GiST, SP-GiST and hash indexes.
  reset: |
    DROP TABLE scratch; CREATE TABLE scratch (LIKE indexed INCLUDING INDEXES); INSERT INTO scratch TABLE doc;
    DELETE FROM scratch WHERE id % 3 = 0 OR id > :rows / 8
  statement: VACUUM scratch

analyze:
  <<: *shop
  about: ANALYZE, with extended statistics, and an estimate from them.
  reset: CREATE STATISTICS IF NOT EXISTS s ON amount, day FROM sale
  statement: |
    ANALYZE sale;
    SELECT count(*) FROM sale WHERE amount = 1 AND day = '2020-01-01' GROUP BY amount, day

rewrite-table:
  <<: *shop
  about: VACUUM FULL, CLUSTER of a table and of the database, and a change of a column's type.
  reset: DROP TABLE scratch; CREATE TABLE scratch AS TABLE sale; CREATE INDEX i ON scratch (customer)
  statement: |
    VACUUM FULL scratch;
    CLUSTER scratch USING i;
    CLUSTER;
    ALTER TABLE scratch ALTER id TYPE bigint

materialized-view:
  <<: *shop
  about: Refreshing a materialized view, also concurrently.
  reset: |
    DROP MATERIALIZED VIEW IF EXISTS m; CREATE MATERIALIZED VIEW m AS TABLE customer; CREATE UNIQUE INDEX ON m (id)
  statement: |
    REFRESH MATERIALIZED VIEW m;
    REFRESH MATERIALIZED VIEW CONCURRENTLY m

checkpoint:
  <<: *shop
  about: A checkpoint of dirty buffers, and a switch to the next WAL file.
  reset: TRUNCATE scratch; INSERT INTO scratch TABLE sale
  statement: |
    CHECKPOINT;
    SELECT pg_switch_wal() IS NULL

read-evict:
  <<: *shop
  about: Reads and writes of data that does not fit in shared_buffers.
  settings: {shared_buffers: 1MB}
  reset: TRUNCATE scratch
  statement: |
    INSERT INTO scratch TABLE sale;
    SELECT sum((SELECT price FROM sale WHERE id = s.id * 7919 % :rows)) FROM scratch AS s WHERE id % 4 = 0
