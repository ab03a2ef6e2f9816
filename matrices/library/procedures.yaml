plpgsql-loop:
  <<: *code
  about: Expressions, assignments and arrays in PL/pgSQL.
  statement: SELECT sum_up(:rows)

plpgsql-queries:
  <<: *code
  about: Static and dynamic queries in PL/pgSQL.
  statement: SELECT count(*) FROM look_up(:rows / 20)

subtransactions:
  <<: *code
  about: Exception blocks that write, of which half fail.
  reset: TRUNCATE checked
  statement: SELECT sum(catch(g)) FROM generate_series(1, :rows / 20) AS g

sql-functions:
  <<: *code
  about: Calls of an SQL function that is not inlined.
  statement: SELECT count(total_of(g % 1000)) FROM generate_series(1, :rows / 4) AS g

triggers:
  <<: *code
  about: Row triggers before and after, and a transition table.
  reset: TRUNCATE watched
  statement: |
    INSERT INTO watched SELECT generate_series(1, :rows / 4);
    UPDATE watched SET id = id + 1

foreign-keys:
  <<: *code
  about: Checking a foreign key, and cascading a delete.
  reset: TRUNCATE child; VACUUM parent; INSERT INTO parent SELECT generate_series(0, 99), 0 ON CONFLICT DO NOTHING
  statement: |
    INSERT INTO child SELECT g, g % 1000 FROM generate_series(1, :rows / 4) AS g;
    DELETE FROM parent WHERE id < 100

constraints:
  <<: *code
  about: Sequences, defaults, domains, checks and generated columns.
  reset: TRUNCATE checked
  statement: INSERT INTO checked (a) SELECT generate_series(1, :rows)

row-security:
  <<: *code
  about: Privileges, a policy and an updatable view.
  statement: |
    SET ROLE reader;
    SELECT count(*) FROM guarded WHERE has_table_privilege('private', 'SELECT');
    UPDATE guarded SET level = 1 WHERE id = 1;
    RESET ROLE

commits:
  <<: *code
  about: Many small transactions in one session.
  settings: {synchronous_commit: off}
  statement: CALL commits(:rows / 20)

two-phase:
  <<: *code
  about: Savepoints and a prepared transaction.
  settings: {max_prepared_transactions: 2}
  statement: |
    BEGIN; SAVEPOINT s; UPDATE parent SET total = 1 WHERE id = 1; RELEASE s;
    PREPARE TRANSACTION 't'; COMMIT PREPARED 't'

row-locks:
  <<: *code
  about: Row locks, which subtransactions turn into multixacts.
  statement: |
    BEGIN; SELECT count(*) FROM (SELECT FROM private FOR KEY SHARE) AS s; SAVEPOINT s;
    SELECT count(*) FROM (SELECT FROM private FOR NO KEY UPDATE SKIP LOCKED) AS s; COMMIT

heavy-locks:
  <<: *parts
  about: Locks on many tables, and advisory locks.
  statement: |
    BEGIN; LOCK by_range IN SHARE MODE;
    SELECT count(pg_advisory_xact_lock(g)) FROM generate_series(1, least(:rows / 20, 2000)) AS g;
    SELECT count(*) > 0 FROM pg_locks; COMMIT

serializable:
  <<: *code
  about: Predicate locks in a serializable transaction.
  statement: |
    BEGIN ISOLATION LEVEL SERIALIZABLE;
    SELECT count(total_of(g % 1000)) FROM generate_series(1, :rows / 10) AS g;
    UPDATE parent SET total = 0 WHERE id < 10; COMMIT

notify:
  <<: *none
  about: NOTIFY to a session that listens.
  statement: |
    LISTEN news;
    SELECT count(pg_notify('news', g::text)) FROM generate_series(1, :rows / 10) AS g;
    UNLISTEN news

settings:
  <<: *code
  about: Changing and listing settings.
  statement: |
    CALL repeat_sql(:rows / 100, 'SET LOCAL work_mem = 5000; SET search_path = pg_catalog, public; RESET search_path');
    SELECT count(*) > 0 FROM pg_settings;
    DISCARD ALL
