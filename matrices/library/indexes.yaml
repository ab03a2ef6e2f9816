btree-build:
  <<: *shop
  about: Building B-tree indexes on integers and on text.
  reset: DROP INDEX IF EXISTS a, b
  statement: |
    CREATE INDEX a ON sale (amount, customer);
    CREATE UNIQUE INDEX b ON sale (note)

btree-concurrently:
  <<: *shop
  about: Building, rebuilding and dropping an index concurrently.
  statement: |
    CREATE INDEX CONCURRENTLY a ON sale ((id + 1)) WHERE amount > 5;
    REINDEX INDEX CONCURRENTLY a;
    DROP INDEX CONCURRENTLY a

btree-insert:
  <<: *shop
  about: Inserting into B-trees, with page splits and deduplication.
  reset: DROP TABLE scratch; CREATE TABLE scratch (LIKE sale INCLUDING INDEXES)
  statement: INSERT INTO scratch TABLE sale

btree-scan:
  <<: *shop
  about: B-tree descents, array keys, and index-only and backward scans.
  settings: {enable_seqscan: off, enable_bitmapscan: off}
  statement: |
    SELECT sum((SELECT amount FROM sale WHERE id = g * 4)) FROM generate_series(1, :rows / 4) AS g;
    SELECT count(*) FROM sale WHERE customer = ANY (ARRAY(SELECT id FROM customer)) AND day > '2020-06-01';
    SELECT count(*) FROM sale WHERE day = '2020-06-01';
    SELECT note FROM sale ORDER BY id DESC OFFSET :rows

hash-build:
  <<: *docs
  about: Building hash indexes.
  reset: DROP INDEX IF EXISTS a, b
  statement: |
    CREATE INDEX a ON doc USING hash (id);
    CREATE INDEX b ON doc USING hash (body)

hash-insert:
  <<: *docs
  about: Inserting into a hash index.
  reset: DROP TABLE scratch; CREATE TABLE scratch (LIKE doc); CREATE INDEX i ON scratch USING hash (id)
  statement: INSERT INTO scratch (id) SELECT id FROM doc

hash-scan:
  <<: *docs
  about: Searching hash indexes.
  settings: {enable_seqscan: off}
  statement: SELECT sum((SELECT count(*) FROM indexed WHERE id = g)) FROM generate_series(1, :rows / 4) AS g

gin-build:
  <<: *docs
  about: Building GIN indexes.
  reset: DROP INDEX IF EXISTS a, b, c
  statement: |
    CREATE INDEX a ON doc USING gin (words);
    CREATE INDEX b ON doc USING gin (js);
    CREATE INDEX c ON doc USING gin (tags)

gin-insert:
  <<: *docs
  about: Inserting into a GIN index.
  reset: DROP TABLE scratch; CREATE TABLE scratch (LIKE doc); CREATE INDEX i ON scratch USING gin (words)
  statement: |
    INSERT INTO scratch (words) SELECT words FROM doc;
    SELECT gin_clean_pending_list('i')

gin-scan:
  <<: *docs
  about: Searching GIN indexes.
  settings: {enable_seqscan: off}
  statement: |
    SELECT sum((SELECT count(*) FROM indexed WHERE tags @> ARRAY[g % 7, g]) + (SELECT count(*) FROM indexed WHERE words
      @@ to_tsquery('english', 'fox & fence' || g)) + (SELECT count(*) FROM indexed WHERE js @> jsonb_build_object('id',
      g))) FROM generate_series(1, 100) AS g

gist-build:
  <<: *docs
  about: Building GiST indexes.
  reset: DROP INDEX IF EXISTS a, b, c
  statement: |
    CREATE INDEX a ON doc USING gist (place);
    CREATE INDEX b ON doc USING gist (span);
    CREATE INDEX c ON doc USING gist (words)

gist-insert:
  <<: *docs
  about: Inserting into a GiST index.
  reset: DROP TABLE scratch; CREATE TABLE scratch (LIKE doc); CREATE INDEX i ON scratch USING gist (place)
  statement: INSERT INTO scratch (place) SELECT place FROM doc

gist-scan:
  <<: *docs
  about: Searching GiST indexes.
  settings: {enable_seqscan: off}
  statement: |
    SELECT sum((SELECT count(*) FROM indexed WHERE span && int4range(g, g + 9)) + (SELECT id FROM indexed ORDER BY place
      <-> point(g / 500.0, 0.5) LIMIT 1)) FROM generate_series(1, 500) AS g

spgist-build:
  <<: *docs
  about: Building SP-GiST indexes.
  reset: DROP INDEX IF EXISTS a, b, c
  statement: |
    CREATE INDEX a ON doc USING spgist (body);
    CREATE INDEX b ON doc USING spgist (place);
    CREATE INDEX c ON doc USING spgist (span)

spgist-insert:
  <<: *docs
  about: Inserting into a SP-GiST index.
  reset: DROP TABLE scratch; CREATE TABLE scratch (LIKE doc); CREATE INDEX i ON scratch USING spgist (body)
  statement: INSERT INTO scratch (body) SELECT body FROM doc

spgist-scan:
  <<: *docs
  about: Searching SP-GiST indexes.
  settings: {enable_seqscan: off}
  statement: SELECT sum((SELECT count(*) FROM indexed WHERE body = d.body)) FROM doc AS d WHERE id <= 1000

brin-build:
  <<: *docs
  about: Building BRIN indexes.
  reset: DROP INDEX IF EXISTS a, b, c
  statement: |
    CREATE INDEX a ON doc USING brin (id);
    CREATE INDEX b ON doc USING brin (id int4_minmax_multi_ops);
    CREATE INDEX c ON doc USING brin (body text_bloom_ops)

brin-insert:
  <<: *docs
  about: Inserting into a BRIN index.
  reset: DROP TABLE scratch; CREATE TABLE scratch (LIKE doc); CREATE INDEX i ON scratch USING brin (id)
  statement: |
    INSERT INTO scratch (id) SELECT id FROM doc;
    SELECT brin_summarize_new_values('i')

brin-scan:
  <<: *docs
  about: Searching BRIN indexes.
  settings: {enable_seqscan: off}
  statement: |
    SELECT sum((SELECT count(*) FROM ranged WHERE id BETWEEN g * 10 AND g * 10 + 5)) FROM generate_series(1, 200) AS g
