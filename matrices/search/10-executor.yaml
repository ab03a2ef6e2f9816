  scan:
    setup: "@{table}"
    variables:
      filter: ["k IS NOT NULL", "k = k", "k < k", "v = 3", "v < 0", "v > 0 AND id > 0", "v = 1 OR id = 2", "v NOT IN (1, NULL)", "true"]
    statement: SELECT count(*) FROM t WHERE @{filter}
  scan-columns:
    setup: "@{wide}"
    variables: {rows: 300 in 1..20000}
    statement: SELECT count(c@{count}) FROM t
  scan-not-null:
    setup: |
      CREATE TABLE t (@(count|, |c@{i} @{type} NOT NULL@));
      INSERT INTO t SELECT @(count|, |g@) FROM generate_series(1, @{rows}) AS g;
    variables: {type: [int, bigint, text], rows: 300 in 1..20000}
    statement: SELECT count(c@{count}) FROM t
  project-columns:
    setup: "@{wide}"
    variables: {rows: 300 in 1..20000}
    statement: SELECT count(*) FROM (SELECT @(count|, |c@{i}@), 1 FROM t OFFSET 0) AS s WHERE s IS NOT NULL
  send-rows: {setup: "@{table}", statement: TABLE t}
  send-columns: {setup: "@{wide}", variables: {rows: 100 in 1..10000}, statement: TABLE t}
  expression:
    setup: "@{ints}"
    variables:
      expression:
        - "@(count| + |k@)"
        - "CASE v @(count| |WHEN @{i} THEN k@) END"
        - "coalesce(@(count|, |nullif(k, k)@), v)"
        - "greatest(@(count|, |k + @{i}@))"
        - "ARRAY[@(count|, |k@)]"
        - "ROW(@(count|, |k@))"
        - "(k, v) < (v, id)"
        - "k IS DISTINCT FROM v"
        - "@(count| OR |k + v = @{i}@)"
        - "@(count| AND |k + v <> @{i}@)"
        - "k IN (@(count|, |@{i}@))"
        - "k NOT IN (@(count|, |@{i}@))"
        - "k::text IN (@(count|, |@{i}::text@))"
        - "k::text::int"
        - "ARRAY[k, v]::text[]"
        - "(ARRAY[k, v, id])[2]"
    statement: SELECT count(@{expression}) FROM t
  sort:
    setup: "@{table}"
    settings: {work_mem: "@{memory}"}
    variables: {keys: [k, "v, k", "k, id"], select: [k, "*"]}
    statement: SELECT @{select} FROM t ORDER BY @{keys}@{direction} OFFSET @{rows}
  sort-limit:
    setup: "@{table}"
    variables: {keys: [k, "k, id"], select: [k, "*"]}
    statement: SELECT count(*) FROM (SELECT @{select} FROM t ORDER BY @{keys}@{direction} LIMIT @{limit}) AS s
  sort-keys:
    setup: "@{wide}"
    statement: SELECT * FROM t ORDER BY @(count|, |c@{i}@)@{direction} OFFSET @{rows}
  incremental-sort:
    setup: "@{table}"
    statement: SELECT * FROM (SELECT id / @{groups} AS a, k FROM t ORDER BY 1 OFFSET 0) AS s ORDER BY a, k OFFSET @{rows}
  hash-group:
    setup: "@{table}"
    settings: {enable_sort: "off", work_mem: "@{memory}"}
    variables: {aggregates: ["", ", count(*)", ", sum(v), avg(id)", ", array_agg(v)"], keys: [k, "k, v"]}
    statement: SELECT k@{aggregates} FROM t GROUP BY @{keys} OFFSET @{rows}
  hash-group-keys:
    setup: "@{wide}"
    settings: {enable_sort: "off"}
    statement: SELECT FROM t GROUP BY @(count|, |c@{i}@) OFFSET @{rows}
  sorted-group:
    setup: "@{index}"
    settings: {enable_hashagg: "off"}
    variables: {query: ["k, count(*) FROM t GROUP BY k", "k FROM t GROUP BY k", "DISTINCT k FROM t", "DISTINCT ON (k) id FROM t"]}
    statement: SELECT @{query} OFFSET @{rows}
  grouping-sets:
    setup: "@{table}"
    settings: {work_mem: "@{memory}", enable_hashagg: "@{hashed}"}
    variables: {sets: ["ROLLUP (v, k)", "CUBE (v, k)", "GROUPING SETS (v, k)"], hashed: ["", "off"]}
    statement: SELECT count(*) FROM t GROUP BY @{sets} OFFSET 3 * @{rows}
  aggregate:
    setup: "@{table}"
    variables:
      aggregate:
        - count(*)
        - count(k)
        - count(DISTINCT k)
        - count(k ORDER BY k)
        - count(DISTINCT (k, v))
        - count(*) FILTER (WHERE v = 1)
        - "@(count|, |sum(v + @{i})@)"
        - cardinality(array_agg(k))
        - length(json_agg(k)::text)
        - jsonb_typeof(jsonb_agg(t))
        - percentile_disc(0.5) WITHIN GROUP (ORDER BY k)
        - mode() WITHIN GROUP (ORDER BY k)
    statement: SELECT @{aggregate} FROM t
  window:
    setup: "@{table}"
    settings: {work_mem: "@{memory}"}
    variables:
      function: [row_number(), rank(), count(*), sum(v), max(v), lag(v), first_value(v), "nth_value(v, 3)", ntile(7), cume_dist()]
      window:
        - ORDER BY k
        - ""
        - PARTITION BY k
        - PARTITION BY id
        - ORDER BY id ROWS @{groups} PRECEDING
        - ORDER BY id RANGE BETWEEN @{groups} PRECEDING AND 1 FOLLOWING
        - ORDER BY v GROUPS 1 PRECEDING
    statement: SELECT @{function} OVER (@{window}) FROM t OFFSET @{rows}
  window-filter:
    setup: "@{table}"
    statement: SELECT count(*) FROM (SELECT row_number() OVER (PARTITION BY v ORDER BY k) AS n FROM t) AS s WHERE n <= @{limit}
  hash-join:
    setup: "@{table}\n@{other}"
    settings: {enable_mergejoin: "off", enable_nestloop: "off", work_mem: "@{memory}"}
    variables: {keys: [k, "k, id", "k, v, id", id], right: [u, t AS u]}
    statement: SELECT count(*) FROM t @{join} @{right} USING (@{keys})
  hash-join-keys:
    setup: "@{wide}"
    settings: {enable_mergejoin: "off", enable_nestloop: "off"}
    variables: {count: 2 in 1..30, column: [g, g::text, "CASE WHEN g % 2 = 0 THEN g END"]}
    statement: SELECT count(*) FROM t @{join} t AS u USING (@(count|, |c@{i}@))
  merge-join:
    setup: "@{index}\n@{other}"
    settings: {enable_hashjoin: "off", enable_nestloop: "off"}
    variables: {keys: [k, "k, id"]}
    statement: SELECT count(*) FROM t @{join} u USING (@{keys})
  nested-loop:
    setup: "@{index}\n@{other}"
    settings: {enable_hashjoin: "off", enable_mergejoin: "off", enable_memoize: "@{memoized}", work_mem: "@{memory}"}
    variables: {memoized: ["off", ""], join: [JOIN, LEFT JOIN], on: [t.k = u.k, u.id < t.v]}
    statement: SELECT count(*) FROM u @{join} t ON @{on}
  memoize:
    setup: "@{table}\nCREATE INDEX ON t (id);"
    settings: {enable_hashjoin: "off", enable_mergejoin: "off", work_mem: "@{memory}"}
    variables: {number: ["g % @{groups}", "g / @{groups}"]}
    statement: SELECT count(*) FROM t, LATERAL (SELECT t.k FROM t AS u WHERE u.id = t.v OFFSET 0) AS s
  semi-join:
    setup: "@{table}\n@{other}"
    variables:
      test:
        - EXISTS (SELECT FROM u WHERE u.k = t.k)
        - NOT EXISTS (SELECT FROM u WHERE u.k = t.k)
        - k IN (SELECT k FROM u)
        - k NOT IN (SELECT k FROM u)
        - (k, v) NOT IN (SELECT k, v FROM u)
        - v = 1 OR k IN (SELECT k FROM u)
        - id > (SELECT t.v OFFSET 0)
        - id < ALL (SELECT v FROM u)
    statement: SELECT count(*) FROM t WHERE @{test}
  set-operation:
    setup: "@{table}\n@{other}"
    settings: {enable_hashagg: "@{hashed}"}
    variables: {operation: [UNION, UNION ALL, INTERSECT, INTERSECT ALL, EXCEPT, EXCEPT ALL], hashed: ["", "off"]}
    statement: SELECT count(*) FROM (SELECT k FROM t @{operation} SELECT k FROM u) AS s
  recursion:
    variables: {all: [" ALL", ""]}
    statement: WITH RECURSIVE r (n) AS (SELECT 1 UNION@{all} SELECT n + 1 FROM r WHERE n < @{rows}) SELECT count(*) FROM r
  materialize:
    setup: "@{table}"
    settings: {work_mem: "@{memory}"}
    statement: WITH m AS MATERIALIZED (TABLE t) SELECT (SELECT count(*) FROM m) + count(*) FROM m
  function-scan:
    settings: {work_mem: "@{memory}"}
    variables:
      from:
        - generate_series(1, @{rows})
        - generate_series(1, @{rows}) WITH ORDINALITY
        - (SELECT generate_series(1, @{rows})) AS s
        - generate_series(1, @{rows}) AS g, generate_series(1, g % 3) AS h
        - unnest(array_fill(1, ARRAY[@{rows}]))
    statement: SELECT count(*) FROM @{from}
  cursor:
    setup: "@{table}"
    variables: {kind: [CURSOR, SCROLL CURSOR, CURSOR WITH HOLD]}
    statement: BEGIN; DECLARE c @{kind} FOR TABLE t; MOVE ALL IN c; CLOSE c; COMMIT
  sample:
    setup: "@{table}"
    variables: {method: [SYSTEM, BERNOULLI]}
    statement: SELECT count(*) FROM t TABLESAMPLE @{method} (50) REPEATABLE (1)
  tid-scan:
    setup: "@{table}"
    settings: {enable_seqscan: "off"}
    variables: {test: ["ctid = ANY (ARRAY(SELECT ctid FROM t))", "ctid > '(0,5)'"]}
    statement: SELECT count(*) FROM t WHERE @{test}
  append:
    setup: "@{filled}"
    variables: {filter: ["true", "b < 0", "a = (SELECT 1)", "a = ANY (ARRAY(SELECT 1))"]}
    statement: SELECT count(*) FROM p WHERE @{filter}
  merge-append:
    setup: "@{filled}\nCREATE INDEX ON p (b);"
    settings: {enable_sort: "off"}
    statement: SELECT b FROM p ORDER BY b@{direction} OFFSET @{rows}
  parallel:
    setup: "@{table}"
    settings: {parallel_setup_cost: "0", parallel_tuple_cost: "0", min_parallel_table_scan_size: "0", work_mem: "@{memory}"}
    variables:
      rows: 20000 in 1000..200000
      key: ["@{number}"]
      query: ["k FROM t", "k FROM t ORDER BY k", "DISTINCT k FROM t", "k, count(*) FROM t GROUP BY k", "t.k FROM t JOIN t AS u USING (id)"]
    statement: SELECT @{query} OFFSET @{rows}
  toasted:
    setup: |
      CREATE TABLE t (k text);
      ALTER TABLE t ALTER k SET @{storage};
      INSERT INTO t SELECT @{text} FROM generate_series(1, @{rows}) AS g;
    variables:
      rows: 20 in 1..2000
      length: 300 in 1..30000
      text: ["repeat(md5(g::text), @{length})", "(SELECT string_agg(repeat(md5(i::text), 3), '') FROM generate_series(1, @{length}) AS i)"]
      storage: [STORAGE EXTENDED, STORAGE EXTERNAL, COMPRESSION lz4]
      use: ["k || ''", "substr(k, 5, 5)", "k = 'a'", "k LIKE 'a%'"]
    statement: SELECT count(@{use}) FROM t
