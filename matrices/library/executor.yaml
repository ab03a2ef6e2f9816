seq-scan:
  <<: *shop
  about: A sequential scan that takes rows apart and filters them.
  statement: |
    SELECT count(*) FROM sale WHERE amount > 10 AND note > '8' AND customer IN (1, 2, 3, 5, 8, 13, 21, 34, 55, 89) IS
      NOT TRUE

other-scans:
  <<: *shop
  about: Scans by TID, of a sample, of VALUES and of functions.
  statement: |
    SELECT count(*) FROM sale WHERE ctid > '(3,1)' AND ctid < '(150,1)';
    SELECT count(*) FROM sale WHERE ctid = ANY (ARRAY(SELECT ctid FROM customer));
    SELECT count(*) FROM sale TABLESAMPLE BERNOULLI (50) REPEATABLE (1), (VALUES (1), (2)) AS v;
    SELECT count(*) FROM sale TABLESAMPLE SYSTEM (50) REPEATABLE (1);
    SELECT count(*) FROM (SELECT generate_series(1, region) FROM customer) AS s

bitmap-scan:
  <<: *shop
  about: Bitmap scans, combined by AND and OR.
  settings: {enable_seqscan: off, enable_indexscan: off}
  statement: SELECT sum(price) FROM sale WHERE (amount < 20 AND customer < :rows / 40) OR amount = 30 OR id < 500

hash-join:
  <<: *shop
  about: Hash joins that fit in memory, inner, full, semi and anti.
  settings: {enable_mergejoin: off, enable_nestloop: off}
  statement: |
    SELECT count(*) FROM sale AS s JOIN customer AS c ON c.id = s.customer;
    SELECT count(*) FROM sale AS s FULL JOIN customer AS c ON c.name = s.note;
    SELECT count(*) FROM customer AS c WHERE EXISTS (SELECT FROM sale WHERE amount = c.id) AND NOT EXISTS (SELECT FROM
      sale WHERE note = c.name)

hash-join-spill:
  <<: *shop
  about: A hash join in many batches on disk.
  settings: {enable_mergejoin: off, enable_nestloop: off, work_mem: 64kB}
  statement: SELECT count(*) FROM sale AS a JOIN sale AS b USING (note)

merge-join:
  <<: *shop
  about: Merge joins, with duplicates on both sides.
  settings: {enable_hashjoin: off, enable_nestloop: off}
  statement: SELECT count(*) FROM sale AS a LEFT JOIN sale AS b ON a.customer = b.customer AND a.amount < b.amount

nested-loop:
  <<: *shop
  about: Nested loops over an index, Memoize and Materialize.
  settings: {enable_hashjoin: off, enable_mergejoin: off}
  statement: |
    SELECT count(c.name) FROM sale AS s LEFT JOIN customer AS c ON c.id = s.amount;
    SELECT count(*) FROM customer AS a JOIN customer AS b ON a.region < b.region WHERE a.id < 200 AND b.id < 200

subqueries:
  <<: *shop
  about: Correlated, hashed and lateral subqueries.
  statement: |
    SELECT sum((SELECT max(day) - min(day) FROM sale WHERE customer = c.id)) FROM customer AS c;
    SELECT count(*) FROM sale WHERE id NOT IN (SELECT id FROM customer) OR amount = ANY (SELECT region FROM customer);
    SELECT sum(s.price) FROM customer AS c, LATERAL (SELECT price FROM sale WHERE customer = c.id LIMIT 2) AS s

hash-aggregate:
  <<: *shop
  about: Hash aggregation, in memory and spilled.
  settings: {enable_sort: off, work_mem: 256kB}
  statement: |
    SELECT count(*), sum(n) FROM (SELECT count(*) + sum(amount) AS n FROM sale GROUP BY note) AS s;
    SELECT day, count(*), avg(amount), max(price) FROM sale GROUP BY day HAVING count(*) > 20

sorted-aggregate:
  <<: *shop
  about: Grouping sets, and aggregates with DISTINCT, ORDER BY and FILTER.
  statement: |
    SELECT count(*) FROM (SELECT count(DISTINCT customer), string_agg(note, ',' ORDER BY id), sum(id) FILTER (WHERE
      amount > 5) FROM sale GROUP BY ROLLUP (amount, day)) AS s WHERE s.count > 0 AND s.string_agg > '';
    SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY id), mode() WITHIN GROUP (ORDER BY amount) FROM sale

window:
  <<: *shop
  about: Window functions with moving frames.
  statement: |
    SELECT sum(a + b + c + d) FROM (SELECT rank() OVER w AS a, lag(id) OVER w AS b, first_value(id) OVER w AS c, sum(id)
      OVER (w ROWS BETWEEN 5 PRECEDING AND 5 FOLLOWING) AS d FROM sale WINDOW w AS (PARTITION BY amount ORDER BY id)) AS
      s

set-operations:
  <<: *shop
  about: UNION, INTERSECT, EXCEPT, DISTINCT and a merged append.
  statement: |
    SELECT count(*) FROM (SELECT id FROM sale UNION SELECT customer FROM sale EXCEPT (SELECT id FROM customer INTERSECT
      ALL SELECT amount FROM sale)) AS s;
    SELECT count(*) FROM (SELECT DISTINCT ON (customer) day FROM sale ORDER BY customer, day) AS s;
    SELECT id FROM sale UNION ALL SELECT id FROM customer ORDER BY id OFFSET :rows LIMIT 1

recursive-cte:
  <<: *none
  about: A recursive query, and a CTE that is read twice.
  statement: |
    WITH RECURSIVE t (n) AS (SELECT 1 UNION SELECT n + 1 FROM t WHERE n < :rows) SELECT count(*) FROM t AS a JOIN t AS b
      USING (n)

cursors:
  <<: *shop
  about: A cursor that scrolls, and is held past its transaction.
  statement: |
    DECLARE c SCROLL CURSOR WITH HOLD FOR SELECT * FROM sale ORDER BY id;
    MOVE ALL IN c; MOVE BACKWARD ALL IN c; FETCH 100 FROM c; CLOSE c

send-rows:
  <<: *shop
  about: Rows of several types on their way to the client.
  statement: SELECT * FROM sale

sort-integers:
  <<: *shop
  about: Sorting integers and dates in memory, in full, in part and for a LIMIT.
  statement: |
    SELECT id FROM sale ORDER BY -customer, id OFFSET :rows;
    SELECT id FROM sale ORDER BY customer, amount OFFSET :rows;
    SELECT day FROM sale ORDER BY day DESC LIMIT 10

sort-text:
  <<: *shop
  about: Sorting text and numeric, with abbreviated keys.
  statement: |
    SELECT note FROM sale ORDER BY note OFFSET :rows;
    SELECT price FROM sale ORDER BY price OFFSET :rows

sort-spill:
  <<: *shop
  about: A sort that merges runs from disk.
  settings: {work_mem: 64kB}
  statement: SELECT * FROM sale ORDER BY note COLLATE "C" OFFSET :rows

parallel-query:
  <<: *shop
  about: Parallel scans, hash join, append, aggregation and Gather Merge.
  settings: {parallel_setup_cost: 0, parallel_tuple_cost: 0, min_parallel_table_scan_size: 0}
  statement: |
    SELECT amount, count(*) FROM (TABLE sale UNION ALL TABLE sale) AS a JOIN (SELECT note FROM sale) AS b USING (note)
      GROUP BY amount ORDER BY amount

jit-compile:
  <<: *shop
  about: Compiling a short query, on a server with LLVM.
  settings: {jit: on, jit_above_cost: 0}
  statement: SELECT amount, sum(price * 2), max(day) FROM sale WHERE id < 50 AND note > '4' GROUP BY amount

jit-execute:
  <<: *shop
  about: Compiled expressions on many rows, on a server with LLVM.
  settings: {jit: on, jit_above_cost: 0, enable_material: off}
  statement: |
    SELECT count(note) FROM customer AS c, sale AS s WHERE c.id <= 50 AND (s.amount + c.region > 9 OR s.day > '2021-01-01')
