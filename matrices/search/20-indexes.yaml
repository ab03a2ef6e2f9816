  btree-scan:
    setup: "@{index}"
    settings: {enable_seqscan: "off", enable_sort: "off", enable_bitmapscan: "off"}
    variables: {select: [k, "*"]}
    statement: SELECT @{select} FROM t ORDER BY k@{direction} OFFSET @{rows}
  btree-probes:
    setup: "@{index}"
    settings: {enable_bitmapscan: "off"}
    variables: {operator: ["=", ">", "<"]}
    statement: SELECT count((SELECT u.id FROM t AS u WHERE u.k @{operator} t.k LIMIT 1)) FROM t WHERE id <= @{matches}
  btree-list:
    setup: "@{index}"
    settings: {enable_seqscan: "off", enable_bitmapscan: "@{bitmap}"}
    variables: {bitmap: ["off", ""]}
    statement: SELECT count(*) FROM t WHERE k = ANY (ARRAY(SELECT k FROM t WHERE id <= @{matches}))
  btree-columns:
    setup: "@{ints}\nCREATE INDEX ON t (k, v, id);"
    settings: {enable_seqscan: "off", enable_bitmapscan: "off"}
    variables:
      filter:
        - k >= 0 AND v >= 0 AND id >= 0
        - v = 3
        - id = 3
        - k > 0 AND v < 0
        - k IN (@(count|, |@{i}@)) AND v IN (1, 3)
        - (k, v) > (1, 1)
        - k IS NOT NULL AND v IS NULL
    statement: SELECT count(*) FROM t WHERE @{filter}
  btree-wide:
    setup: "@{wide}\nCREATE INDEX i ON t (@(count|, |c@{i}@));"
    settings: {enable_seqscan: "off", enable_sort: "off", enable_bitmapscan: "off"}
    variables:
      rows: 500 in 1..50000
      count: 8 in 1..32
      use: ["SELECT * FROM t ORDER BY c1 OFFSET @{rows}", "SELECT count(*) FROM t WHERE c@{count} IS NULL", REINDEX INDEX i]
    statement: "@{use}"
  bitmap-scan:
    setup: "@{ints}\nCREATE INDEX ON t USING @{method} (k);\nCREATE INDEX ON t (v);"
    settings: {enable_seqscan: "off", enable_indexscan: "off", enable_indexonlyscan: "off", work_mem: "@{memory}"}
    variables:
      method: [btree, brin, hash]
      filter: ["k >= 0", "k = 1", "k >= 0 AND v = 1", "k = 1 OR v = 1", "@(count| OR |k = @{i}@)"]
    statement: SELECT sum(id) FROM t WHERE @{filter}
  index-build:
    setup: "@{table}"
    settings: {maintenance_work_mem: "@{memory}"}
    variables: {memory: ["", 1MB], definition: ["(k)", "(v, k)", "(k) INCLUDE (id)", "USING hash (k)", "USING brin (k)", "((k IS NULL)) WHERE v > 0"]}
    statement: BEGIN; CREATE INDEX ON t @{definition}; ROLLBACK
  index-build-concurrently:
    setup: "@{index}"
    variables: {command: [CREATE INDEX CONCURRENTLY i ON t (k), REINDEX TABLE CONCURRENTLY t]}
    reset: DROP INDEX IF EXISTS i
    statement: "@{command}"
  index-insert:
    setup: "@{empty}\nCREATE INDEX ON s @{definition};"
    variables: {definition: ["(k)", "(v, k)", "USING hash (k)", "USING brin (k)"]}
    reset: TRUNCATE s
    statement: INSERT INTO s TABLE t
  special-index-build:
    setup: &special "CREATE TABLE t AS SELECT @{item} AS k FROM generate_series(1, @{rows}) AS g;"
    variables: &items
      rows: 500 in 1..100000
      method: [gist, gin, spgist, brin]
      item:
        - "int4range(@{number}, @{number} + 5)"
        - "point(@{number}, g % 31)"
        - "box(point(@{number}, 0), point(g, 9))"
        - "inet '10.0.0.0' + (@{number})"
        - "md5((@{number})::text)"
        - "to_tsvector('simple', 'a' || @{number} || ' b' || g % 7)"
        - "ARRAY[@{number}, g % 7]"
        - "jsonb_build_object('a', @{number}, 'b', g % 7)"
    statement: BEGIN; CREATE INDEX ON t USING @{method} (k); ROLLBACK
  gin-build:
    setup: *special
    variables: &entries
      rows: 500 in 1..100000
      item:
        - "ARRAY[@{number}, g % 7]"
        - "ARRAY(SELECT g + i FROM generate_series(1, @{count}) AS i)"
        - "to_tsvector('simple', 'a' || @{number} || ' b' || g % 7)"
        - "jsonb_build_object('a', @{number}, 'b', g % 7)"
    statement: BEGIN; CREATE INDEX ON t USING gin (k); ROLLBACK
  gin-insert:
    setup: "CREATE TABLE t AS SELECT @{item} AS k FROM generate_series(1, @{rows}) AS g;\nCREATE TABLE s (LIKE t);\nCREATE INDEX ON s USING gin (k) WITH (fastupdate = @{fast});"
    variables: {<<: *entries, fast: ["off", "on"]}
    reset: TRUNCATE s
    statement: INSERT INTO s TABLE t
  gin-search:
    setup: "CREATE TABLE t AS SELECT ARRAY[@{number}, g % 7] AS k FROM generate_series(1, @{rows}) AS g;\nCREATE INDEX ON t USING gin (k);"
    settings: {enable_seqscan: "off"}
    variables: {operator: ["&&", "@>", "<@"], count: 8 in 1..8000}
    statement: SELECT count(*) FROM t WHERE k @{operator} ARRAY(SELECT generate_series(1, @{count}))
  gin-words:
    setup: "CREATE TABLE t AS SELECT to_tsvector('simple', 'a' || @{number} || ' b' || g % 7) AS k FROM generate_series(1, @{rows}) AS g;\nCREATE INDEX ON t USING @{method} (k);"
    settings: {enable_seqscan: "off"}
    variables: {query: ["b1", "b1 & !a1", "a:*", "a1 <-> b1", "b1 | b2"], method: [gin, gist]}
    statement: SELECT count(*) FROM t WHERE k @@ '@{query}'::tsquery
  gin-json:
    setup: "CREATE TABLE t AS SELECT jsonb_build_object('a', @{number}, 'b', g % 7) AS k FROM generate_series(1, @{rows}) AS g;\nCREATE INDEX ON t USING gin (k@{class});"
    settings: {enable_seqscan: "off"}
    variables:
      class: ["", " jsonb_path_ops"]
      test: ["@> '{\"b\": 1}'", "? 'a'", "@@ '$.b == 1'", "?| ARRAY(SELECT generate_series(1, @{count})::text)"]
    statement: SELECT count(*) FROM t WHERE k @{test}
  point-search:
    setup: "CREATE TABLE t AS SELECT point(@{number}, g % 31) AS k FROM generate_series(1, @{rows}) AS g;\nCREATE INDEX ON t USING @{method} (k);"
    settings: {enable_seqscan: "off"}
    variables: {method: [gist, spgist], clause: ["WHERE k <@ box '(0,0),(1e6,20)'", "ORDER BY k <-> point '(5,5)'"]}
    statement: SELECT k FROM t @{clause} OFFSET @{rows}
  range-search:
    setup: "CREATE TABLE t AS SELECT int4range(g, g + 5) AS k FROM generate_series(1, @{rows}) AS g;\nCREATE INDEX ON t USING @{method} (k);"
    settings: {enable_seqscan: "off"}
    variables: {method: [gist, spgist, brin], operator: ["&&", "@>", "-|-", "="]}
    statement: SELECT count((SELECT 1 FROM t AS u WHERE u.k @{operator} t.k LIMIT 1)) FROM t WHERE lower(k) <= 100
  brin-classes:
    setup: "@{ints}\nCREATE INDEX i ON t USING brin (k int4_@{class}_ops) WITH (pages_per_range = 1);"
    settings: {enable_seqscan: "off"}
    variables: {class: [minmax_multi, bloom, minmax], use: ["SELECT count(*) FROM t WHERE k IN (@(count|, |@{i}@))", REINDEX INDEX i]}
    statement: "@{use}"
  trigrams:
    setup: "CREATE EXTENSION pg_trgm;\nCREATE TABLE t AS SELECT rpad('', @{width}, md5(g::text)) AS k FROM generate_series(1, @{rows}) AS g;\nCREATE INDEX i ON t USING @{method};"
    settings: {enable_seqscan: "off"}
    variables:
      rows: 300 in 1..30000
      method: [gin (k gin_trgm_ops), gist (k gist_trgm_ops)]
      use: [REINDEX INDEX i, "SELECT count(*) FROM t WHERE k LIKE '%abc%'", "SELECT count(*) FROM t WHERE k % 'abc123'", "SELECT count(*) FROM t WHERE k % (SELECT min(k) FROM t)", "SELECT count(*) FROM t WHERE k ~ 'ab[c-f]1'"]
    statement: "@{use}"
