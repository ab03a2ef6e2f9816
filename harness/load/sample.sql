-- The sampler's first line names its backend, whose CPU time is not the load's. The agent repeats the last query.
SELECT pg_backend_pid();

SELECT concat_ws(' ', 'sample', string_agg(event || '=' || sessions, ' '),
                 (SELECT 'lag=' || extract(epoch FROM max(replay_lag)) * 1000 || ' lags=1' FROM pg_stat_get_wal_senders()))
FROM (SELECT CASE backend_type
                 WHEN 'autovacuum worker' THEN 'autovacuum'
                 WHEN 'checkpointer' THEN 'checkpoint'
                 ELSE 'wait:' || replace(coalesce(wait_event_type || '/' || wait_event, 'CPU'), ' ', '_')
             END AS event,
             count(*) AS sessions
      FROM pg_stat_get_activity(NULL)
      WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()
         OR backend_type = 'autovacuum worker' AND query LIKE 'autovacuum:%'
         OR backend_type = 'checkpointer' AND wait_event_type IN ('IO', 'Timeout')
      GROUP BY 1) AS events
