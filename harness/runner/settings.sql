-- Without what differs between any two servers, or only follows from the version or from other settings.
SELECT name || '=' || setting
FROM pg_settings
WHERE name !~ '^(server_version|shared_memory_size|num_os_semaphores|unix_socket_directories|data_directory$)'
  AND name NOT IN ('config_file', 'hba_file', 'ident_file', 'krb_server_keyfile')
ORDER BY name
