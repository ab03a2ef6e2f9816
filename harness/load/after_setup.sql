-- psql runs this in the set-up's session, after the set-up. It writes a line for each thing that the set-up has left.
-- pgjoust_changed holds such lines for variables, and pgjoust_custom the custom settings that the set-up may have set.
SELECT now() <> statement_timestamp() AS pgjoust_open, current_user <> 'postgres' AS pgjoust_role \gset
\o after_setup.out
\qecho :pgjoust_changed
\if :pgjoust_open
    \qecho transaction open
\elif :pgjoust_role
    \qecho role changed
\else
    -- pg_settings lacks a custom setting. That was set if to reset it, for this statement alone, changes it.
    WITH changed (name, value) AS MATERIALIZED (
        SELECT lower(name), current_setting(name)
        FROM pg_settings
        WHERE source = 'session' AND name !~ '^(client_encoding|transaction_(isolation|read_only|deferrable))$'
        UNION
        SELECT name, had
        FROM unnest(string_to_array(:'pgjoust_custom', ' ')) AS name, current_setting(name, true) AS had
        WHERE CASE WHEN had IS NOT NULL AND name NOT IN (SELECT lower(known.name) FROM pg_settings AS known)
                   THEN had <> set_config(name, NULL, true) END),
    -- What pg_dump writes is for the restore. Any one of these may be the author's own, but hardly three.
    dumped AS (
        SELECT name FROM changed
        WHERE name || '=' || value IN (
            'statement_timeout=0', 'lock_timeout=0', 'idle_in_transaction_session_timeout=0', 'transaction_timeout=0',
            'standard_conforming_strings=on', 'check_function_bodies=off', 'xmloption=content',
            'client_min_messages=warning', 'row_security=off', 'default_tablespace=',
            'default_table_access_method=heap', 'default_transaction_read_only=off', 'escape_string_warning=off'))
    SELECT coalesce(string_agg('setting ' || name || '=' || translate(value, chr(10), ' '), chr(10)), '')
               AS pgjoust_settings,
           coalesce(string_agg(format('ALTER ROLE postgres IN DATABASE postgres SET %I FROM CURRENT;', name), ' '), '')
               AS pgjoust_keep
    FROM changed
    WHERE (name, value) <> ('search_path', '')
      AND NOT (name IN (TABLE dumped) AND (SELECT count(*) FROM dumped) >= 3) \gset
    \qecho :pgjoust_settings
    -- The data keeps them for every later session. Settings of a role in a database beat all that are not a session's.
    BEGIN READ WRITE;
    :pgjoust_keep
    COMMIT;
\endif
