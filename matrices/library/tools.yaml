pg-dump-data:
  <<: *shop
  about: pg_dump of a few large tables.
  command: pg_dump --format=custom --compress=0

pg-dump-schema:
  <<: *parts
  about: pg_dump of many tables' definitions.
  command: pg_dump --schema-only

pg-dump-objects:
  <<: *objects
  about: pg_dump of many objects of each kind.
  command: pg_dump

base-backup:
  <<: *shop
  about: pg_basebackup, with its manifest.
  command: pg_basebackup --target=blackhole --wal-method=none --checkpoint=fast

verify-backup:
  <<: *shop
  about: pg_verifybackup, as it reads a manifest, the files and the WAL.
  before: [pg_basebackup --pgdata=backup --checkpoint=fast --no-sync]
  command: pg_verifybackup --quiet backup

pg-restore:
  <<: *objects
  about: pg_restore of many objects of each kind.
  before: [pg_dump --format=custom --file=dump, dropdb --if-exists copy, createdb --template=template0 copy]
  command: pg_restore --dbname=copy --single-transaction dump

pg-upgrade:
  <<: *shop
  about: pg_upgrade of a copy of the cluster to the same release.
  before:
    - pg_basebackup --pgdata=old --checkpoint=fast --no-sync
    - postgres --single -D old postgres
    - initdb --no-sync --username=postgres --encoding=UTF8 --locale=C new
  command: pg_upgrade --old-datadir=old --new-datadir=new --no-sync

pg-rewind:
  <<: *shop
  about: pg_rewind of a promoted standby, back to its primary.
  settings: {wal_log_hints: on, jit: off}
  reset: data
  before:
    - pg_basebackup --pgdata=old --checkpoint=fast --no-sync --write-recovery-conf
    # The standby promotes itself, and stops. In a sandbox no server outlives the command that started it.
    - >-
      postgres -D old -k . -c listen_addresses= -c hot_standby=off -c primary_conninfo= -c wal_log_hints=on -c wal_keep_size=1GB
      -c fsync=off -c recovery_target=immediate -c recovery_target_action=promote -c 'recovery_end_command=kill $(head -1 postmaster.pid)'
  command: pg_rewind --target-pgdata=old --source-server=dbname=postgres --no-sync

choose-server:
  <<: *none
  about: libpq as it looks for a standby, and settles for the primary.
  command: psql --no-psqlrc --command=SELECT target_session_attrs=prefer-standby

psql:
  <<: *shop
  about: psql as it lays out a large result, and describes a table.
  command: [psql, --no-psqlrc, --command=TABLE sale, --command=\d+ sale]

psql-lists:
  <<: *parts
  about: psql's lists of objects.
  command: [psql, --no-psqlrc, -c\d, -c\di, -c\dP, -c\df a*, -c\do +, -c\dT, -c\dn public, -c\db, -c\du, -c\dp, -c\dx, -c\dRp, -c\l]

pg-dump-large-objects:
  <<: *blobs
  about: pg_dump of many large objects, through libpq's calls for them.
  command: pg_dump --format=custom --compress=0

vacuumlo:
  <<: *blobs
  about: Finding the large objects that no table refers to.
  command: vacuumlo --dry-run postgres

vacuumdb:
  <<: *parts
  about: vacuumdb as it analyzes many tables, over two connections.
  command: vacuumdb --quiet --analyze-only --jobs=2 postgres

pgbench-init:
  <<: *none
  about: Making pgbench's tables.
  command: pgbench --initialize --quiet

initdb:
  <<: *none
  about: Making a cluster, with its catalogs.
  command: initdb --no-sync --no-instructions --auth=trust data
