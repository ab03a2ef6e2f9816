ddl-tables:
  about: Making, changing and dropping tables, with their indexes and constraints.
  statement: |
    CREATE TABLE a (id serial PRIMARY KEY, n int NOT NULL DEFAULT 1 CHECK (n > 0), r int4range, EXCLUDE USING gist (r
      WITH &&)) WITH (fillfactor = 90);
    CREATE UNLOGGED TABLE b (LIKE a INCLUDING ALL, note text COLLATE "C" UNIQUE);
    CREATE TABLE c () INHERITS (a);
    INSERT INTO a (r) VALUES ('[1,2)'), ('[2,3)');
    ALTER TABLE b SET LOGGED, ADD FOREIGN KEY (n) REFERENCES a DEFERRABLE NOT VALID, ALTER note SET STATISTICS 10;
    ALTER TABLE b VALIDATE CONSTRAINT b_n_fkey;
    ALTER TABLE a ADD x int DEFAULT 5, ALTER x SET NOT NULL, ALTER n TYPE bigint, ALTER r SET STORAGE PLAIN, REPLICA
      IDENTITY FULL;
    ALTER TABLE a RENAME x TO y;
    ALTER TABLE a DROP y, DROP CONSTRAINT a_n_check, SET (fillfactor = 80), OWNER TO CURRENT_USER;
    ALTER SEQUENCE a_id_seq RESTART;
    COMMENT ON TABLE a IS 'a'; REINDEX TABLE a; TRUNCATE a, b;
    DROP TABLE b, c, a

ddl-partitions:
  about: Making, attaching and detaching partitions.
  statement: |
    CREATE TABLE p (id int PRIMARY KEY, n int REFERENCES p) PARTITION BY RANGE (id);
    CREATE TABLE a PARTITION OF p FOR VALUES FROM (0) TO (10);
    CREATE TABLE b (LIKE p);
    ALTER TABLE p ATTACH PARTITION b FOR VALUES FROM (10) TO (20);
    CREATE INDEX ON p (n); ANALYZE p;
    ALTER TABLE p DETACH PARTITION a CONCURRENTLY;
    DROP TABLE a, p CASCADE

ddl-objects:
  about: Making and dropping roles, types, functions, views, rules, triggers, policies and publications.
  statement: |
    CREATE ROLE r; GRANT pg_monitor TO r; ALTER ROLE r SET work_mem = '1MB'; CREATE SCHEMA s AUTHORIZATION r;
    CREATE TYPE s.e AS ENUM ('a'); ALTER TYPE s.e ADD VALUE 'b'; CREATE TYPE s.c AS (a int); CREATE DOMAIN s.d AS int;
    ALTER DOMAIN s.d ADD CHECK (VALUE > 0); CREATE TABLE s.t (a s.d PRIMARY KEY, e s.e, c s.c, n int);
    CREATE FUNCTION s.f(a int, b int DEFAULT 1) RETURNS int RETURN a + b;
    CREATE AGGREGATE s.g (int) (sfunc = s.f, stype = int);
    CREATE OR REPLACE VIEW s.v AS SELECT s.g(a) FROM s.t; CREATE RULE r AS ON DELETE TO s.v DO INSTEAD NOTHING;
    CREATE TRIGGER t BEFORE UPDATE ON s.t FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger();
    CREATE POLICY p ON s.t TO r USING (a > 1); CREATE STATISTICS s.x ON a, e FROM s.t;
    CREATE PUBLICATION p; ALTER PUBLICATION p ADD TABLE s.t WHERE (n > 0);
    ALTER PUBLICATION p SET TABLES IN SCHEMA s; DROP PUBLICATION p;
    GRANT ALL ON ALL TABLES IN SCHEMA s TO r WITH GRANT OPTION; REVOKE UPDATE ON s.t FROM r;
    ALTER FUNCTION s.f OWNER TO r;
    DROP OWNED BY r CASCADE; DROP ROLE r

ddl-database:
  about: Making and dropping a database and an extension.
  statement: |
    CREATE DATABASE d; ALTER DATABASE d SET work_mem = '1MB'; DROP DATABASE d;
    CREATE EXTENSION hstore; DROP EXTENSION hstore

deparse:
  <<: *code
  about: Turning the catalog's views, indexes, constraints and functions back into SQL.
  statement: |
    SELECT count(pg_get_viewdef(oid)) > 0 FROM pg_class WHERE relkind = 'v';
    SELECT count(pg_get_indexdef(indexrelid)) > 0 FROM pg_index;
    SELECT count(pg_get_constraintdef(oid)) > 0 FROM pg_constraint;
    SELECT count(pg_get_functiondef(oid) || pg_describe_object(tableoid, oid, 0)) > 0 FROM pg_proc WHERE prolang > 13

statistics-views:
  <<: *parts
  about: Reading the statistics views and the sizes of tables.
  statement: |
    SELECT count(t::text) > 0 FROM pg_stat_all_tables AS t;
    SELECT count(t::text) > 0 FROM pg_stat_activity AS t, pg_stat_database, pg_stat_wal, pg_stat_bgwriter;
    SELECT count(t::text) > 0 FROM pg_backend_memory_contexts AS t;
    SELECT count(pg_size_pretty(pg_total_relation_size(oid))) > 0 FROM pg_class;
    SELECT count(pg_stat_force_next_flush())

stat-statements:
  <<: *code
  about: Query ids and pg_stat_statements.
  settings: {shared_preload_libraries: pg_stat_statements, pg_stat_statements.track: all}
  reset: CREATE EXTENSION IF NOT EXISTS pg_stat_statements; SELECT pg_stat_statements_reset()
  statement: |
    CALL repeat_sql(:rows / 40, 'SELECT total FROM parent WHERE id IN (1, 2, 3)');
    SELECT count(*) > 0 FROM pg_stat_statements

auto-explain:
  <<: *code
  about: auto_explain as it times each plan, and logs none.
  settings: {session_preload_libraries: auto_explain, auto_explain.log_min_duration: 1h, auto_explain.log_analyze: on,
             auto_explain.log_nested_statements: on}
  statement: CALL repeat_sql(:rows / 40, 'SELECT total FROM parent WHERE id IN (1, 2, 3)')

logging:
  <<: *code
  about: Writing messages to the server's log.
  settings: {log_line_prefix: "%m [%p] %u %d %x "}
  statement: CALL repeat_sql(:rows / 200, 'DO $$ BEGIN RAISE LOG ''a message''; END $$')
