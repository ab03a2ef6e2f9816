-- Fails if the session has its own value of a setting that is compared. pgjoust puts in their names.
-- pg_settings lacks a custom setting. That was set if to reset it changes it.
DO $$
DECLARE
    varied text;
    had text;
BEGIN
    FOREACH varied IN ARRAY string_to_array(NAMES, ' ') LOOP
        had := current_setting(varied, true);
        CONTINUE WHEN had IS NULL;
        IF coalesce((SELECT source = 'session' FROM pg_settings WHERE lower(name) = varied),
                    varied LIKE '%.%' AND had <> set_config(varied, NULL, true)) THEN
            RAISE 'the work has set % to %, and so undone the values that are compared', varied, had
                USING HINT = 'Take the SET or set_config() out of the statement, the reset, or what they call.';
        END IF;
    END LOOP;
END
$$
