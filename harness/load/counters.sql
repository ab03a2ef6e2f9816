-- What an execution has used. A session hands in its own counts only when it is idle, and so before the second query.
SELECT pg_stat_force_next_flush();

SELECT concat_ws(' ',
    'wal=' || (pg_current_wal_insert_lsn() - '0/0'),
    'xid=' || pg_snapshot_xmax(pg_current_snapshot()),
    'buffers=' || pg_stat_get_db_blocks_fetched(id),
    'hits=' || pg_stat_get_db_blocks_hit(id),
    'temp=' || pg_stat_get_db_temp_bytes(id))
FROM (SELECT 5::oid) AS postgres (id); -- the database "postgres" has this id from release 15 on
