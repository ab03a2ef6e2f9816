-- Counters that mean the same in every release, which pg_stat_wal and pg_stat_bgwriter do not.
SELECT concat_ws(' ',
    'wal=' || (pg_current_wal_insert_lsn() - '0/0'),
    'xid=' || pg_snapshot_xmax(pg_current_snapshot()),
    'checkpoint=' || (SELECT checkpoint_lsn - '0/0' FROM pg_control_checkpoint()),
    'autovacuum=' || (SELECT sum(pg_stat_get_autovacuum_count(oid) + pg_stat_get_autoanalyze_count(oid))
                      FROM pg_class WHERE relkind IN ('r', 'm', 't')),
    'data=' || pg_database_size(current_database()),
    'buffers=' || pg_size_bytes(current_setting('shared_buffers')))
