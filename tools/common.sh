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

# Bazel 7 can do without downloads, but only with a flag that the older versions do not know.
bazel() {
    if [[ $1 != shutdown && $(command bazel --version) == "bazel 7."* ]]; then
        set -- "$1" --config=workspace "${@:2}"
    fi
    command bazel "$@"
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

# Sorts the files given, or else all of the project's, into arrays by language, and goes to the root.
select_files() {
    local files file first

    for file; do
        [[ -f $file ]] || die "$file is not a file"
    done
    if [[ $# -gt 0 ]]; then
        mapfile -t files < <(realpath --relative-to="$root" -- "$@")
    else
        mapfile -t files < <(project_files)
    fi
    cd "$root" || exit
    c_files=() bazel_files=() shell_files=() python_files=() lua_files=() r_files=()
    for file in "${files[@]}"; do
        read -r -n 80 first <"$file" || true
        case "/$file $first" in
        /harness/test/fixture/*.[ch]" $first") ;; # This imitates PostgreSQL, and tests depend on its exact text.
        *.[ch]" $first") c_files+=("$file") ;;
        */BUILD" $first" | */WORKSPACE" $first" | *.bazel" $first" | *.bzl" $first") bazel_files+=("$file") ;;
        *.sh" $first" | *.bash" $first" | *' #!'*sh) shell_files+=("$file") ;;
        *.py" $first" | *' #!'*python3) python_files+=("$file") ;;
        *.lua" $first") lua_files+=("$file") ;;
        *.R" $first") r_files+=("$file") ;;
        esac
    done
}

# Prints the flags that every C file is compiled with, one a line: those of .bazelrc, and the system libraries' headers.
c_flags() {
    sed -n 's/^build //p' "$root/.bazelrc" | tr ' ' '\n' | sed -n 's/^--c\(only\)\?opt=//p'
    echo -I.
    sed -n 's/^ *module = "\(.*\)",$/\1/p' "$root/tools/bazel/libraries.bzl" | xargs pkg-config --cflags-only-I | xargs -rn1 |
        sed 's/^-I/-isystem/'
}

[[ ${1:-} != --help ]] || usage
