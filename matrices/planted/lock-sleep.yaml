# A check of wait events and profiles: one patch sleeps under ProcArrayLock, and one burns CPU in planted_busy_loop().
name: lock-sleep
source: {repo: ~/src/postgres}
variants:
  master: {}
  lock-sleep: {patches: [../patches/sleep-under-lock.patch]}
  busy-loop: {patches: [../patches/busy-loop.patch]}
workloads:
  select: {builtin: select-only, scale: 4, protocol: prepared}
clients: [4]
warmup: 0
duration: 2s
blocks: 6
profile: true
shares: [planted_busy_loop in PortalRun]
