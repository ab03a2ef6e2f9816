# What every script in tools/ starts with.
# shellcheck shell=bash disable=SC2034

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
tools_cache=${XDG_CACHE_HOME:-$HOME/.cache}/pgjoust-tools
script=$root/tools/${0##*/}

note() {
    echo "== $*" >&2
}

die() {
    echo "${0##*/}: error: $*" >&2
    exit 1
}

# Prints the comment at the top of the script.
usage() {
    sed -n '2,/^[^#]/s/^# \?//p' "$script" >&2
    exit 2
}

[[ ${1:-} != --help ]] || usage
