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

-- The rows are those of the verb "list". A partitioned table stands for its changed partitions.
-- TRUNCATE and a rewrite change no counts, but they do change the table's row in pg_class.
-- A foreign server may be a loop back to this one, whose session has not handed in its counts; then all tables are read.
-- Of a large table only the new rows are read, unless rows were deleted, which only the rest can show.
WITH start (xid) AS (SELECT nullif(current_setting('pgjoust.xid', true), '')::xid),
changed AS (
    SELECT oid, format('%s.%I', relnamespace::regnamespace, relname) AS name,
           coalesce(pg_partition_root(oid)::oid, oid) AS root, pg_relation_size(oid) AS size, inserted, updated, deleted
    FROM pg_class, start,
         pg_stat_get_tuples_inserted(oid) AS inserted,
         pg_stat_get_tuples_updated(oid) AS updated,
         pg_stat_get_tuples_deleted(oid) AS deleted
    WHERE oid >= 16384 AND relkind IN ('r', 'm') AND relispopulated AND relname <> 'pgjoust_mark'
      AND NOT pg_is_other_temp_schema(relnamespace)
      AND (inserted + updated + deleted > 0 OR age(xmin) <= age(xid) OR EXISTS (SELECT FROM pg_foreign_server))),
roots AS (
    SELECT root, array_agg(name ORDER BY name) AS names, sum(size) AS size,
           sum(size) > 64 << 20 AND sum(deleted) = 0 AND (SELECT xid IS NOT NULL FROM start) AS partial,
           sum(inserted) > 0 AND sum(updated + deleted) = 0 AS only_inserted
    FROM changed GROUP BY root)
SELECT root::regclass,
       (SELECT string_agg(format('SELECT %s FROM ONLY %s', list, name) ||
                          CASE WHEN partial THEN format(' WHERE age(xmin) <= age(%L::xid)', xid) ELSE '' END,
                          ' UNION ALL ')
        FROM unnest(names) AS name),
       partial, only_inserted AND numbered
FROM roots, start, LATERAL (
    SELECT string_agg(quote_ident(attname), ', ' ORDER BY attnum),
           bool_or(attidentity <> '' OR (atthasdef AND pg_get_serial_sequence(root::regclass::text, attname) IS NOT NULL))
    FROM pg_attribute WHERE attrelid = root AND attnum > 0 AND NOT attisdropped) AS attributes (list, numbered)
ORDER BY root::regclass::text;
