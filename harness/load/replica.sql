-- The steps of replication and recovery, in sections. A statement is for the primary, unless it names the replica.
-- A transaction that emits a message has WAL to wait for, and needs no table.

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
