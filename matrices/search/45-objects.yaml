  many-of-a-kind:
    setup: |
      CREATE TABLE t (a int PRIMARY KEY, b int);
      INSERT INTO t VALUES (0, 0);
      CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
      SELECT format('@{object}', i) FROM generate_series(1, @{objects}) AS i \gexec
    variables:
      objects: 16 in 1..1000
      object:
        - ALTER TABLE t ADD c%1$s int DEFAULT 1 CHECK (c%1$s > 0)
        - ALTER TABLE t ADD c%1$s serial
        - ALTER TABLE t ADD c%1$s int; CREATE INDEX ON t (c%1$s)
        - ALTER TABLE t ADD c%1$s int; ALTER TABLE t DROP c%1$s
        - CREATE TABLE x%1$s (a int REFERENCES t)
        - CREATE TABLE x%1$s (CHECK (a = %1$s)) INHERITS (t)
        - CREATE VIEW x%1$s AS TABLE t
        - CREATE TRIGGER x%1$s AFTER INSERT OR UPDATE ON t FOR EACH ROW EXECUTE FUNCTION f()
        - CREATE STATISTICS x%1$s ON a, (b + %1$s) FROM t
        - CREATE POLICY x%1$s ON t USING (a <> %1$s)
      use:
        - UPDATE t SET b = 1
        - SELECT * FROM t WHERE a = 0 AND b = 0
        - INSERT INTO t (a) SELECT generate_series(1, 20)
        - DELETE FROM t
        - ALTER TABLE t ADD z int; TABLE t
        - CREATE TABLE s (LIKE t INCLUDING ALL)
        - DROP TABLE t CASCADE
        - SELECT count(pg_get_constraintdef(oid)) FROM pg_constraint WHERE conrelid = 't'::regclass
        - SELECT count(pg_describe_object(classid, objid, 0)) FROM pg_depend WHERE refobjid = 't'::regclass
    statement: BEGIN; @{use}; ROLLBACK
  many-in-a-transaction:
    setup: CREATE TABLE t (a int); CREATE TYPE e AS ENUM ();
    variables:
      calls: 20 in 1..5000
      step:
        - CREATE TABLE x%s (a int)
        - CREATE SEQUENCE x%s
        - CREATE SCHEMA x%s
        - CREATE ROLE x%s IN ROLE pg_monitor
        - CREATE FUNCTION x%s() RETURNS int RETURN 1
        - CREATE DOMAIN x%s AS int
        - ALTER TYPE e ADD VALUE ''x%s''
        - DECLARE x%s CURSOR FOR TABLE t
        - SET LOCAL my.x%s = 1
        - COMMENT ON TABLE t IS ''%s''
    statement: BEGIN; @{repeat} EXECUTE format('@{step}', i); @{done}; ROLLBACK
  many-roles:
    setup: |
      CREATE ROLE a@{objects}; CREATE ROLE b@{objects}; CREATE TABLE t ();
      SELECT format('CREATE ROLE r@{objects}_%s ROLE a@{objects}, b@{objects}', i) FROM generate_series(1, @{objects}) AS i \gexec
      SELECT format('GRANT SELECT ON t TO r@{objects}_%s', i) FROM generate_series(1, least(@{objects}, 500)) AS i \gexec
    variables:
      objects: 16 in 1..5000
      test: ["pg_has_role(r, 'pg_monitor', 'member')", "has_table_privilege(r, 't', 'insert')"]
    statement: SELECT @{test} FROM unnest('{a@{objects},b@{objects}}'::name[]) AS r
  many-subtransactions:
    setup: CREATE TABLE t (a int); INSERT INTO t VALUES (1);
    variables:
      step: ["INSERT INTO t VALUES (i);", "PERFORM FROM t FOR SHARE;", "LOCK t; PERFORM pg_advisory_xact_lock(i);"]
      calls: 50 in 1..20000
    reset: TRUNCATE t; INSERT INTO t VALUES (1)
    statement: BEGIN; @{repeat} BEGIN @{step} EXCEPTION WHEN others THEN END; @{done}; SELECT count(*) FROM t; COMMIT
  nesting:
    setup: CREATE TABLE t (a int PRIMARY KEY, b int);
    variables:
      count: 6 in 1..300
      text:
        - "SELECT * FROM @(count||(SELECT * FROM @)t@(count||) AS s@)"
        - "SELECT * FROM @(count||(SELECT a + 1 AS a, b FROM @)t@(count|| WHERE b > 0) AS s@)"
        - "SELECT * FROM @(count||(SELECT * FROM @)t@(count|| OFFSET 0) AS s@)"
        - "@(count||SELECT a FROM t WHERE a IN (@)SELECT 1@(count|| OFFSET 0)@)"
        - "SELECT @(count||(SELECT @)a@(count||)@) FROM t"
        - "SELECT @(count||CASE WHEN a > 0 THEN @)b@(count|| END@) FROM t"
        - "SELECT @(count||abs(@)a@(count||)@) FROM t"
        - "@(count||WITH w AS (@)TABLE t@(count||) TABLE w@)"
    statement: "@{text}"
  nested-views:
    setup: |
      CREATE TABLE v0 (a int PRIMARY KEY, b int);
      SELECT format('CREATE VIEW v%s AS SELECT * FROM v%s', i, i - 1) FROM generate_series(1, @{count}) AS i \gexec
    variables: {count: 6 in 1..300, use: ["TABLE v@{count}", "UPDATE v@{count} SET b = 1"]}
    statement: "@{use}"
  partition-keys:
    setup: |
      CREATE TABLE p (k @{type}) PARTITION BY LIST (k);
      SELECT format('CREATE TABLE p%s PARTITION OF p FOR VALUES IN (%s)', i % 8, string_agg(i::text, ',')) FROM generate_series(0, @{bounds}) AS i GROUP BY i % 8 \gexec
    variables:
      type: [int, numeric, text]
      bounds: 64 in 1..20000
      place: ["0", "g % @{bounds}"]
      use: ["INSERT INTO p SELECT @{place} FROM generate_series(1, @{rows}) AS g", "SELECT FROM p WHERE k = '1'", "SELECT FROM p WHERE k <> '1'"]
    reset: TRUNCATE p
    statement: "@{use}"
