-- Without what differs between any two servers, or only follows from the version or from other settings.
SELECT name || '=' || setting
FROM pg_settings
WHERE name !~ '^(server_version|shared_memory_size|num_os_semaphores|unix_socket_directories|data_directory$)'
UNION
-- Custom settings that a set-up gave to a database or a role. pg_settings does not list them.
SELECT name || '=' || current_setting(name, true)
FROM pg_db_role_setting, unnest(setconfig) AS entry, split_part(entry, '=', 1) AS name
WHERE name LIKE '%.%' AND lower(name) NOT IN (SELECT lower(known.name) FROM pg_settings AS known)
UNION
-- All that a set-up has left for this session, for the report.
SELECT 'set-up ' || name || '=' || translate(current_setting(name, true), chr(10), ' ')
FROM pg_db_role_setting, unnest(setconfig) AS entry, split_part(entry, '=', 1) AS name
WHERE setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
  AND setrole IN (0, (SELECT oid FROM pg_roles WHERE rolname = session_user))
UNION
SELECT 'set-up ' || name || '=' || translate(current_setting(name), chr(10), ' ')
FROM pg_settings
WHERE sourcefile LIKE '%/postgresql.auto.conf'
ORDER BY 1;
