# The files of this folder are read as one document. docs/search-method.md explains how a shape is written.
# These variables serve every shape that has none of the same name.
variables:
  rows: 1000 in 1..200000
  groups: 10 in 1..100000
  width: 24 in 1..4000
  count: 8 in 1..1500
  limit: 10 in 1..50000
  calls: 100 in 1..500000
  size: 64 in 0..200000
  second_size: 8 in 0..200000
  more_columns: 0 in 0..1500

  # The key of row g, from its place in the order to its type and its NULLs.
  number: ["g * 7919 % @{rows}", g, "@{rows} - g", "g % @{groups}", "g / @{groups}", "0"]
  typed:
    - "@{number}"
    - "(@{number})::bigint"
    - "(@{number})::float8"
    - "(@{number}) / 7.0"
    - "md5((@{number})::text)"
    - "repeat('x', @{width}) || lpad((@{number})::text, 8, '0')"
    - "md5((@{number})::text)::char(40)"
    - "md5((@{number})::text)::bytea"
    - "md5((@{number})::text)::uuid"
    - "timestamp '2020-01-01' + (@{number}) * interval '1 min'"
    - "inet '10.0.0.0' + (@{number})"
    - "ARRAY[1, @{number}]"
    - "jsonb_build_object('a', @{number})"
    - 'md5((@{number})::text) COLLATE "en-x-icu"'
  key: ["@{typed}", "CASE WHEN g % 2 = 0 THEN @{typed} END", "CASE WHEN g < 0 THEN @{typed} END"]
  table: ["CREATE TABLE t AS SELECT g AS id, @{key} AS k, g % 10 AS v@(more_columns||, g AS x@{i}@) FROM generate_series(1, @{rows}) AS g;"]
  index: ["@{table}\nCREATE INDEX ON t (k);"]
  ints: ["CREATE TABLE t AS SELECT g AS id, @{number} AS k, g % 10 AS v@(more_columns||, g AS x@{i}@) FROM generate_series(1, @{rows}) AS g;"]
  column: [g, g::text, "nullif(g % 2, 0)", g::bigint, "g / 7.0"]
  wide: ["CREATE TABLE t AS SELECT @(count|, |@{column} AS c@{i}@) FROM generate_series(1, @{rows}) AS g;"]
  empty: ["@{table}\nCREATE TABLE s (LIKE t);"]

  parts:
    - |-
      CREATE TABLE p (a int, b int, c text@(more_columns||, x@{i} int@)) PARTITION BY RANGE (a);
      SELECT format('CREATE TABLE p%s PARTITION OF p FOR VALUES FROM (%1$s) TO (%s)', i, i + 1) FROM generate_series(0, @{partitions} - 1) AS i \gexec
    - |-
      CREATE TABLE p (a int, b int, c text@(more_columns||, x@{i} int@)) PARTITION BY LIST (a);
      SELECT format('CREATE TABLE p%s PARTITION OF p FOR VALUES IN (%1$s)', i) FROM generate_series(0, @{partitions} - 1) AS i \gexec
    - |-
      CREATE TABLE p (a int, b int, c text@(more_columns||, x@{i} int@)) PARTITION BY HASH (a);
      SELECT format('CREATE TABLE p%s PARTITION OF p FOR VALUES WITH (MODULUS @{partitions}, REMAINDER %1$s)', i) FROM generate_series(0, @{partitions} - 1) AS i \gexec
  partitions: 8 in 1..512
  filled: ["@{parts}\nINSERT INTO p SELECT g % @{partitions}, @{number}, g FROM generate_series(1, @{rows}) AS g;"]
  objects: 8 in 1..512
  tables:
    - "SELECT format('CREATE TABLE t%s (a int PRIMARY KEY, b int)', i) FROM generate_series(1, @{objects}) AS i \\gexec"

  memory: ["", 64kB]
  direction: ["", " DESC"]
  join: [JOIN, LEFT JOIN, FULL JOIN, RIGHT JOIN]
  other: ["CREATE TABLE u AS SELECT * FROM t WHERE id <= @{matches};"]
  matches: 100 in 1..100000
  repeat: ["DO $$ BEGIN FOR i IN 1..@{calls} LOOP"]
  done: ["END LOOP; END $$"]

shapes:
