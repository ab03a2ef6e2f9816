# Adaptive spin reads in LWLockWaitListLock(), commitfest entry 7376, under its author's and its reviewer's loads.
# At this size it needs a machine with several sockets, 256 GB of memory and 400 GB of disk.
# --ablate measures the two parts apart, as the reviewer did.
name: adaptive-spins
source: {repo: ~/src/postgres}
releases: 14+
variants:
  master: {}
  patched: {patches: [patches/adaptive-reads.patch, patches/min-delay.patch]}
settings: {shared_buffers: 16GB, max_wal_size: 100GB, checkpoint_timeout: 1h, autovacuum: off}
workloads:
  # The author gave no scale. This one covers the most clients.
  tpcb: {builtin: tpcb-like, scale: 1024, protocol: prepared}
  wal-insert:
    setup: sql/wal-setup.sql
    script: sql/wal-insert.sql
    threads: 128
    settings: {wal_buffers: 256MB, fsync: off}
  select-large: {builtin: select-only, scale: 7000, exceeds_buffers: true}
clients: [8, 16, 32, 64, 128, 256, 500, 800, 1024]
warmup: 5s
duration: 20s
blocks: {max: 14}
check: true

small:
  settings: {shared_buffers: 64MB, max_wal_size: 2GB}
  workloads:
    tpcb: {scale: 8}
    wal-insert: {threads: , settings: {wal_buffers: 16MB}}
    select-large: {scale: 8}
  clients: [2, 8]
  warmup: 1s
  duration: 2s
  blocks: {max: , count: 4}
  check: false
