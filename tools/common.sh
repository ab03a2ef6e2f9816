# What every script in tools/ starts with.
# shellcheck shell=bash disable=SC2034

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
tools_cache=${XDG_CACHE_HOME:-$HOME/.cache}/pgjoust-tools
script=$root/tools/${0##*/}
PATH=$PATH:$tools_cache/bin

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

# Prints the project's files, relative to its root.
project_files() {
    find "$root" -mindepth 1 \( -type d -name '.*' ! -name .ci -o -name __pycache__ \) -prune -o -type f -printf '%P\n' |
        sort
}

# Prints the flags that every C file is compiled with, one a line: those of .bazelrc, and WORKSPACE's libraries' headers.
c_flags() {
    sed -n 's/^build //p' "$root/.bazelrc" | tr ' ' '\n' | sed -n 's/^--c\(only\)\?opt=//p'
    echo -I.
    sed -n 's/^ *module = "\(.*\)",$/\1/p' "$root/WORKSPACE" | xargs pkg-config --cflags-only-I | xargs -rn1 |
        sed 's/^-I/-isystem/'
}

[[ ${1:-} != --help ]] || usage
