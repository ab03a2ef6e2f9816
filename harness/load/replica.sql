-- The steps of replication and recovery, in sections. A statement is for the primary, unless it names the replica.
-- A transaction that emits a message has WAL to wait for, and needs no table.

-- section: note the sender
-- A replica that connects again gets another WAL sender. A view keeps the id, since a table would be published.
DO $$
DECLARE
    sender int;
BEGIN
    WHILE sender IS NULL LOOP
        PERFORM pg_sleep(0.001);
        SELECT pid INTO sender FROM pg_stat_get_wal_senders() WHERE state = 'streaming';
    END LOOP;
    EXECUTE format('CREATE VIEW pgjoust_sender AS SELECT %s AS pid', sender);
END
$$;

-- section: commits waited
DO $$
BEGIN
    IF current_setting('synchronous_commit') IN ('off', 'local') THEN
        RAISE 'commits did not wait for the replica, since the sessions had synchronous_commit=%',
            current_setting('synchronous_commit')
            USING HINT = 'Take the setting out of the set-up and the work, or use --replication streaming.';
    END IF;
END
$$;

-- section: commits did not wait
DO $$
BEGIN
    IF current_setting('synchronous_standby_names') <> '' THEN
        RAISE 'commits waited for the replica, since the server had synchronous_standby_names';
    END IF;
END
$$;

-- section: same sender
DISCARD ALL;
DO $$
BEGIN
    IF NOT EXISTS (SELECT FROM pgjoust_sender JOIN pg_stat_get_wal_senders() USING (pid)) THEN
        RAISE 'the replica stopped following during the load';
    END IF;
END
$$;

-- section: standby still applies
-- A replica that is far behind need not catch up: it is enough that it gets further.
SET synchronous_commit = local;
DO $$
DECLARE
    sender int := (TABLE pgjoust_sender);
    began pg_lsn := (SELECT coalesce(replay_lsn, '0/0') FROM pg_stat_get_wal_senders() WHERE pid = sender);
    goal pg_lsn := pg_logical_emit_message(true, 'pgjoust', '');
    reached pg_lsn;
    waited interval;
BEGIN
    COMMIT;
    LOOP
        SELECT replay_lsn INTO reached FROM pg_stat_get_wal_senders() WHERE pid = sender;
        waited := clock_timestamp() - statement_timestamp();
        EXIT WHEN reached >= goal OR reached > began AND waited > '1 s';
        IF NOT FOUND OR waited > '30 s' THEN
            RAISE 'the standby has stopped replaying';
        END IF;
        PERFORM pg_sleep(0.005);
    END LOOP;
END
$$;

-- section: subscriber still applies
SET synchronous_commit = local;
INSERT INTO pgjoust_mark DEFAULT VALUES;
DO /* replica */ $$
DECLARE
    began pg_lsn := (SELECT max(received_lsn) FROM pg_stat_subscription);
    waited interval;
BEGIN
    WHILE (SELECT count(*) FROM pgjoust_mark) < 2 LOOP
        waited := clock_timestamp() - statement_timestamp();
        IF NOT (SELECT subenabled FROM pg_subscription WHERE subname = 'pgjoust') OR waited > '30 s' THEN
            RAISE 'the subscriber has stopped applying changes';
        END IF;
        EXIT WHEN (SELECT max(received_lsn) FROM pg_stat_subscription) > began AND waited > '1 s';
        COMMIT;
        PERFORM pg_sleep(0.005);
    END LOOP;
END
$$;

-- section: standby opening
SET synchronous_commit = remote_apply;
SELECT pg_logical_emit_message(true, 'pgjoust', '');
RESET synchronous_commit;

-- section: standby hold
SELECT /* replica */ pg_wal_replay_pause();

-- section: standby send
SET synchronous_commit = on;
SELECT pg_logical_emit_message(true, 'pgjoust', '');
SET synchronous_commit = remote_apply;

-- section: standby catch up
-- The primary does the waiting, since a query on the standby would conflict with what is replayed.
SELECT /* replica */ pg_wal_replay_resume();
SELECT pg_logical_emit_message(true, 'pgjoust', '');

-- section: subscriber opening
SET synchronous_commit = local;
CREATE TABLE pgjoust_mark ();
CREATE /* replica */ TABLE pgjoust_mark ();
CREATE PUBLICATION pgjoust FOR ALL TABLES;
CREATE /* replica */ SUBSCRIPTION pgjoust CONNECTION 'dbname=postgres' PUBLICATION pgjoust
    WITH (copy_data = false, enabled = false, disable_on_error = true);
RESET synchronous_commit;

-- section: subscriber synchronous
-- Otherwise each commit would wait for the subscriber's WAL writer.
ALTER /* replica */ SUBSCRIPTION pgjoust SET (synchronous_commit = local);

-- section: subscriber send
SET synchronous_commit = local;
INSERT INTO pgjoust_mark DEFAULT VALUES;
RESET synchronous_commit;

-- section: subscriber catch up
ALTER /* replica */ SUBSCRIPTION pgjoust ENABLE;
DO /* replica */ $$
BEGIN
    WHILE NOT EXISTS (SELECT FROM pgjoust_mark) LOOP
        IF NOT (SELECT subenabled FROM pg_subscription WHERE subname = 'pgjoust') THEN
            RAISE 'the subscriber could not apply a change';
        END IF;
        -- An old snapshot would keep the apply worker from pruning.
        COMMIT;
        PERFORM pg_sleep(0.001);
    END LOOP;
END
$$;

-- section: recovery send
SET synchronous_commit = local;
SELECT pg_logical_emit_message(true, 'pgjoust', '');

-- section: standby mark the end
-- This level of synchronous_commit has the standby report at once when it has replayed the commit.
BEGIN;
SET LOCAL synchronous_commit = remote_apply;
SELECT set_config('pgjoust.end', pg_logical_emit_message(true, 'pgjoust', '')::text, false);
COMMIT;
DO $$
BEGIN
    WHILE NOT EXISTS (SELECT FROM pg_stat_get_wal_senders() WHERE replay_lsn >= current_setting('pgjoust.end')::pg_lsn)
    LOOP
        PERFORM pg_sleep(0.002);
    END LOOP;
END
$$;

-- section: subscriber mark the end
-- A subscriber applies each transaction as it receives it, and only then reports that it has received it.
BEGIN;
SET LOCAL synchronous_commit = local;
SELECT set_config('pgjoust.end', pg_logical_emit_message(true, 'pgjoust', '')::text, false);
COMMIT;
DO $$
BEGIN
    WHILE NOT EXISTS (SELECT FROM pg_stat_get_wal_senders() WHERE write_lsn >= current_setting('pgjoust.end')::pg_lsn)
    LOOP
        PERFORM pg_sleep(0.002);
    END LOOP;
END
$$;
