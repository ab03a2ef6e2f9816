# For pgjoust tune: the size that an LWLock is padded to, against false sharing. The load is that of a post from 2010.
name: lwlock-padding
source: {repo: ~/src/postgres}
releases: 14+
variants:
  master: {}
constants:
  padding:
    file: src/include/storage/lwlock.h
    define: LWLOCK_PADDED_SIZE
    default: 128
    values: {from: 16, to: 256, factor: 2}
workloads:
  oltp: {sysbench: oltp_read_only, variables: {tables: 1, table-size: 1000000}}
settings: {shared_buffers: 1GB}
clients: [4]
warmup: 10s
duration: 120s
tune: {strategy: grid, budget: 80}
check: true

small:
  # Each value recompiles most of the server.
  constants:
    padding: {values: [16, 64]}
  workloads:
    oltp: {variables: {table-size: 20000}}
  settings: {shared_buffers: 128MB}
  warmup: 1s
  duration: 2s
  tune: {budget: 24}
  check: false
