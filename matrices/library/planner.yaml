plan-joins:
  <<: *shop
  about: Planning a join of eight tables.
  statement: |
    EXPLAIN (COSTS OFF) SELECT count(*) FROM sale AS a JOIN sale AS b USING (customer) JOIN sale AS c ON c.id = b.amount
      JOIN customer AS d ON d.id = c.customer JOIN customer AS e USING (region) LEFT JOIN sale AS f ON f.customer = e.id
      LEFT JOIN customer AS g ON g.id = f.amount JOIN sale AS h ON h.day = a.day WHERE a.id < 100 GROUP BY a.amount

plan-genetic:
  <<: *shop
  about: Planning a join by the genetic search.
  settings: {geqo_threshold: 4}
  statement: |
    SELECT count(*) FROM customer AS a JOIN customer AS b USING (id) JOIN customer AS c USING (id) JOIN customer AS d
      USING (id) JOIN sale AS e USING (id) JOIN sale AS f ON f.id = a.region WHERE a.name = ''

plan-rewrites:
  <<: *shop
  about: Pulling up subqueries, removing joins, folding constants and estimating selectivity.
  statement: |
    WITH w AS (SELECT * FROM sale WHERE id IN (1, 2, 3) OR id = 7 OR id = 9) SELECT DISTINCT coalesce(w.amount, 1 + 1),
      CASE WHEN w.id IS NULL THEN 0 ELSE greatest(w.id, 2) END, row_number() OVER (ORDER BY w.id) FROM w LEFT JOIN
      customer AS unused ON unused.id = w.customer JOIN sale AS same ON same.id = w.id LEFT JOIN (SELECT id, 1 AS one
      FROM customer) AS c ON c.id = w.amount LEFT JOIN sale AS none ON none.id = -w.id WHERE w.customer IN (SELECT id
      FROM customer WHERE name LIKE 'a%') AND none.id IS NULL AND (w.id, w.day) > (0, '2020-01-01') AND c.one IS
      DISTINCT FROM 2 AND w.id NOT IN (VALUES (4), (5)) AND w.price BETWEEN 1 AND 900 ORDER BY 1, 2;
    SELECT min(id), max(id) FROM sale;
    SELECT id, count(*) FROM (SELECT id FROM sale UNION ALL SELECT id FROM customer) AS u WHERE id = 1 GROUP BY id, id +
      1

plan-partitions:
  <<: *parts
  about: Planning a partitionwise join and aggregate of 100 partitions.
  settings: {enable_partitionwise_join: on, enable_partitionwise_aggregate: on}
  statement: |
    EXPLAIN (COSTS OFF) SELECT a.id, count(*) FROM by_range AS a JOIN by_range AS b USING (id) WHERE a.kind = 1 GROUP BY
      a.id ORDER BY a.id

partition-pruning:
  <<: *parts
  about: Pruning partitions while planning and while running.
  statement: |
    SELECT count(*) FROM by_range WHERE id BETWEEN 500 AND 700;
    SELECT count(*) FROM by_hash, by_list WHERE by_hash.id = 1 AND by_list.kind IN (1, 2);
    SELECT sum((SELECT kind FROM by_range WHERE id = g * 20)) FROM generate_series(1, :rows / 20) AS g

partition-routing:
  <<: *parts
  about: Routing rows to partitions, and moving them between partitions.
  reset: TRUNCATE by_hash, by_list
  statement: |
    INSERT INTO by_hash TABLE by_range;
    INSERT INTO by_list SELECT * FROM by_range WHERE id < :rows / 4;
    UPDATE by_list SET kind = 9 - kind

prepared-statements:
  <<: *shop
  about: Making, running and dropping a prepared statement, with custom and generic plans.
  statement: |
    PREPARE p (int) AS SELECT count(*) FROM sale AS s JOIN customer AS c ON c.id = s.customer WHERE c.id = $1;
    EXECUTE p (1); EXECUTE p (2); EXECUTE p (3); EXECUTE p (4); EXECUTE p (5); EXECUTE p (6); EXECUTE p (7);
    DEALLOCATE p

explain:
  <<: *shop
  about: EXPLAIN ANALYZE, with its instrumentation and its output.
  statement: |
    DO $$ BEGIN EXECUTE 'EXPLAIN (ANALYZE, VERBOSE, BUFFERS, WAL, SETTINGS, FORMAT JSON) SELECT region, sum(price) FROM
      sale JOIN customer AS c ON c.id = customer GROUP BY 1 ORDER BY 2'; END $$
