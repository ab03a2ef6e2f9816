# For pgjoust nightly: master against a release, and a patch against master, all in the same blocks.
name: master
source: {repo: "https://git.postgresql.org/git/postgresql.git", base: master}
reference: REL_18_0
variants:
  master: {}
  min-delay: {patches: [patches/min-delay.patch]}
settings: {shared_buffers: 4GB, max_wal_size: 16GB}
workloads:
  select: {builtin: select-only, scale: 100, protocol: prepared}
  tpcb: {builtin: tpcb-like, scale: 100, protocol: prepared, settings: {synchronous_commit: off}}
clients: [1, 1x, 4x]
small:
  settings: {shared_buffers: 256MB, max_wal_size: 1GB}
  workloads: {select: {scale: 4}, tpcb: {scale: 8}}
  clients: [1x]
