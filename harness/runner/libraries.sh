#!/bin/sh
# Usage: libraries.sh CC CFLAGS NAME...
#
# Prints the name and the version of each of these libraries with which the compiler can link a program.
# harness/plan/libraries.c has the names. The least versions are those of the newest PostgreSQL.
cc=$1
cflags=$2
shift 2
folder=$(mktemp -d) || exit 1
trap 'rm -rf "$folder"' EXIT

# links HEADER FLAGS
links() {
    # shellcheck disable=SC2086 # each is a list of flags
    printf '#include <stdio.h>\n#include <%s>\nint main(void) { return 0; }\n' "$1" |
        "$cc" $cflags -w -o "$folder/$name" -xc - -xnone $2
}

# module HEADER MODULE [LEAST_VERSION]
module() {
    flags=$(pkg-config --cflags --libs "$2${3:+ >= $3}") && links "$1" "$flags" && pkg-config --modversion "$2"
}

# configure looks for some modules only in the compiler's own folders: plain HEADER MODULE FLAGS [LEAST_VERSION]
plain() {
    links "$1" "$3" && module "$1" "$2" "$4"
}

version() {
    case $name in
    icu) module unicode/ucol.h icu-i18n ;;
    lz4) module lz4.h liblz4 ;;
    zstd) module zstd.h libzstd 1.4.0 ;;
    zlib) links zlib.h -lz ;;
    openssl) plain openssl/ssl.h openssl '-lssl -lcrypto' 1.1.1 ;;
    libxml) module libxml/parser.h libxml-2.0 2.6.23 ;;
    libxslt) module libxslt/xslt.h libxslt && links stdio.h -lxslt ;;
    readline) links readline/readline.h -lreadline ;;
    liburing) module liburing.h liburing ;;
    libnuma) plain numa.h numa -lnuma ;;
    libcurl) module curl/curl.h libcurl 7.61.0 ;;
    gssapi) plain gssapi/gssapi_ext.h krb5-gssapi -lgssapi_krb5 ;;
    ldap) links ldap.h -lldap ;;
    pam) links security/pam_appl.h -lpam ;;
    systemd) plain systemd/sd-daemon.h libsystemd -lsystemd ;;
    selinux) plain selinux/label.h libselinux -lselinux 2.1.10 ;;
    uuid) plain uuid/uuid.h uuid -luuid ;;
    llvm)
        clang --version >&2 && c++ --version >&2 &&
            links llvm-c/Core.h "-I$(llvm-config --includedir) $(llvm-config --ldflags --libs)" && llvm-config --version
        ;;
    perl) links EXTERN.h "$(perl -MExtUtils::Embed -e ccopts -e ldopts)" && perl -e 'print $^V' ;;
    python) module Python.h python3-embed ;;
    tcl) echo | tclsh && module tcl.h tcl ;;
    nls) msgfmt --version >&2 && links libintl.h '' ;;
    *) false ;;
    esac
}

for name; do
    found=$(version 2>/dev/null) && echo "$name $found" &
done
wait
