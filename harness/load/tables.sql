-- Finds the tables that a trial's work has changed. load/tables.c takes these statements by their places.

-- In the opening. The server's counts of changed rows then start from zero, and later transaction ids are the trial's.
SELECT pg_stat_reset(), set_config('pgjoust.xid', pg_snapshot_xmax(pg_current_snapshot())::xid::text, false);

-- A program's backends hand in their counts when they exit, which is a moment after the program.
DO $$
BEGIN
    FOR i IN 1..1000 LOOP
        EXIT WHEN NOT EXISTS (
            SELECT FROM pg_stat_get_activity(NULL) WHERE backend_type = 'client backend' AND pid <> pg_backend_pid());
        PERFORM pg_sleep(0.001), pg_stat_clear_snapshot();
    END LOOP;
END
$$;

SELECT pg_stat_force_next_flush();

-- The rows are those of the verb "list". A partitioned table stands for its partitions, or if it is large, for the
-- changed ones. The counts of a transaction that is still open are kept apart from the rest.
-- TRUNCATE and a rewrite change no counts, but they do change the table's row in pg_class.
-- A foreign server may be a loop back to this one, whose session has not handed in its counts; then all tables are read.
-- Of a large table only the new rows are read, unless rows were deleted, which only the rest can show.
-- Another variant may have changed a table that this one has not. So those follow, and the smallest get a query.
WITH start (xid) AS (SELECT nullif(current_setting('pgjoust.xid', true), '')::xid),
parts AS (
    SELECT format('%s.%I', relnamespace::regnamespace, relname) AS name, root, size, inserted, updated, deleted,
           (inserted + updated + deleted > 0 OR age(xmin) <= age(xid) OR EXISTS (SELECT FROM pg_foreign_server)) IS TRUE
               AS changed,
           sum(size) OVER (PARTITION BY root) > 64 << 20 AS large
    FROM pg_class, start, LATERAL (
        SELECT coalesce(pg_partition_root(oid)::oid, oid), pg_relation_size(oid),
               pg_stat_get_tuples_inserted(oid) + pg_stat_get_xact_tuples_inserted(oid),
               pg_stat_get_tuples_updated(oid) + pg_stat_get_xact_tuples_updated(oid),
               pg_stat_get_tuples_deleted(oid) + pg_stat_get_xact_tuples_deleted(oid)
        ) AS facts (root, size, inserted, updated, deleted)
    WHERE oid >= 16384 AND relkind IN ('r', 'm') AND relispopulated AND relname <> 'pgjoust_mark'
      AND NOT pg_is_other_temp_schema(relnamespace)),
roots AS (
    SELECT root, array_agg(name ORDER BY name) FILTER (WHERE changed OR NOT large) AS names,
           NOT bool_or(changed) AS unchanged,
           sum(size) FILTER (WHERE changed) > 64 << 20 AND sum(deleted) = 0 AND (SELECT xid IS NOT NULL FROM start)
               AS partial,
           sum(inserted) > 0 AND sum(updated + deleted) = 0 AS only_inserted, sum(inserted) <> sum(deleted) AS resized,
           sum(sum(size)) OVER (PARTITION BY bool_or(changed) ORDER BY sum(size), root) AS size_so_far
    FROM parts GROUP BY root)
SELECT root::regclass,
       (SELECT string_agg(format('SELECT %s FROM ONLY %s', list, name) ||
                          CASE WHEN partial THEN format(' WHERE age(xmin) <= age(%L::xid)', xid) ELSE '' END,
                          ' UNION ALL ')
        FROM unnest(names) AS name WHERE NOT unchanged OR size_so_far <= 16 << 20),
       partial, only_inserted AND numbered, unchanged, resized
FROM roots, start, LATERAL (
    SELECT string_agg(quote_ident(attname), ', ' ORDER BY attnum),
           bool_or(attidentity <> '' OR (atthasdef AND pg_get_serial_sequence(root::regclass::text, attname) IS NOT NULL))
    FROM pg_attribute WHERE attrelid = root AND attnum > 0 AND NOT attisdropped) AS attributes (list, numbered)
ORDER BY unchanged, CASE WHEN unchanged THEN size_so_far END, root::regclass::text;
