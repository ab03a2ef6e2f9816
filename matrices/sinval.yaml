# Two ways to remove the spinlock from SIGetDataEntries(), while a session floods the invalidation queue.
# At this size it needs four NUMA nodes: the server gets three, and pgbench the fourth.
name: sinval
source: {repo: ~/src/postgres}
releases: 17-18
variants:
  master: {patches: [patches/keep-bind-frame.patch]}
  atomic: {patches: [patches/keep-bind-frame.patch, patches/sinval-atomic.patch]}
  optimistic: {patches: [patches/keep-bind-frame.patch, patches/sinval-optimistic.patch]}
settings: {shared_buffers: 4GB}
workloads:
  select:
    builtin: select-only
    scale: 100
    protocol: prepared
    threads: 32
    background: sql/sinval-background.sql
    numa: {server: 0-2, driver: 3}
clients: [64]
warmup: 10s
duration: 200s
blocks: 5
check: true
profile: true
shares: [SIGetDataEntries in exec_bind_message]

small:
  settings: {shared_buffers: 128MB}
  workloads:
    select: {scale: 4, threads: 2, numa: {server: 0, driver: 0}}
  clients: [4]
  warmup: 1s
  duration: 3s
  blocks: 4
  check: false
