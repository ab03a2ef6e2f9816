#!/bin/bash
# The careful shell loop that pgjoust is measured against, one step at a time. Each step works in the current folder.
#
#   fresh REPO [PATCH]    a new tree, configure, make through ccache, and install
#   in-place PATCH        the same for a tree that is built: patch, make and install
#   make-data SCALE       initdb and pgbench -i, into "saved"
#   initdb SCALE ARG...   initdb, start, pgbench -i, pgbench ARG..., stop
#   copy ARG...           cp -a of "saved", start, pgbench ARG..., stop
#   start, stop           a server on a copy of "saved"
#
# It has pgjoust's configure options, and builds less: neither contrib nor the manual.
set -euo pipefail
export PATH=$PWD/install/bin:/usr/lib/ccache:$PATH LD_LIBRARY_PATH=$PWD/install/lib CC=cc
export PGHOST=$PWD PGPORT=5432 PGDATABASE=postgres
unset PGHOSTADDR PGSERVICE PGUSER PGOPTIONS
# A header holds the prefix, so with one for each variant ccache would never hit.
prefix=/nonexistent/pgsql

build() {
    make -C tree -s -j"$(nproc)"
    make -C tree -s install DESTDIR="$PWD/root"
}

start() {
    pg_ctl -s -w -D data -l server.log -o "-k $PGHOST -c listen_addresses= -c synchronous_commit=off" start
}

stop() {
    pg_ctl -s -w -D data -m "$1" stop
}

load() {
    rm -rf data
    initdb --no-sync --locale=C --encoding=UTF8 -A trust data >/dev/null
    start
    pgbench -i -q -s "$1" 2>/dev/null
}

copy() {
    rm -rf data
    cp -a saved data
    sync -f data
    start
}

case $1 in
fresh)
    rm -rf tree root install
    mkdir tree
    git -C "$2" archive HEAD | tar -x -C tree
    [[ $# -lt 3 ]] || patch -s -d tree -p1 <"$3"
    (cd tree && ./configure -q --enable-depend --disable-rpath --without-{icu,readline,zlib} --prefix="$prefix")
    ln -s "root$prefix" install
    build
    ;;
in-place)
    patch -s -d tree -p1 <"$2"
    build
    ;;
make-data)
    load "$2"
    stop fast
    mv -T data saved
    ;;
initdb)
    # Without the checkpoint, the load's writes would fall into the measurement.
    load "$2"
    psql -Xqc CHECKPOINT
    pgbench "${@:3}"
    stop immediate
    ;;
copy)
    copy
    pgbench "${@:2}"
    stop immediate
    ;;
start) copy ;;
stop) stop immediate ;;
*) exit 2 ;;
esac
