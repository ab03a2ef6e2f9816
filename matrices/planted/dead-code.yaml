# A check of code layout: the patch changes the binary, but not its speed. Run it with and without --layouts.
name: dead-code
source: {repo: ~/src/postgres}
variants:
  master: {}
  same: {}
  dead-code: {patches: [../patches/dead-code.patch]}
workloads:
  select: {builtin: select-only, scale: 4, cpus: {server: 0, driver: 0}}
clients: [1]
warmup: 0
duration: 1s
blocks: 40
