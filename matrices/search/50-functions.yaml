  procedure:
    setup: CREATE TABLE t (a int PRIMARY KEY); INSERT INTO t VALUES (1);
    variables:
      calls: 200 in 1..200000
      step:
        - n := n + i;
        - IF i % 2 = 0 THEN n := 1; END IF;
        - s := s || 'a';
        - a[i] := i;
        - a := a || i;
        - a := array_append(a, i);
        - SELECT i INTO n;
        - SELECT t.a INTO n FROM t WHERE t.a = 1;
        - SELECT * INTO r FROM t; n := r.a;
        - EXECUTE 'SELECT $1' INTO n USING i;
        - FOR r IN TABLE t LOOP END LOOP;
        - FOREACH n IN ARRAY ARRAY[1, 2, 3] LOOP END LOOP;
        - s := i;
        - PERFORM 1;
    statement: DO $$ DECLARE n int := 0; s text := ''; a int[]; r record; BEGIN FOR i IN 1..@{calls} LOOP @{step} END LOOP; END $$
  own-function:
    setup: CREATE FUNCTION f(a int) RETURNS @{body};
    variables:
      body:
        - int LANGUAGE plpgsql AS 'BEGIN RETURN a; END'
        - int LANGUAGE sql AS 'SELECT a'
        - int LANGUAGE sql AS 'SELECT a OFFSET 0'
        - int LANGUAGE sql AS 'SELECT 1; SELECT a'
        - int LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog AS 'SELECT a'
        - SETOF int LANGUAGE sql AS 'SELECT generate_series(1, 3)'
        - SETOF int LANGUAGE plpgsql AS 'BEGIN RETURN NEXT a; RETURN QUERY SELECT a; END'
    statement: SELECT count(*) FROM (SELECT f(g) FROM generate_series(1, @{calls}) AS g OFFSET 0) AS s
  own-type:
    setup: CREATE DOMAIN d AS int CHECK (VALUE > 0); CREATE TYPE e AS ENUM ('a', 'b'); CREATE TYPE r AS (a int, b text);
    variables: {use: [g::d, "chr(97 + g % 2)::e < 'b'", "ROW(g, 'a')::r::text::r", "ROW(g, 'a')::r < ROW(1, 'b')::r", "to_jsonb(ROW(g, 'a')::r)", "jsonb_populate_record(NULL::r, jsonb_build_object('a', g))"]}
    statement: SELECT count(@{use}) FROM generate_series(1, @{calls}) AS g
  row-security:
    setup: "@{ints}\nALTER TABLE t ENABLE ROW LEVEL SECURITY;\nCREATE POLICY p ON t USING (v > 1);"
    statement: BEGIN; SET LOCAL ROLE pg_read_all_data; SELECT count(*) FROM t; COMMIT
  encoded:
    variables:
      format: [hex, base64, escape]
      way: ["encode(a, '@{format}')", "decode(b, '@{format}')"]
    statement: SELECT count(@{way}) FROM (SELECT a, encode(a, '@{format}') AS b FROM CAST(@{bytea} AS bytea) AS a OFFSET 0) AS v, generate_series(1, @{calls})
  formatted:
    variables:
      use:
        - to_char(now() + g * interval '1 day', 'YYYY-MM-DD HH24:MI:SS')
        - to_char(g * 1.5, '999G999D99')
        - to_timestamp(2000 + g % 9 || '-01-02 03:04', 'YYYY-MM-DD HH24:MI')
        - to_number(g || '.5', '999999D9')
        - format('%s %L %I', g, g, g)
        - concat_ws(',', @(count|, |g@))
        - json_build_object(@(count|, |@{i}, g@))
        - jsonb_build_object(@(count|, |@{i}, g@))
        - xmlelement(NAME a, g)
    statement: SELECT count(@{use}) FROM generate_series(1, @{calls}) AS g
  json-syntax:
    variables:
      calls: 10 in 1..20000
      document:
        - jsonb_build_object('a', (SELECT jsonb_agg(jsonb_build_object('b', i)) FROM generate_series(1, @{size}) AS i))
      use:
        - "JSON_TABLE(j, '$.a[*]' COLUMNS (b int))"
        - "JSON_TABLE(j, '$' COLUMNS (NESTED '$.a[*]' COLUMNS (b int)))"
        - "JSON_TABLE(j, '$' COLUMNS (NESTED '$.a[*] ? (@.b < 0)' COLUMNS (b int)))"
        - "JSON_VALUE(j, '$.a[0].b' RETURNING int)"
        - "JSON_QUERY(j, '$.a[*].b' WITH WRAPPER)"
        - "JSON_EXISTS(j, '$.a[*] ? (@.b < 0)')"
        - "CAST(j['a'][0] AS text)"
        - "CAST(j::text IS JSON WITH UNIQUE KEYS AS text)"
        - "jsonb_to_recordset(j -> 'a') AS (b int)"
    statement: SELECT count(*) FROM (SELECT @{document} AS j FROM generate_series(1, @{calls}) OFFSET 0) AS v, @{use}
