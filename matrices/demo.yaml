# What tools/demo runs: a real lock patch, which needs many cores to matter, beside a planted loss of a few percent.
name: demo
source: {repo: ~/src/postgres}
variants:
  master: {}
  adaptive: {patches: [patches/adaptive-reads.patch, patches/min-delay.patch]}
  planted: {patches: [patches/busy-loop.patch], constants: {rounds: 2000}}
constants:
  rounds: {file: src/backend/tcop/pquery.c, define: BUSY_LOOP_ROUNDS}
workloads:
  select: {builtin: select-only, scale: 1, protocol: prepared}
clients: [2x]
