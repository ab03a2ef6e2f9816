-- Follows a WITH clause that defines asked (name, value): the settings on the server's command line, and with a
-- null those that are compared, and for which this server is to have its default.
-- Other sources beat that, such as a set-up's ALTER DATABASE. Spellings differ (4MB, 4096), so the server compares
-- them: a setting was overridden if to set it again changes it. A custom setting is not in pg_settings,
-- and a preloaded library has removed any with its prefix that it does not know.
, seen AS MATERIALIZED (
    SELECT asked.name, asked.value, current_setting(asked.name, true) AS had
    FROM asked LEFT JOIN pg_settings ON lower(pg_settings.name) = asked.name
    WHERE source IS NULL AND asked.name LIKE '%.%' AND asked.value IS NOT NULL
          AND current_setting(asked.name, true) IS NOT NULL
       OR source IN ('global', 'database', 'user', 'database user', 'client', 'session')
          AND context IN ('user', 'superuser'))
SELECT 'overridden ' || name || '=' || translate(had, E'\n', ' ')
FROM seen
WHERE value IS NULL OR had <> set_config(name, value, true)
