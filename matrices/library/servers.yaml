pgbench-read:
  about: Short reads by pgbench's select-only, as prepared statements.
  builtin: select-only
  protocol: prepared
  scale: 1

pgbench-write:
  about: Short writing transactions by pgbench's tpcb-like, with commits that do not wait for the disk.
  builtin: tpcb-like
  settings: {synchronous_commit: off}

connections:
  about: Starting and ending sessions.
  command: pgbench --connect --transactions=20 --select-only --no-vacuum
  scale: 1

decoding:
  <<: *shop
  about: Logical decoding of inserts, updates and deletes, with a spill to disk.
  settings: {wal_level: logical, logical_decoding_work_mem: 256kB}
  reset: |
    SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots; TRUNCATE scratch;
    SELECT pg_create_logical_replication_slot('s', 'test_decoding');
    INSERT INTO scratch SELECT * FROM sale WHERE id % 4 = 0; UPDATE scratch SET amount = 1; DELETE FROM scratch;
    SELECT count(pg_logical_emit_message(true, 'p', note)) FROM sale WHERE id % 100 = 0
  statement: |
    SELECT count(*) > 0 FROM pg_logical_slot_get_changes('s', NULL, NULL);
    SELECT count(*) FROM pg_replication_slots

replay:
  <<: *shop
  about: A standby that replays changes to a table and its B-trees.
  replica: standby
  statement: |
    UPDATE sale SET amount = amount + 1;
    DELETE FROM sale WHERE id % 3 = 0;
    VACUUM sale;
    CREATE TABLE copy AS TABLE sale

streaming:
  about: Commits that wait for a synchronous standby.
  builtin: simple-update
  scale: 1
  replica: standby
  replication: synchronous

logical-apply:
  <<: *shop
  about: Sending changes to a subscriber, and applying them.
  replica: subscriber
  statement: |
    INSERT INTO scratch TABLE sale;
    UPDATE customer SET region = 1;
    DELETE FROM sale WHERE id % 10 = 0

table-sync:
  about: A new subscription's first copy of a table, from another database.
  variables: {rows: 20000}
  settings: {wal_level: logical, wal_retrieve_retry_interval: 1ms}
  setup: |
    CREATE EXTENSION dblink;
    CREATE TABLE item (id int, note text);
    CREATE DATABASE source;
    SELECT format('dbname=source host=%s port=%s', current_setting('unix_socket_directories'), current_setting('port')) AS source \gset
    SELECT dblink_exec(:'source', 'CREATE TABLE item AS SELECT g AS id, md5(g::text) AS note FROM generate_series(1, ' || :rows || ') AS g;
      CREATE PUBLICATION p FOR TABLE item');
  reset: |
    DROP SUBSCRIPTION IF EXISTS s; TRUNCATE item;
    SELECT set_config('my.source', format('dbname=source host=%s port=%s', current_setting('unix_socket_directories'), current_setting('port')), false);
    SELECT count(*) FROM dblink(current_setting('my.source'), $$SELECT pg_create_logical_replication_slot('s', 'pgoutput')$$) AS t (slot text);
    DO $$ BEGIN EXECUTE format('CREATE SUBSCRIPTION s CONNECTION %L PUBLICATION p WITH (create_slot = off, enabled = off)',
      current_setting('my.source')); END $$
  statement: |
    ALTER SUBSCRIPTION s ENABLE;
    DO $$ BEGIN WHILE EXISTS (SELECT FROM pg_subscription_rel WHERE srsubstate IN ('i', 'd')) LOOP
      PERFORM pg_sleep(0.001); COMMIT; END LOOP; END $$

subscription-refresh:
  about: A subscription that learns of many published tables.
  variables: {rows: 20000}
  settings: {wal_level: logical}
  setup: |
    CREATE EXTENSION dblink;
    CREATE DATABASE source;
    SELECT format('dbname=source host=%s port=%s', current_setting('unix_socket_directories'), current_setting('port')) AS source,
      string_agg(format('CREATE TABLE item%s (id int);', g), '') AS tables FROM generate_series(0, :rows / 100) AS g \gset
    :tables
    SELECT dblink_exec(:'source', :'tables' || 'CREATE PUBLICATION p FOR ALL TABLES');
  reset: |
    DROP SUBSCRIPTION IF EXISTS s;
    SELECT set_config('my.source', format('dbname=source host=%s port=%s', current_setting('unix_socket_directories'), current_setting('port')), false);
    SELECT count(*) FROM dblink(current_setting('my.source'), $$SELECT pg_create_logical_replication_slot('s', 'pgoutput')$$) AS t (slot text);
    DO $$ BEGIN EXECUTE format('CREATE SUBSCRIPTION s CONNECTION %L PUBLICATION p WITH (connect = off)', current_setting('my.source')); END $$;
    ALTER SUBSCRIPTION s ENABLE
  statement: ALTER SUBSCRIPTION s REFRESH PUBLICATION WITH (copy_data = off)

checksums-on:
  <<: *shop
  about: Turning data checksums on in a running server.
  releases: 19+
  reset: |
    SELECT pg_disable_data_checksums();
    DO $$ BEGIN WHILE current_setting('data_checksums') <> 'off' LOOP PERFORM pg_sleep(0.001); COMMIT; END LOOP; END $$
  statement: |
    SELECT pg_enable_data_checksums();
    DO $$ BEGIN WHILE current_setting('data_checksums') <> 'on' LOOP PERFORM pg_sleep(0.001); COMMIT; END LOOP; END $$

crash-recovery:
  <<: *docs
  about: Starting after a crash, with changes to each kind of index.
  recovery: true
  statement: INSERT INTO indexed TABLE doc

fdw-scan:
  <<: *foreign
  about: Reading through postgres_fdw, with a join and an aggregate pushed down.
  statement: |
    SELECT count(note || random()) FROM far;
    SELECT count(*) FROM far AS a JOIN far AS b USING (id) WHERE a.id < 100

fdw-write:
  <<: *foreign
  about: Writing through postgres_fdw, in batches, row by row and directly.
  statement: |
    INSERT INTO far_sink SELECT * FROM near WHERE id % 10 = 0;
    UPDATE far_sink SET note = random() WHERE id < 200;
    DELETE FROM far_sink
