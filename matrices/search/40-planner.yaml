  trivial:
    setup: CREATE TABLE t (a int PRIMARY KEY, b int); INSERT INTO t VALUES (1, 1);
    variables: {query: [SELECT 1, SELECT b FROM t WHERE a = 1, BEGIN; COMMIT, SHOW work_mem, SET work_mem = 4096]}
    statement: "@{query}"
  parse:
    variables:
      text:
        - SELECT @(count|, |@{i}@)
        - SELECT @(count| + |@{i}@)
        - SELECT ARRAY[@(count|, |@{i}.5@)] IS NULL
        - SELECT count(*) FROM (VALUES @(count|, |(@{i})@)) AS v
        - SELECT @(count|, |lower('a')@)
        - WITH @(count|, |c@{i} AS (SELECT 1)@) SELECT 1
        - "@(count| UNION ALL |SELECT @{i}@)"
        - "@(count| UNION |SELECT @{i}@)"
    statement: "@{text}"
  plan-conditions:
    setup: "CREATE TABLE t (a int, b int, c text);\n@{index}"
    variables:
      index: ["CREATE INDEX ON t (a);", "", "CREATE INDEX ON t (a, b);", "CREATE INDEX ON t (b) WHERE a IN (1, 2, 3);", "ALTER TABLE t ADD PRIMARY KEY (a);"]
      filter:
        - a IN (@(count|, |@{i}@))
        - "@(count| OR |a = @{i}@)"
        - "@(count| AND |a > @{i}@)"
        - "@(count| OR |a = @{i} AND b = @{i}@)"
        - (a, b) IN (@(count|, |(@{i}, 1)@))
        - a IN (VALUES @(count|, |(@{i})@))
        - "@(count| AND |a + @{i} = b + @{i}@)"
        - "@(count| AND |EXISTS (SELECT FROM t AS u WHERE u.a = t.b + @{i} OFFSET 0)@)"
        - a IS NOT NULL AND c LIKE 'abc%'
    statement: SELECT FROM t WHERE @{filter}
  plan-common-values:
    setup: |
      CREATE TABLE t AS SELECT (g % @{common})::@{type} AS k FROM generate_series(1, 3 * @{common}) AS g;
      ALTER TABLE t ALTER k SET STATISTICS 10000;
    variables:
      common: 300 in 1..10000
      type: [int, text, numeric]
      query:
        - t WHERE k = ANY (ARRAY[@(count|, |@{i}@)]::@{type}[])
        - t WHERE k = ANY (ARRAY[@(count|, |-@{i}@)]::@{type}[])
        - t WHERE k <> ALL (ARRAY[@(count|, |@{i}@)]::@{type}[])
        - t WHERE k = '1'
        - t WHERE k < '5'
        - t WHERE k::text LIKE '%1%'
        - t JOIN t AS u USING (k)
        - t WHERE k IN (TABLE t)
    statement: EXPLAIN SELECT FROM @{query}
  plan-extended-statistics:
    setup: "@{ints}\nCREATE STATISTICS ON id, k, v FROM t;"
    variables: {clause: ["WHERE k = 1 AND v IN (@(count|, |@{i}@))", "GROUP BY k, v", "WHERE k < 5 OR v = 1"]}
    statement: EXPLAIN SELECT FROM t @{clause}
  plan-joins:
    setup: CREATE TABLE t (a int PRIMARY KEY, b int); CREATE INDEX ON t (b);
    variables: {count: 4 in 1..60, join: [JOIN, LEFT JOIN, FULL JOIN], on: ["t@{i}.b = t.b", "t@{i}.a = t.a", "t@{i}.a = t.b + @{i}"], select: ["*", t.a]}
    statement: SELECT @{select} FROM t @(count| |@{join} t AS t@{i} ON @{on}@)
  plan-columns:
    setup: "CREATE TABLE t (@(count|, |c@{i} int@));"
    variables:
      query:
        - TABLE t
        - SELECT DISTINCT * FROM t
        - SELECT FROM t GROUP BY @(count|, |c@{i}@)
        - SELECT * FROM t NATURAL JOIN t AS u
        - SELECT * FROM (SELECT * FROM (TABLE t OFFSET 0) AS a) AS b
        - TABLE t UNION TABLE t
        - UPDATE t SET @(count|, |c@{i} = 1@)
        - SELECT @(count|, |sum(c@{i})@) FROM t
        - SELECT @(count|, |rank() OVER (ORDER BY c@{i})@) FROM t
        - EXPLAIN (VERBOSE) TABLE t
    statement: "@{query}"
  plan-indexes:
    setup: "CREATE TABLE t (a int, b int);\nSELECT format('CREATE INDEX ON t (a, (b + %s))', i) FROM generate_series(1, @{objects}) AS i \\gexec"
    statement: SELECT FROM t WHERE a = 1 ORDER BY b
  plan-partitions:
    setup: "@{parts}\n@{index}"
    settings: {enable_partitionwise_join: "@{wise}", enable_partitionwise_aggregate: "@{wise}"}
    variables:
      wise: ["", "on"]
      index: ["", "CREATE INDEX ON p (a);", "CREATE INDEX ON p (b);"]
      query:
        - TABLE p
        - SELECT FROM p WHERE a = 0
        - SELECT FROM p WHERE a IN (@(count|, |@{i}@))
        - SELECT * FROM p ORDER BY b LIMIT 1
        - SELECT FROM p JOIN p AS q USING (a)
        - SELECT FROM p JOIN p AS q USING (a) JOIN p AS r USING (a)
        - SELECT a, count(*) FROM p GROUP BY a
        - UPDATE p SET b = 1
        - EXPLAIN TABLE p
    statement: "@{query}"
  prepared-partitions:
    setup: "@{parts}"
    settings: {plan_cache_mode: force_generic_plan}
    variables: {calls: 20 in 1..5000, query: [PERFORM FROM p WHERE a = i, UPDATE p SET b = 1 WHERE a = i]}
    statement: "@{repeat} @{query}; @{done}"
  plan-tables:
    setup: "@{tables}"
    statement: "@(objects| UNION ALL |SELECT a FROM t@{i} WHERE a = 1@)"
  view:
    setup: "CREATE TABLE t (@(count|, |c@{i} int@));\nCREATE VIEW v@{option} AS SELECT * FROM t NATURAL JOIN t AS u;"
    variables: {option: ["", " WITH (security_barrier)"], use: [TABLE v, "SELECT length(pg_get_viewdef('v'))"]}
    statement: "@{use}"
