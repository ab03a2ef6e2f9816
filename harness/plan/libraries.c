#include "harness/plan/libraries.h"

#include <string.h>

const Library libraries[] = {
    {"icu", "--with-icu", "-Dicu=enabled", "USE_ICU", .package = "libicu-dev"},
    {"lz4", "--with-lz4", "-Dlz4=enabled", "USE_LZ4", .package = "liblz4-dev"},
    {"zstd", "--with-zstd", "-Dzstd=enabled", "USE_ZSTD", .package = "libzstd-dev"},
    {"zlib", "--with-zlib", "-Dzlib=enabled", "HAVE_LIBZ", .package = "zlib1g-dev"},
    {"openssl", "--with-openssl", "-Dssl=openssl", "USE_OPENSSL", "openssl\\.c$|^contrib/(pgcrypto|sslinfo)/",
     .package = "libssl-dev"},
    {"libxml", "--with-libxml", "-Dlibxml=enabled", "USE_LIBXML", "^contrib/xml2/", .package = "libxml2-dev"},
    {"libxslt", "--with-libxslt", "-Dlibxslt=enabled", "USE_LIBXSLT", .package = "libxslt1-dev"},
    {"readline", "--with-readline", "-Dreadline=enabled", "HAVE_LIBREADLINE", .package = "libreadline-dev"},
    {"liburing", "--with-liburing", "-Dliburing=enabled", "USE_LIBURING", .package = "liburing-dev"},
    {"libnuma", "--with-libnuma", "-Dlibnuma=enabled", "USE_LIBNUMA", .package = "libnuma-dev"},
    {"libcurl", "--with-libcurl", "-Dlibcurl=enabled", "USE_LIBCURL", "/libpq-oauth/",
     .package = "libcurl4-openssl-dev"},
    {"gssapi", "--with-gssapi", "-Dgssapi=enabled", "ENABLE_GSS", "gssapi[^/]*\\.c$", .package = "libkrb5-dev"},
    {"ldap", "--with-ldap", "-Dldap=enabled", "USE_LDAP", .package = "libldap-dev"},
    {"pam", "--with-pam", "-Dpam=enabled", "USE_PAM", .package = "libpam0g-dev"},
    {"systemd", "--with-systemd", "-Dsystemd=enabled", "USE_SYSTEMD", .package = "libsystemd-dev"},
    {"selinux", "--with-selinux", "-Dselinux=enabled", NULL, "^contrib/sepgsql/", .package = "libselinux1-dev"},
    {"uuid", "--with-uuid=e2fs", "-Duuid=e2fs", NULL, "^contrib/uuid-ossp/", .package = "uuid-dev"},
    {"llvm", "--with-llvm", "-Dllvm=enabled", "USE_LLVM", "/jit/llvm", "llvm-dev and clang", .costly = true},
    {"perl", "--with-perl", "-Dplperl=enabled", NULL, "plperl/", "libperl-dev", .costly = true},
    {"python", "--with-python", "-Dplpython=enabled", NULL, "plpython/", "python3-dev", .costly = true},
    {"tcl", "--with-tcl", "-Dpltcl=enabled", NULL, "^src/pl/tcl/", "tcl-dev", .costly = true},
    {"nls", "--enable-nls", "-Dnls=enabled", "ENABLE_NLS", .package = "gettext", .costly = true},
    {0},
};

G_STATIC_ASSERT(G_N_ELEMENTS(libraries) <= 8 * sizeof(LibrarySet));

LibrarySet library_bit(const Library *library)
{
    return (LibrarySet)1 << (library - libraries);
}

LibrarySet libraries_costly(void)
{
    LibrarySet set = 0;

    for (const Library *library = libraries; library->name; library++)
        set |= library->costly ? library_bit(library) : 0;
    return set;
}

/* Such as "ssl", for the caller to free. */
static char *meson_name(const Library *library)
{
    const char *name = library->meson + strlen("-D");

    return g_strndup(name, strcspn(name, "="));
}

LibrarySet libraries_known(Source *source, const char *tree, const BuildOptions *build)
{
    bool meson = build_uses_meson(build);
    const char *meson_file = source_has(source, tree, "meson.options") ? "meson.options" : "meson_options.txt";
    g_autoptr(GString) text = source_read(source, tree, meson ? meson_file : "configure");
    LibrarySet set = 0;

    for (const Library *library = libraries; text && library->name; library++) {
        g_autofree char *name = meson_name(library);
        g_autofree char *pattern = meson ? g_strdup_printf("option\\(\\s*'%s'", name)
                                         : g_strdup_printf("(with|without|enable)[-_]%s\\b", library->name);

        if (g_regex_match_simple(pattern, text->str, G_REGEX_RAW, 0))
            set |= library_bit(library);
    }
    return set;
}

/* configure also has --with-ssl, which is Meson's name, and --with-ossp-uuid. */
LibrarySet libraries_named(const BuildOptions *build)
{
    LibrarySet set = 0;

    for (const Library *library = libraries; library->name; library++) {
        g_autofree char *name = meson_name(library);
        g_autofree char *pattern =
            g_strdup_printf("^(--?(with|without|enable|disable)-(ossp-)?|-D)?(%s|%s)(=|$)", library->name, name);

        EACH (char, option, build->options) {
            if (g_regex_match_simple(pattern, option, G_REGEX_RAW, 0))
                set |= library_bit(library);
        }
    }
    return set;
}

GPtrArray *libraries_names(Arena *arena, LibrarySet set)
{
    GPtrArray *names = arena_list(arena);

    for (const Library *library = libraries; library->name; library++) {
        if (set & library_bit(library))
            g_ptr_array_add(names, (void *)library->name);
    }
    return names;
}

GPtrArray *libraries_options(Arena *arena, LibrarySet set, const BuildOptions *build)
{
    GPtrArray *options = arena_list(arena);

    for (const Library *library = libraries; library->name; library++) {
        if (set & library_bit(library))
            g_ptr_array_add(options, (void *)(build_uses_meson(build) ? library->meson : library->configure));
    }
    return options;
}
