# What the default probes cost: one binary, with and without them.
name: probe-cost
source: {repo: ~/src/postgres}
variants:
  bare: {bare: true}
  probed: {}
workloads:
  select: {builtin: select-only, scale: 1, protocol: prepared}
clients: [4]
blocks: {precision: 0.5%}
