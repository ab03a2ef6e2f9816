-- psql runs this in the set-up's session, after the set-up. It writes a line for each thing that the set-up has left.
-- pgjoust_changed holds such lines for variables, and pgjoust_custom the custom settings that the set-up may have set.
SELECT now() <> statement_timestamp() AS pgjoust_open, current_user <> 'postgres' AS pgjoust_role,
       current_database() <> 'postgres' AS pgjoust_moved, current_database() AS pgjoust_database \gset
\o after_setup.out
\qecho :pgjoust_changed
\if :pgjoust_open
    \qecho transaction open
\elif :pgjoust_role
    \qecho role changed
\elif :pgjoust_moved
    \qecho database :pgjoust_database
\else
    SELECT coalesce(min(format('temporary %s "%s"',
                               CASE relkind WHEN 'v' THEN 'view' ELSE 'table' END, relname))
                        FILTER (WHERE relkind <> 'S'),
                    min(format('temporary sequence "%s"', relname)), '') AS pgjoust_temporary
    FROM pg_class
    WHERE relnamespace = pg_my_temp_schema() AND relkind IN ('r', 'p', 'v', 'S') \gset
    \qecho :pgjoust_temporary
    -- Each routine, rule or default that may change a setting, with the words by which SQL can come to run it.
    -- "f(" is a call, "*" is any SQL, and "insert" leads on to the other commands that write.
    WITH RECURSIVE routines AS (
        SELECT oid, prokind, prosrc, coalesce(substring(lower(proname) FROM '[a-z0-9_]+$') || '(', '*') AS word
        FROM pg_proc
        WHERE oid >= 16384),
    rules AS (
        SELECT rule.oid, ev_class, relkind,
               CASE WHEN ev_type <> '1' THEN 'insert' WHEN relkind = 'm' THEN 'refresh'
                    ELSE coalesce(substring(lower(relname) FROM '[a-z0-9_]+$'), '*') END AS word
        FROM pg_rewrite AS rule JOIN pg_class ON pg_class.oid = ev_class
        WHERE rule.oid >= 16384),
    objects (name, word, definition) AS (
        SELECT 'routine ' || oid::regprocedure::text, word, pg_get_functiondef(oid) FROM routines WHERE prokind <> 'a'
        UNION ALL
        SELECT 'the definition of ' || ev_class::regclass::text, word, pg_get_ruledef(oid) FROM rules
        UNION ALL
        SELECT 'a default of ' || adrelid::regclass::text, 'insert', pg_get_expr(adbin, adrelid) FROM pg_attrdef
        UNION ALL
        SELECT 'a policy of ' || polrelid::regclass::text, '*', pg_get_expr(polqual, polrelid) FROM pg_policy),
    uses (used, by) AS MATERIALIZED (
        SELECT used.word,
               coalesce(routines.word, rules.word,
                        CASE WHEN classid::regclass::text ~ 'pg_(trigger|attrdef|constraint)$' THEN 'insert' END, '*')
        FROM (SELECT 'pg_proc'::regclass, oid, word FROM routines
              UNION ALL
              SELECT 'pg_class'::regclass, ev_class, word FROM rules WHERE relkind = 'v') AS used (class, oid, word)
        JOIN pg_depend ON refclassid = used.class AND refobjid = used.oid AND deptype = 'n'
        LEFT JOIN routines ON classid = 'pg_proc'::regclass AND objid = routines.oid
        LEFT JOIN rules ON classid = 'pg_rewrite'::regclass AND objid = rules.oid
        UNION
        -- The catalog does not know what a body in quotes uses.
        SELECT unnest(ARRAY[found[1], found[1] || found[2]]) COLLATE "C", word
        FROM routines, regexp_matches(lower(prosrc), '([a-z0-9_]+)"?[[:space:]]*([(])?', 'g') AS found
        UNION
        SELECT 'insert', unnest('{update,delete,merge,copy,truncate,alter}'::text[]) COLLATE "C"),
    setters AS MATERIALIZED (SELECT * FROM objects WHERE definition ~* '[[:<:]](set|set_config|execute)[[:>:]]'),
    ways (start, word) AS (
        SELECT word COLLATE "C", word COLLATE "C" FROM setters
        UNION
        SELECT start, by FROM ways JOIN uses ON used = word)
    -- The agent keeps 4 MB of this file.
    SELECT CASE WHEN octet_length(lines) > 4000000 THEN 'objects countless' ELSE coalesce(lines, '') END
               AS pgjoust_objects
    FROM (SELECT string_agg(translate(format('object %s %s %s', words, coded, name), chr(10), ''), chr(10)) AS lines
          FROM setters
          JOIN (SELECT start, string_agg(word, ',') AS words FROM ways GROUP BY start) AS joined ON start = word,
               encode(convert_to(definition, getdatabaseencoding()), 'base64') AS coded) AS listed \gset
    \qecho :pgjoust_objects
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
