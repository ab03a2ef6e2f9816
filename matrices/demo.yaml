# What tools/demo runs: a real patch that a small machine cannot show, beside one that is known to be slower.
name: demo
source: {repo: ~/src/postgres}
variants:
  master: {}
  adaptive: {patches: [patches/adaptive-reads.patch, patches/min-delay.patch]}
  busy-loop: {patches: [patches/busy-loop.patch]}
workloads:
  select: {builtin: select-only, scale: 4, protocol: prepared}
clients: [1x, 4x]
warmup: 1s
duration: 3s
blocks: 8
