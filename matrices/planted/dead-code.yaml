# A check of code layout: the patch changes the binary, but not its speed.
name: dead-code
source: {repo: ~/src/postgres}
variants:
  master: {}
  same: {}
  dead-code: {patches: [../patches/dead-code.patch]}
workloads:
  select: {builtin: select-only, scale: 4}
clients: [2x]
