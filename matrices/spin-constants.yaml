# For pgjoust tune: the three guessed constants of the adaptive spin reads. --small ends in 20 minutes on 2 cores, the
# first build included.
name: spin-constants
source: {repo: ~/src/postgres}
releases: 14+
variants:
  master: {}
  patched: {patches: [patches/adaptive-reads.patch, patches/min-delay.patch]}
constants:
  threshold: {file: src/backend/storage/lmgr/lwlock.c, define: SPINS_PER_LOCK_READ_THRESHOLD, values: [2, 3, 5, 8, 12]}
  cap:
    file: src/backend/storage/lmgr/lwlock.c
    literal: "Min(spins_per_lock_read + 5, {})"
    values: {from: 64, to: 1024, factor: 2}
  delay: {file: src/backend/storage/lmgr/s_lock.c, define: MIN_DELAY_USEC, values: [10, 30, 100, 300, 1000]}
settings: {shared_buffers: 16GB, wal_buffers: 256MB, max_wal_size: 100GB, fsync: off, autovacuum: off}
workloads:
  wal-insert: {setup: sql/wal-setup.sql, script: sql/wal-insert.sql}
clients: [0.25x, 1x, 4x]
warmup: 5s
duration: 20s
tune: {budget: 10h}

small:
  constants:
    threshold: {values: [3, 5, 8]}
    cap: {values: [64, 256, 512]}
    delay: {values: [100, 300, 1000]}
  settings: {shared_buffers: 128MB, wal_buffers: 16MB, max_wal_size: 2GB}
  clients: [4x]
  warmup: 1s
  duration: 2s
  tune: {budget: 120}
