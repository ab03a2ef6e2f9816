# A check of ablation and of profiles: of three parts only the second costs anything, in planted_busy_loop().
name: costly-part
source: {repo: ~/src/postgres}
variants:
  master: {}
  series: {patches: [../patches/count-portals.patch, ../patches/busy-loop.patch, ../patches/min-delay.patch]}
workloads:
  select: {builtin: select-only, scale: 4, protocol: prepared}
clients: [4]
warmup: 0
duration: 1s
blocks: 8
ablate: true
