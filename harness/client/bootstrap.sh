#!/bin/sh
# Installs the agent on a host, and starts it. pgjoust sends this to the standard input of a shell there, followed by a
# line that calls bootstrap, and then sends a file whenever the script asks for one.

say() {
    printf '\npgjoust-bootstrap says %s\n' "$1"
}

fail() {
    printf 'pgjoust-agent: error: %s\n' "$1" >&2
    shift
    printf '%s\n' "$@" >&2
    exit 1
}

# receive NAME SIZE. A short file means that the link was cut.
receive() {
    say "$1"
    complaint=$(head -c "$2" 2>&1 >"$stage/$1") || fail "could not write to $stage" "$complaint"
    [ "$(wc -c <"$stage/$1")" -eq "$2" ] || exit 1
}

runs() {
    [ "$("$1" --version 2>/dev/null </dev/null)" = "pgjoust-agent, protocol $protocol" ]
}

install_line() {
    for line in "apt-get install build-essential" "dnf install gcc make tar" "yum install gcc make tar" \
        "zypper install gcc make tar" "apk add build-base" "pacman -S base-devel"; do
        if command -v "${line%% *}" >/dev/null; then
            echo "Run there: sudo $line"
            return
        fi
    done
    echo "Install a C compiler there."
}

compile() {
    compiler=$(command -v cc || command -v gcc || command -v clang) ||
        fail "the host has no C compiler, which the agent and PostgreSQL need" "hint: $(install_line)"
    receive source "$source_size"
    complaint=$({ cd "$stage" && tar -xzf source && "$compiler" -O1 -I. -o program harness/*/*.c harness/agent/*/*.c; } 2>&1 </dev/null) ||
        fail "could not compile the agent on the host" "$(echo "$complaint" | head -n 5)" "hint: $(install_line)"
    runs "$stage/program" ||
        fail "the agent does not run in $stage" "hint: Set XDG_CACHE_HOME there to a folder that allows programs."
}

# In a subshell, so that the trap has run before the agent takes the shell's place.
install_agent() (
    stage=$folder/stage-$(uname -n)-$$
    trap 'rm -rf "$stage"' EXIT
    complaint=$(mkdir -p "$stage" 2>&1) || fail "could not create $stage" "$complaint"
    if [ "$platform" = "$our_platform" ]; then
        receive program "$program_size"
        chmod 755 "$stage/program"
    fi
    runs "$stage/program" || compile
    mv -f "$stage/program" "$folder/pgjoust-agent"
)

# bootstrap NAME PLATFORM PROTOCOL PROGRAM_SIZE SOURCE_SIZE AGENT_ARGUMENT...
bootstrap() {
    say hello
    LC_ALL=C
    export LC_ALL
    platform=$(uname -s)-$(uname -m)
    folder=${XDG_CACHE_HOME:-$HOME/.cache}/pgjoust/bin/$1-$platform
    our_platform=$2 protocol=$3 program_size=$4 source_size=$5
    shift 5
    runs "$folder/pgjoust-agent" || install_agent || exit 1
    say ready
    exec "$folder/pgjoust-agent" "$@"
}
