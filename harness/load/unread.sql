-- Lists the custom settings that neither a library nor a routine reads. pgjoust puts in their names.
-- An extension defines its settings only once its library is loaded.
DO $$
DECLARE
    library text;
BEGIN
    FOR library IN SELECT probin FROM pg_proc WHERE oid >= 16384 AND probin IS NOT NULL
                   UNION
                   SELECT setting FROM pg_settings WHERE name = 'archive_library' AND setting <> '' LOOP
        BEGIN
            EXECUTE format('LOAD %L', library);
        EXCEPTION WHEN OTHERS THEN
            -- The work could not load it either.
        END;
    END LOOP;
END
$$;
SELECT 'unread ' || given || '='
FROM unnest(string_to_array(NAMES, ' ')) AS given
WHERE given NOT IN (SELECT lower(name) FROM pg_settings)
  AND NOT EXISTS (SELECT FROM pg_proc WHERE oid >= 16384 AND strpos(lower(prosrc), given) > 0)
