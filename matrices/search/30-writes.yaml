  insert:
    setup: "@{empty}\n@{rule}"
    variables:
      rule:
        - ""
        - ALTER TABLE s ADD PRIMARY KEY (id);
        - ALTER TABLE s ADD CHECK (id > 0), ALTER v SET NOT NULL;
        - ALTER TABLE s ADD n serial;
        - ALTER TABLE s ADD n int GENERATED ALWAYS AS (v * 2) STORED;
        - ALTER TABLE s SET UNLOGGED;
        - ALTER TABLE t ADD PRIMARY KEY (id); ALTER TABLE s ADD FOREIGN KEY (id) REFERENCES t;
        - ALTER TABLE s ADD UNIQUE (id) DEFERRABLE;
        - ALTER TABLE s ADD EXCLUDE (id WITH =);
    reset: TRUNCATE s
    statement: INSERT INTO s TABLE t
  insert-columns:
    setup: "@{wide}\nCREATE TABLE s (LIKE t);"
    variables: {rows: 300 in 1..20000}
    reset: TRUNCATE s
    statement: INSERT INTO s TABLE t
  insert-values:
    setup: CREATE TABLE s (a int, b int);
    reset: TRUNCATE s
    statement: INSERT INTO s VALUES @(count|, |(@{i}, 0)@)
  insert-long:
    setup: CREATE TABLE s (k text);
    variables: {rows: 10 in 1..1000, length: 300 in 1..30000, text: ["repeat(md5(g::text), @{length})", "(SELECT string_agg(md5(i::text), '') FROM generate_series(1, @{length}) AS i)"]}
    reset: TRUNCATE s
    statement: INSERT INTO s SELECT @{text} FROM generate_series(1, @{rows}) AS g
  insert-partitions:
    setup: "@{parts}"
    variables: {place: ["g % @{partitions}", "g * @{partitions} / (@{rows} + 1)", "0"]}
    statement: BEGIN; INSERT INTO p SELECT @{place} FROM generate_series(1, @{rows}) AS g; ROLLBACK
  change:
    setup: "@{table}\nCREATE TABLE s (LIKE t, PRIMARY KEY (id)) WITH (fillfactor = 40);@{more}"
    variables:
      rows: 500 in 1..100000
      more: ["", "\nCREATE INDEX ON s (k);", "\nALTER TABLE s REPLICA IDENTITY FULL;", "\nALTER TABLE s ADD n text GENERATED ALWAYS AS (md5(id::text)) STORED;"]
      change:
        - UPDATE s SET v = v + 1
        - UPDATE s SET id = -id
        - UPDATE s SET v = 0 RETURNING *
        - DELETE FROM s
        - SELECT FROM s FOR UPDATE OFFSET @{rows}
        - INSERT INTO s TABLE t ON CONFLICT DO NOTHING
        - INSERT INTO s TABLE t ON CONFLICT (id) DO UPDATE SET v = 0
        - MERGE INTO s USING t ON s.id = t.id WHEN MATCHED THEN UPDATE SET v = 0
    reset: TRUNCATE s; INSERT INTO s TABLE t
    statement: "@{change}"
  change-partitions:
    setup: "@{filled}"
    variables: {change: [UPDATE p SET b = 0 WHERE a = 0, UPDATE p SET b = 0, UPDATE p SET a = 0, DELETE FROM p], rows: 100 in 1..20000}
    statement: BEGIN; @{change}; ROLLBACK
  cascade:
    setup: |
      CREATE TABLE t (id int PRIMARY KEY);
      CREATE TABLE s (id int PRIMARY KEY REFERENCES t ON DELETE CASCADE ON UPDATE CASCADE);
    variables: {rows: 100 in 1..20000, change: [DELETE FROM t, UPDATE t SET id = -id]}
    reset: TRUNCATE t, s; INSERT INTO t SELECT generate_series(1, @{rows}); INSERT INTO s TABLE t
    statement: "@{change}"
  trigger:
    setup: |
      CREATE TABLE s (id int);
      CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
      CREATE @{trigger} EXECUTE FUNCTION f();
    variables:
      rows: 300 in 1..50000
      trigger:
        - TRIGGER a BEFORE INSERT ON s FOR EACH ROW
        - TRIGGER a AFTER INSERT ON s FOR EACH ROW
        - TRIGGER a AFTER INSERT ON s REFERENCING NEW TABLE AS n
        - CONSTRAINT TRIGGER a AFTER INSERT ON s INITIALLY DEFERRED FOR EACH ROW
    reset: TRUNCATE s
    statement: INSERT INTO s SELECT generate_series(1, @{rows})
  copy-to:
    setup: "@{table}"
    variables: {format: [text, csv, binary]}
    statement: COPY t TO '/dev/null' (FORMAT @{format})
  copy-text-to:
    setup: "CREATE TABLE t AS SELECT @(count|, |rpad('', @{width}, @{characters}) AS c@{i}@) FROM generate_series(1, @{rows});"
    variables: &fields
      rows: 200 in 1..50000
      count: 2 in 1..200
      format: [text, csv, binary]
      characters: ["'abc'", "E'a\\\\,\"\\t'", "'é'"]
    statement: COPY t TO '/dev/null' (FORMAT @{format})
  copy-from:
    setup: "@{empty}"
    variables: {format: [text, csv, binary]}
    reset: &dump TRUNCATE s; DO $$ BEGIN EXECUTE format('COPY t TO %L (FORMAT @{format})', current_setting('data_directory') || '/rows'); END $$
    statement: COPY s FROM 'rows' (FORMAT @{format})
  copy-text-from:
    setup: "CREATE TABLE t AS SELECT @(count|, |rpad('', @{width}, @{characters}) AS c@{i}@) FROM generate_series(1, @{rows});\nCREATE TABLE s (LIKE t);"
    variables: *fields
    reset: *dump
    statement: COPY s FROM 'rows' (FORMAT @{format})
  copy-partitions:
    setup: "@{filled}\nCREATE TABLE t AS TABLE p;"
    reset: DO $$ BEGIN EXECUTE format('COPY t TO %L', current_setting('data_directory') || '/rows'); END $$
    statement: BEGIN; COPY p FROM 'rows'; ROLLBACK
  vacuum:
    setup: "@{ints}\nCREATE TABLE s (LIKE t);\n@{index}"
    variables:
      index: ["CREATE INDEX ON s (k);", "", "CREATE INDEX ON s USING hash (k);", "CREATE INDEX ON s USING gin ((ARRAY[k]));"]
      dead: ["v = 1", "true", "false"]
      option: ["", " FREEZE", " FULL"]
    reset: TRUNCATE s; INSERT INTO s TABLE t; DELETE FROM s WHERE @{dead}
    statement: VACUUM@{option} s
  first-read:
    setup: "@{ints}\nCREATE TABLE s (LIKE t);"
    variables: {dead: ["false", "true"]}
    reset: TRUNCATE s; INSERT INTO s TABLE t; UPDATE s SET v = 0 WHERE @{dead}
    statement: SELECT count(*) FROM s
  evicted:
    setup: "CREATE EXTENSION pg_buffercache;\n@{ints}\nCREATE INDEX i ON t (k);\nVACUUM FREEZE t;"
    settings: {enable_seqscan: "off"}
    variables:
      rows: 10000 in 1..200000
      use: [SELECT sum(v) FROM t, SELECT sum(v) FROM t WHERE k >= 0, SELECT * FROM t ORDER BY k OFFSET 1e9, ANALYZE t, VACUUM (DISABLE_PAGE_SKIPPING) t]
    reset: SELECT pg_buffercache_evict_relation('t'), pg_buffercache_evict_relation('i')
    statement: "@{use}"
  analyze:
    setup: "@{table}\n@{more}"
    variables: {more: ["", "CREATE STATISTICS ON k, v FROM t;", "ALTER TABLE t ALTER k SET STATISTICS 10000;"]}
    statement: ANALYZE t
  rewrite:
    setup: "@{index}"
    variables:
      change:
        - CREATE TABLE s AS TABLE t
        - CREATE TEMP TABLE s AS TABLE t
        - CREATE MATERIALIZED VIEW s AS TABLE t
        - ALTER TABLE t ALTER v TYPE bigint
        - ALTER TABLE t ADD CHECK (id > 0)
        - CLUSTER t USING t_k_idx
    statement: BEGIN; @{change}; ROLLBACK
  large-object:
    variables: {size: 10000 in 1..10000000}
    statement: BEGIN; SELECT lo_from_bytea(1, repeat('a', @{size})::bytea); SELECT length(lo_get(1)); ROLLBACK
  utility:
    setup: CREATE TABLE t (a int); CREATE SEQUENCE s;
    variables:
      calls: 20 in 1..20000
      step:
        - PERFORM nextval('s');
        - PERFORM pg_advisory_xact_lock(i);
        - PERFORM pg_notify('c', i::text);
        - PERFORM set_config('work_mem', '5MB', true);
        - PERFORM set_config('search_path', 'pg_catalog, public', true), 'pg_class'::text::regclass;
        - PERFORM pg_current_snapshot();
        - LOCK t;
        - INSERT INTO t VALUES (i); ROLLBACK;
        - COMMIT;
        - BEGIN INSERT INTO t VALUES (i); EXCEPTION WHEN others THEN END;
        - BEGIN PERFORM 1 / (i - i); EXCEPTION WHEN others THEN END;
        - EXECUTE format('LISTEN c%s', i);
        - CREATE TEMP TABLE x (a int); DROP TABLE x;
        - TRUNCATE t;
    statement: "@{repeat} @{step} @{done}"
  many-objects:
    setup: "@{tables}"
    variables:
      command:
        - DROP TABLE @(objects|, |t@{i}@)
        - TRUNCATE @(objects|, |t@{i}@)
        - LOCK @(objects|, |t@{i}@)
        - GRANT ALL ON @(objects|, |t@{i}@) TO PUBLIC
        - ANALYZE @(objects|, |t@{i}@)
        - SELECT count(*) FROM pg_stat_user_tables WHERE seq_scan >= 0
        - SELECT count(pg_get_indexdef(indexrelid)) FROM pg_index
        - LOCK @(objects|, |t@{i}@); SELECT count(*) > 0 FROM pg_locks
    statement: BEGIN; @{command}; ROLLBACK
  partition-commands:
    setup: "@{parts}"
    variables: {command: [CREATE INDEX ON p (b), ALTER TABLE p ADD d int, ALTER TABLE p DETACH PARTITION p0, DROP TABLE p, ANALYZE p]}
    statement: BEGIN; @{command}; ROLLBACK
