# The files of this folder are read as one document, in the order of their names. A key that starts with x- is no
# workload: it holds data that several share, so that it is made only once. `rows` sets the size everywhere.
x-none: &none
  variables: {rows: 20000}

x-shop: &shop
  variables: {rows: 20000}
  setup: |
    SELECT setseed(0.5);
    CREATE TABLE customer AS SELECT g AS id, md5(g::text) AS name, g % 25 AS region
      FROM generate_series(1, :rows / 10) AS g;
    CREATE TABLE sale AS SELECT g AS id, 1 + (random() * (:rows / 10 - 1))::int AS customer,
        (random() * 1000)::numeric(8, 2) AS price, nullif(g % 50, 0) AS amount,
        date '2020-01-01' + g / 20 AS day, md5(random()::text) AS note
      FROM generate_series(1, :rows) AS g;
    ALTER TABLE customer ADD PRIMARY KEY (id);
    ALTER TABLE sale ADD PRIMARY KEY (id);
    CREATE INDEX ON sale (customer, day);
    CREATE INDEX ON sale (amount);
    CREATE TABLE scratch (LIKE sale);

x-docs: &docs
  variables: {rows: 20000}
  setup: |
    SELECT setseed(0.5);
    CREATE TABLE doc AS SELECT g AS id, body, to_tsvector('english', body) AS words, ARRAY[g % 7, g % 101, g] AS tags,
        jsonb_build_object('id', g, 'body', body, 'tags', ARRAY[g % 7, g % 101], 'at', jsonb_build_object('x', g % 9)) AS js,
        point(random(), random()) AS place, int4range(g, g + g % 40) AS span
      FROM generate_series(1, :rows / 4) AS g,
        concat_ws(' ', 'The quick foxes jumped over', 'fence' || g % 300, 'and were running to', left(md5(g::text), 8)) AS body;
    CREATE TABLE indexed AS TABLE doc;
    CREATE INDEX ON indexed USING gin (words);
    CREATE INDEX ON indexed USING gin (js);
    CREATE INDEX ON indexed USING gin (tags);
    CREATE INDEX ON indexed USING gist (place);
    CREATE INDEX ON indexed USING gist (span);
    CREATE INDEX ON indexed USING spgist (body);
    CREATE INDEX ON indexed USING hash (id);
    CREATE TABLE ranged AS TABLE doc;
    CREATE INDEX ON ranged USING brin (id) WITH (pages_per_range = 1);
    CREATE TABLE scratch (LIKE doc);

x-parts: &parts
  variables: {rows: 20000}
  setup: |
    CREATE TABLE by_range (id int PRIMARY KEY, kind int, note text) PARTITION BY RANGE (id);
    CREATE TABLE by_hash (LIKE by_range) PARTITION BY HASH (id);
    CREATE TABLE by_list (LIKE by_range) PARTITION BY LIST (kind);
    SELECT format('CREATE TABLE r%s PARTITION OF by_range FOR VALUES FROM (%s) TO (%s)', g, g * :rows / 100, (g + 1) * :rows / 100)
      FROM generate_series(0, 100) AS g \gexec
    SELECT format('CREATE TABLE h%s PARTITION OF by_hash FOR VALUES WITH (MODULUS 10, REMAINDER %1$s)', g),
        format('CREATE TABLE l%s PARTITION OF by_list FOR VALUES IN (%1$s)', g)
      FROM generate_series(0, 9) AS g \gexec
    INSERT INTO by_range SELECT g, g % 10, g FROM generate_series(1, :rows) AS g;

x-code: &code
  variables: {rows: 20000}
  setup: |
    CREATE TABLE parent AS SELECT g AS id, 0 AS total FROM generate_series(0, 999) AS g;
    ALTER TABLE parent ADD PRIMARY KEY (id);
    CREATE TABLE child (id int, parent int REFERENCES parent ON DELETE CASCADE);
    CREATE INDEX ON child (parent);
    CREATE TYPE mood AS ENUM ('sad', 'fine', 'glad');
    CREATE DOMAIN positive AS int NOT NULL CHECK (VALUE > 0);
    CREATE TABLE checked (id int GENERATED ALWAYS AS IDENTITY, a positive, b int GENERATED ALWAYS AS (a * 2) STORED,
      m mood DEFAULT 'fine', CHECK (a < 1e9));
    CREATE TABLE watched (id int, note text);
    CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.note := NEW.id; RETURN NEW; END $$;
    CREATE FUNCTION tally() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM count(*) FROM added; RETURN NULL; END $$;
    CREATE TRIGGER a BEFORE INSERT OR UPDATE ON watched FOR EACH ROW EXECUTE FUNCTION touch();
    CREATE TRIGGER b AFTER INSERT OR UPDATE ON watched FOR EACH ROW WHEN (NEW.id % 2 = 0) EXECUTE FUNCTION touch();
    CREATE TRIGGER c AFTER INSERT ON watched REFERENCING NEW TABLE AS added EXECUTE FUNCTION tally();
    CREATE FUNCTION sum_up(n int) RETURNS bigint LANGUAGE plpgsql AS $$
      DECLARE s bigint := 0; a int[] := '{}';
      BEGIN FOR i IN 1..n LOOP a[i % 50 + 1] := i; IF i % 3 = 0 THEN s := s + a[i % 50 + 1]; END IF; END LOOP; RETURN s; END $$;
    CREATE FUNCTION look_up(n int) RETURNS SETOF int LANGUAGE plpgsql AS $$
      DECLARE r record; t int;
      BEGIN FOR r IN SELECT g FROM generate_series(1, n) AS g LOOP
        SELECT total INTO t FROM parent WHERE id = r.g % 1000; EXECUTE 'SELECT $1 + 1' INTO t USING t; RETURN NEXT t; END LOOP; END $$;
    CREATE FUNCTION catch(n int) RETURNS int LANGUAGE plpgsql AS $$
      BEGIN INSERT INTO checked (a) VALUES (n % 2); RETURN 1; EXCEPTION WHEN check_violation THEN RETURN 0; END $$;
    CREATE FUNCTION total_of(n int) RETURNS int LANGUAGE sql AS 'SELECT total FROM parent WHERE id = n';
    CREATE PROCEDURE commits(n int) LANGUAGE plpgsql AS $$
      BEGIN FOR i IN 1..n LOOP UPDATE parent SET total = i WHERE id = i % 1000; COMMIT; END LOOP; END $$;
    CREATE PROCEDURE repeat_sql(n int, sql text) LANGUAGE plpgsql AS $$
      BEGIN FOR i IN 1..n LOOP EXECUTE sql; END LOOP; END $$;
    CREATE ROLE reader;
    CREATE TABLE private AS SELECT g AS id, g % 3 AS level FROM generate_series(1, :rows) AS g;
    ALTER TABLE private ENABLE ROW LEVEL SECURITY;
    CREATE POLICY low ON private USING (level < 2);
    CREATE VIEW guarded WITH (security_barrier, security_invoker) AS SELECT * FROM private WHERE id > 0 WITH CHECK OPTION;
    GRANT ALL ON private, guarded TO reader;

# The server is its own foreign server. Its address differs from run to run, so each run sets it once.
x-foreign: &foreign
  variables: {rows: 20000}
  setup: |
    CREATE EXTENSION postgres_fdw;
    CREATE TABLE near AS SELECT g AS id, md5(g::text) AS note FROM generate_series(1, :rows) AS g;
    CREATE TABLE sink (LIKE near);
    CREATE SERVER self FOREIGN DATA WRAPPER postgres_fdw OPTIONS (dbname 'postgres', host '', port '1', batch_size '20');
    CREATE USER MAPPING FOR CURRENT_USER SERVER self;
    CREATE FOREIGN TABLE far (id int, note text) SERVER self OPTIONS (table_name 'near');
    CREATE FOREIGN TABLE far_sink (id int, note text) SERVER self OPTIONS (table_name 'sink');
  reset: |
    TRUNCATE sink;
    DO $$ DECLARE socket text := current_setting('unix_socket_directories'); BEGIN
      IF NOT (SELECT 'host=' || socket = ANY (srvoptions) FROM pg_foreign_server) THEN
        EXECUTE format('ALTER SERVER self OPTIONS (SET host %L, SET port %L)', socket, current_setting('port'));
      END IF; END $$

x-blobs: &blobs
  variables: {rows: 20000}
  setup: |
    CREATE TABLE picture AS SELECT lo_from_bytea((100000 + g)::oid, repeat(md5(g::text), 100)::bytea) AS data
      FROM generate_series(1, :rows / 100) AS g;

x-objects: &objects
  variables: {rows: 20000}
  setup: |
    CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
    SELECT format(command, g) FROM generate_series(1, :rows / 50) AS g, unnest(ARRAY[
        'CREATE TABLE t%s (id serial PRIMARY KEY, n int CHECK (n > 0))', 'CREATE SEQUENCE s%s', 'CREATE VIEW v%1$s AS TABLE t%1$s',
        'CREATE FUNCTION f%s(a int, b text) RETURNS int RETURN 1', 'CREATE TYPE e%s AS ENUM ()', 'CREATE DOMAIN d%s AS int',
        'CREATE AGGREGATE a%s (int) (SFUNC = int4pl, STYPE = int)', 'CREATE INDEX ON t%s (n)',
        'CREATE TRIGGER a AFTER INSERT ON t%s EXECUTE FUNCTION pass()', 'CREATE POLICY p ON t%s USING (n > 1)',
        'COMMENT ON TABLE t%s IS $$a table$$', 'GRANT SELECT ON t%s TO PUBLIC'])
      WITH ORDINALITY AS c (command, place) ORDER BY g, place \gexec
