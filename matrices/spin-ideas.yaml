# Three ideas from the review of the adaptive spin reads, each against that patch. Inserts of increasing keys contend
# for one buffer header, which is what the third is about.
name: spin-ideas
source: {repo: ~/src/postgres}
releases: 14-18
variants:
  patched: {patches: [patches/adaptive-reads.patch, patches/min-delay.patch]}
  reread: {patches: [patches/adaptive-reads.patch, patches/min-delay.patch, patches/reread-after-sleep.patch]}
  per-tranche: {patches: [patches/adaptive-reads.patch, patches/min-delay.patch, patches/per-tranche.patch]}
  buf-header: {patches: [patches/adaptive-reads.patch, patches/min-delay.patch, patches/buffer-header.patch]}
settings: {shared_buffers: 16GB, wal_buffers: 256MB, max_wal_size: 100GB, fsync: off, autovacuum: off}
workloads:
  wal-insert: {setup: sql/wal-setup.sql, script: sql/wal-insert.sql, threads: 128}
  increasing-key: {setup: sql/increasing-key-setup.sql, script: sql/increasing-key-insert.sql, threads: 128}
clients: [32, 128, 256, 500, 1024]
warmup: 5s
duration: 20s
blocks: {max: 14}
check: true

small:
  settings: {shared_buffers: 128MB, wal_buffers: 16MB, max_wal_size: 2GB}
  workloads:
    wal-insert: {threads: }
    increasing-key: {threads: }
  clients: [8]
  warmup: 1s
  duration: 2s
  blocks: {max: , count: 4}
  check: false
