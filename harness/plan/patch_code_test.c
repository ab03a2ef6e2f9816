#include "harness/plan/patch_code.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/source/fixture.h"

#define MACROS "USE_ICU 1\nUSE_OPENSSL 1\nSIZEOF_LONG 8\n__x86_64__ 1\nO_DSYNC 010000\n"
#define OBJECTS "src/a.o\nsrc/bin/main.o\nsrc/server.p/be-secure-openssl.c.o\n"

/* The file a.c has a place for each case, and uses its own line numbers. */
static const char files[] =
    "mkdir -p src/jit/llvm src/pl/plpython src/port; cd src\n"
    "printf '%s\\n' '#include \"aio.h\"' '#include \"hash.h\"' '#ifdef __arm__' '#include \"arm.h\"' '#endif' \\\n"
    "    'int line = __LINE__;' '#ifdef WIN32' 'int windows;' '#endif' 'int kept;' >a.c\n"
    "printf '%s\\n' '#ifndef AIO_H' '#define AIO_H' '#if defined(USE_LIBURING) && !defined(EXEC_BACKEND)' \\\n"
    "    '#define URING_ENABLED' '#endif' '#define SH_DEFINE' '#endif' >aio.h\n"
    "printf '%s\\n' '#ifdef SH_DEFINE' 'int hash;' '#endif' >hash.h; echo 'CFLAGS += -DBY_MAKE' >Makefile\n"
    "for f in arm.h jit/llvm/jit.c pl/plpython/main.c pl/plpython/x.sql be-secure-openssl.c port/win32_port.h \\\n"
    "    port/strlcpy.c port/sysv_shmem.c gram.y pg_proc.dat; do echo 'int x;' >$f; done\n"
    "cd ..; commit";

typedef struct {
    const char *script; /* `put LINE...` adds lines at the top of a.c */
    UncompiledExtent extent;
    const char *cause, *needs;
    bool same_files;
} Case;

static const Case cases[] = {
    {"put 'int y;'", .extent = UNCOMPILED_NONE},
    {"put '/* A comment. */'", .extent = UNCOMPILED_NONE},
    {"put '#ifdef USE_ICU' 'int y;' '#endif'", .extent = UNCOMPILED_NONE, .needs = "icu"},
    {"put '#ifdef USE_LZ4' 'int y;' '#endif'", .extent = UNCOMPILED_ALL, "lz4, which this one lacks (liblz4-dev",
     "lz4"},
    {"put '# if defined(USE_LLVM) && \\' 'FOO' 'int y;' '#endif'", .extent = UNCOMPILED_ALL, "llvm", "llvm"},
    {"put '#ifdef URING_ENABLED' 'int y;' '#endif'", .extent = UNCOMPILED_ALL, "liburing", "liburing"},
    {"put '#ifdef USE_LZ4' 'int y;' '#endif' 'int z;'", .extent = UNCOMPILED_LIBRARY, "lz4", "lz4"},
    {"put '#if defined USE_LZ4 || defined USE_ICU' 'int y;' '#endif'", .extent = UNCOMPILED_NONE},
    {"put '#ifndef USE_ICU' 'int y;' '#endif'", .extent = UNCOMPILED_ALL, "under \"#ifndef USE_ICU\""},
    {"put '#ifdef __x86_64__' '#else' 'int y;' '#endif'", .extent = UNCOMPILED_ALL,
     "the #else of \"#ifdef __x86_64__\""},
    {"put '#if SIZEOF_LONG < 8' 'int y;' '#elif 0' 'int z;' '#endif'", .extent = UNCOMPILED_ALL, "#elif 0"},
    {"put '#if SIZEOF_LONG >= 8 && O_DSYNC' 'int y;' '#endif'", .extent = UNCOMPILED_NONE},
    {"put '#if SIZEOF_LONG - 4' 'int y;' '#endif'", .extent = UNCOMPILED_NONE},
    {"put '#if LLVM_VERSION_MAJOR > 14' 'int y;' '#endif'", .extent = UNCOMPILED_NONE},
    {"put '#ifdef MY_IDEA' 'int y;' '#endif'", .extent = UNCOMPILED_ALL, "MY_IDEA"},
    {"put '#define MY_IDEA' '#ifdef MY_IDEA' 'int y;' '#endif'", .extent = UNCOMPILED_NONE},
    {"put '#ifdef BY_MAKE' 'int y;' '#endif'", .extent = UNCOMPILED_NONE},
    {"put '#ifdef CATALOG_VARLEN' 'int y;' '#endif'", .extent = UNCOMPILED_NONE},
    {"put 'Assert(f(\")\") &&' 'b);'", .extent = UNCOMPILED_ALL, "assertions"},
    {"put '#ifdef USE_ASSERT_CHECKING' 'int y;' '#endif'", .extent = UNCOMPILED_ALL, "assertions"},
    {"put 'Assert(a); f(b);'", .extent = UNCOMPILED_NONE},
    {"put 'Assert(a);' 'int y;'", .extent = UNCOMPILED_NONE},
    {"sed -i s/windows/dos/ a.c", .extent = UNCOMPILED_ALL, "under \"#ifdef WIN32\""},
    {"sed -i 7,9d a.c; put '/* A comment. */'; echo x >../configure.ac", .extent = UNCOMPILED_ALL, "WIN32"},
    {"sed -i s/windows/dos/ a.c; put 'int y;'", .extent = UNCOMPILED_ASIDE, "WIN32"},
    {"sed -i s/windows/dos/ a.c; echo 1 >pg_proc.dat", .extent = UNCOMPILED_ASIDE, "WIN32"},
    {"sed -i s/windows/dos/ a.c; put '#include <limits.h>'", .extent = UNCOMPILED_ALL, "WIN32"},
    {"sed -i s/windows/dos/ a.c; put '#include \"more.c\"'", .extent = UNCOMPILED_ASIDE, "WIN32"},
    {"sed -i s/windows/dos/ a.c; put 'extern int v;' 'static char *f(int a,' 'int b);'", .extent = UNCOMPILED_ALL,
     "WIN32"},
    {"sed -i s/windows/dos/ a.c; put 'void f(void) pg_attribute_cold;'", .extent = UNCOMPILED_ASIDE, "WIN32"},
    {"sed -i 's/windows/w = f(N)/' a.c; put '#define N \\' 1 'typedef struct {' 'int a;' '} T;' 'int f(T t)' { 'g();' "
     "}",
     .extent = UNCOMPILED_ALL, "WIN32"},
    {"sed -i 's/windows/w = N/; s/kept/kept = N/' a.c; put '#define N 1'", .extent = UNCOMPILED_ASIDE, "WIN32"},
    {"sed -i 's/windows/w = SH_DEFINE/' a.c; sed -i 's/SH_DEFINE/& 2/' aio.h", .extent = UNCOMPILED_ASIDE, "WIN32"},
    {"sed -i '9d; s/windows/dos/' a.c; echo '#endif' >>a.c", .extent = UNCOMPILED_ASIDE, "WIN32"},
    {"sed -i 's/ifdef WIN32/ifndef WIN32/' a.c", .extent = UNCOMPILED_NONE},
    {"sed -i s/hash/table/ hash.h", .extent = UNCOMPILED_NONE},
    {"echo 'int y;' | tee gram.y >port/sysv_shmem.c", .extent = UNCOMPILED_NONE},
    {"echo 'int y;' >be-secure-openssl.c", .extent = UNCOMPILED_NONE, .needs = "openssl"},
    {"echo 'int y;' >arm.h", .extent = UNCOMPILED_ALL, "in arm.h"},
    {"echo 'int y;' >port/win32_port.h", .extent = UNCOMPILED_ALL, "in win32_port.h"},
    {"echo 'int y;' >port/strlcpy.c", .extent = UNCOMPILED_ALL, "in strlcpy.c"},
    {"echo 'int y;' | tee jit/llvm/jit.c >pl/plpython/main.c", .extent = UNCOMPILED_ALL, "python3-dev", "llvm python"},
    {"echo 1 >pl/plpython/x.sql", .extent = UNCOMPILED_ALL, "same bytes", "python", .same_files = true},
    {"sed -i s/hash/table/ hash.h", .extent = UNCOMPILED_ALL, "same bytes", .same_files = true},
    {"sed -i 's/int kept/signed kept/' a.c", .extent = UNCOMPILED_NONE, .same_files = true},
    {"echo more >README", .extent = UNCOMPILED_NONE, .same_files = true},
};

static void check(Fixture *f, const char *from, const char *to, const Case *expected)
{
    CIndex *index = patch_code_index(f->arena, f->source, from, &f->error);
    const PatchCode *code = patch_code_read(f->arena, f->source, index, from, to, &f->error);
    Uncompiled found = patch_code_judge(f->arena, code, MACROS, OBJECTS, expected->same_files);
    g_autofree char *needs = text_join(libraries_names(f->arena, patch_code_needs(code)), " ");

    g_test_message("%s: %s", expected->script, found.cause);
    g_assert_cmpint(found.extent, ==, expected->extent);
    g_assert_nonnull(strstr(found.cause, or_empty(expected->cause)));
    g_assert_cmpstr(needs, ==, or_empty(expected->needs));
}

static void test_what_is_compiled(Fixture *f)
{
    const char *trees[G_N_ELEMENTS(cases)];

    sh(f, files);
    const char *from = sh_line(f, "git rev-parse HEAD:");

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        trees[i] = sh_line(f, arena_printf(f->arena,
                                           "put() { printf '%%s\\n' \"$@\" | cat - a.c >b; mv b a.c; }\n"
                                           "(cd src; %s); git add -A; git write-tree; git reset -q --hard",
                                           cases[i].script));
    g_assert_true(open_source(f, path_of(f, "repo"), NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        check(f, from, trees[i], &cases[i]);
}

static const char *options_of(Fixture *f, const char *system, const char *own)
{
    BuildOptions build = {.system = system, .options = arena_list_of(f->arena, own)};
    LibrarySet set = libraries_known(f->source, f->base.tree, &build) & ~libraries_named(&build);

    return arena_take(f->arena, text_join(libraries_options(f->arena, set, &build), " "));
}

static void test_options(Fixture *f)
{
    sh(f, "printf '%s\\n' with_icu with_openssl with_uuid with_lz4x >configure\n"
          "printf \"option('%s', type: 'feature')\\n\" ssl zstd plperl >meson_options.txt; commit");
    g_assert_true(open_source(f, path_of(f, "repo"), NULL));
    g_assert_cmpstr(options_of(f, "make", "ICU_LIBS=-licu"), ==, "--with-icu --with-openssl --with-uuid=e2fs");
    g_assert_cmpstr(options_of(f, "make", "--without-icu"), ==, "--with-openssl --with-uuid=e2fs");
    g_assert_cmpstr(options_of(f, "make", "--with-ssl=openssl"), ==, "--with-icu --with-uuid=e2fs");
    g_assert_cmpstr(options_of(f, "make", "--with-ossp-uuid"), ==, "--with-icu --with-openssl");
    g_assert_cmpstr(options_of(f, "meson", "-Dssl=none"), ==, "-Dzstd=enabled -Dplperl=enabled");
}

int main(int argc, char **argv)
{
    fixture_init(&argc, &argv);
    fixture_add("/patch_code/compiled", test_what_is_compiled);
    fixture_add("/patch_code/options", test_options);
    return g_test_run();
}
