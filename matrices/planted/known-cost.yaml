# A check of pgjoust tune: the patch's cost is a known function of x and y, and is least at x=3, y=2.
name: known-cost
source: {repo: ~/src/postgres}
variants:
  patched: {patches: [../patches/known-cost.patch]}
constants:
  x: {file: src/backend/tcop/pquery.c, define: KNOWN_COST_X, values: {from: 1, to: 4, step: 1}}
  y: {file: src/backend/tcop/pquery.c, define: KNOWN_COST_Y, values: [1, 2, 3]}
workloads:
  select: {builtin: select-only, scale: 4, protocol: prepared}
clients: [2]
warmup: 0
duration: 1s
tune: {budget: 44}
