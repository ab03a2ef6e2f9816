  bloom:
    setup: "CREATE EXTENSION bloom;\n@{ints}\nCREATE INDEX i ON t USING bloom (k, v);"
    settings: {enable_seqscan: "off"}
    variables: {use: [REINDEX INDEX i, SELECT count(*) FROM t WHERE k = 1]}
    statement: "@{use}"
  btree-gist:
    setup: "CREATE EXTENSION btree_gist;\n@{table}\nCREATE INDEX i ON t USING gist (k);"
    settings: {enable_seqscan: "off"}
    variables: &uses
      use: [REINDEX INDEX i, SELECT count(*) FROM t WHERE k >= (SELECT k FROM t WHERE id = 2)]
    statement: "@{use}"
  btree-gin:
    setup: "CREATE EXTENSION btree_gin;\n@{table}\nCREATE INDEX i ON t USING gin (k);"
    settings: {enable_seqscan: "off"}
    variables: *uses
    statement: "@{use}"
  inspect:
    setup: |
      CREATE EXTENSION pgstattuple;
      CREATE EXTENSION amcheck;
      CREATE EXTENSION pg_visibility;
      @{ints}
      CREATE @{unique}INDEX i ON t (k);
    variables:
      unique: ["", "UNIQUE "]
      rows: 5000 in 1..200000
      use: ["pgstattuple('t')", "pgstattuple_approx('t')", "pgstatindex('i')", "bt_index_check('i', true)", "bt_index_check('i', false, true)", "bt_index_parent_check('i')", "verify_heapam('t')", "pg_visibility('t')", "pg_check_visible('t')"]
    statement: SELECT count(*) FROM @{use}
