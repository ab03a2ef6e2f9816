#include "harness/source/fixture.h"

#define NAME_THEM "\nhint: Name the files that you want, in their order."
#define LACKS(patch, place)                                                                                            \
    "p: the series lacks patch " patch ", which comes " place "\nhint: Get the whole series. To take a part of it on " \
    "purpose, name one patch alone, or list the patches in a file called \"series\" in their folder, and give the "    \
    "folder."
#define SAVE_THEM "\nhint: Save the mails or the files that you want, and name them in their order."

/*
 * Writes two versions of a series, in which each patch needs the one before, to ../s. Gives the second's tree. The
 * text has what quoted-printable and flowed mails must escape.
 */
static const char *make_series(Fixture *f)
{
    return sh_line(
        f, "echo 0 >a; commit; git checkout -qb topic; echo old >>a; commit One; git format-patch -qo ../s -v1 -1\n"
           "git reset -q --hard master; echo 'a = \303\251' >>a; commit One; seq -s' ' 60 >>a; commit Two\n"
           "git format-patch -qo ../s -v2 --cover-letter master; git checkout -q master; git rev-parse topic:");
}

/* `part FILE [base64]` and `mail SUBJECT` write a mail, which `end` closes. `sent DAY FILE` is git send-email. */
static const char *apply_output(Fixture *f, const char *script)
{
    sh(f,
       arena_printf(f->arena,
                    "mail() { printf 'From a@example.org Mon Jan  1 10:00:00 2024\\nSubject: %%s\\n"
                    "Content-Type: multipart/mixed;\\n boundary=B\\n\\n--B\\n\\nHello,\\n> @@ -1 +1 @@\\n' \"$1\"; }\n"
                    "part() { printf '\\n--B\\nContent-Disposition: attachment; filename=%%s\\n"
                    "Content-Transfer-Encoding: %%s\\n\\n' $1 ${2:-8bit}; ${2:-cat} $1; }\n"
                    "end() { printf '\\n--B--\\n\\n'; }\n"
                    "sent() { printf 'From a@example.org Mon Jan  1 10:00:00 2024\\nDate: %%s Jan 2024 10:00 +0000\\n' "
                    "$1; sed '1d; /^Date:/d' $2; }\n"
                    "series() { git -C ../repo format-patch --stdout \"$@\" master..topic; }\n"
                    "cd ../s; (%s) >../p",
                    script));
    return apply_files(f, "p");
}

static void test_containers(Fixture *f)
{
    static const char *const scripts[] = {
        "cat v2*",
        "cat v2-0002* v2-0001*",
        "cat v1* v2*",
        "cat v1* v2* | iconv -f UTF-8 -t UTF-16",
        "printf '\\357\\273\\277'; cat v1* v2*",
        "echo; cat v1* v2*",
        "cat v1* v2* | sed 's/$/  /'",
        "series --attach | sed 's/.$/& \\r/'",
        "series | gzip",
        "gzip -c v2*",
        "series | bzip2",
        "series | xz",
        "series --attach",
        "series --inline | sed 's/$/\\r/'",
        "series --cover-letter --interdiff=topic~",
        "series -N --cover-letter --interdiff=topic~",
        "mkdir q; git -C ../repo format-patch -qo ../s/q --cover-letter --interdiff=topic~ master..topic; tar c q; rm "
        "-r q",
        "mkdir q; git -C ../repo format-patch -qo ../s/q -N --cover-letter master..topic; tar c q; rm -r q",
        "sent 1 v1* | sed 's/] One/] First/'; sent 3 v2-0002*; sent 2 v2-0001*",
        "(sent 1 v2-0002*; sent 2 v2-0001*) | sed 's/^Subject:/& [HACKERS]/'",
        "series | sed 's|^Subject:|Content-Type: multipart/signed; boundary=gone\\n&|; /^Content-Type: text/d'",
        "tar c .",
        "tar cz -C .. s",
        "tar cJ v2-0002* v2-0001*",
        "mkdir -p q/sub; cp v2-0001* q/sub/z; cp v2-0002* q/a; printf 'sub/z\\na\\n' >q/series; tar cj q; rm -r q",
        "mail Spin; part v2-0002*; part v2-0001*; end",
        "(mail Spin; part v2-0002* base64; part v2-0001* base64; end) | sed '1d; s/$/\\r/'",
        "mail Spin; part v1-*; end; mail 'Re: Spin'; part v2-0001*; part v2-0002* base64; end; mail 'Re: Spin'; end",
        "tar czf ../all.tgz v2*; mail Spin; part ../all.tgz base64; end",
        "series >../all.txt; mail Spin; part ../all.txt; end",
        "printf 'Content-Type: message/rfc822\\n\\n'; (mail Spin; part v2-0001* base64; part v2-0002* base64; end) | "
        "sed 1d",
        "printf 'From a Mon Jan  1 10:00:00 2024\\nContent-Transfer-Encoding: quoted-printable\\n\\n'\n"
        "series | perl -MMIME::QuotedPrint -pe '$_ = encode_qp($_)'",
        "printf 'Content-Type: text/plain; format=flowed\\n\\n'; series | sed 's/^ /  /; s/ 30 /&\\n/'",
    };
    const char *tree = make_series(f);

    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++) {
        const char *result = apply_output(f, scripts[i]);

        g_test_message("%s", scripts[i]);
        g_assert_cmpstr(take_error(f), ==, NULL);
        g_assert_cmpstr(result, ==, tree);
    }
    g_assert_cmpstr(apply_files(f, "s/v2-0000-cover-letter.patch s/v2-0001-One.patch s/v2-0002-Two.patch"), ==, tree);
}

static void test_choices_are_told(Fixture *f)
{
    static const char *const cases[][2] = {
        {"tar c v1* v2-000[12]*", "p: took the newest version\ndetail: Taken: v2-0001-One.patch, v2-0002-Two.patch.\n"
                                  "detail: Left out: v1-0001-One.patch.\n"},
        {"cat v1* v2*", "p: left out mail 1, \"[PATCH v1] One\", which is an older version\n"
                        "p: took mail 3, \"[PATCH v2 1/2] One\"; mail 4, \"[PATCH v2 2/2] Two\"\n"},
        {"cat v2*; sed 's/^Subject:/& Re:/' v2-0002*",
         "p: left out mail 4, \"Re: [PATCH v2 2/2] Two\", which is a reply\n"
         "p: took mail 2, \"[PATCH v2 1/2] One\"; mail 3, \"[PATCH v2 2/2] Two\"\n"},
        {"cat v2-0001* | gzip", ""},
        {"mkdir q; cp v2-0001* q/a; echo a >q/series; tar c q; rm -r q",
         "p: the series lacks patch 2 of 2, which comes after q/a\n"},
        {"series --attach", ""},
        {"series | sed 's/$/ /'", "p: took 1 space off the end of every line\n"},
        {"cp v1* nocfbot-sleep.patch; mail Spin; part v2-0001*; part v2-0002*; part noc*; end; rm noc*",
         "p: left out what cfbot skips: nocfbot-sleep.patch\n"},
        {"cp v1* regression.diffs; mail Spin; part v1*; end; mail 'Re: Spin'; part reg*; end; rm reg*",
         "p: left out the diff in regression.diffs\n"},
        {"cp v2-0002* idea.txt; mail Spin; part v1*; end; mail 'Re: Spin'; part idea.txt; end; rm idea.txt",
         "p: left out the diff in idea.txt\n"},
        {"cp v1* nocfbot.diff; mail Spin; part v1*; end; mail 'Re: Spin'; part noc*; end; rm noc*",
         "p: left out mail 2, \"Re: Spin\", which is not for cfbot\n"},
        {"cp v2-0002* ../0002-b.txt; mail Spin; part v2-0001*; part ../0002-b.txt; end",
         "p: left out the diff in ../0002-b.txt\np: the series lacks patch 2 of 2, which comes after "
         "v2-0001-One.patch\n"},
    };

    make_series(f);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_assert_nonnull(apply_output(f, cases[i][0]));
        g_assert_cmpstr(take_notes(f), ==, cases[i][1]);
    }
}

static void test_refusals(Fixture *f)
{
    static const char *const cases[][2] = {
        {"series | gzip | head -c -4", "p: this gzip file is damaged or incomplete"},
        {"series | gzip | head -c -8; printf 12345678", "p: this gzip file is damaged or incomplete"},
        {"tar c -C ../repo a", "p: this holds no *.patch or *.diff file"},
        {"mkdir q; echo none >q/series; tar c q; rm -r q", "p: q/none of the series is missing"},
        {"ln -s v2-0001* a.patch; tar c a.patch; rm a.patch", "p: a.patch of the series is a link"},
        {"mail Spin; part v2-0001*", "p: mail 1 is cut off"},
        {"mail Spin; end", "p:1: the patch changes nothing\ndetail: It holds no diff."},
        {"cp v1* a.diff; cp v1* b.diff; mail Spin; part a.diff; end; mail Other; part b.diff; end; rm ?.diff",
         "p: mails 1 and 2 both have patches, and their names do not say which is newer\n"
         "hint: Save the one mail that you want."},
        {"mail Spin; part v1*; end; mail 'Re: Spin'; part v1*; end",
         "p: the order of the patches is unclear\n"
         "detail: v1-0001-One.patch has the same place as v1-0001-One.patch." NAME_THEM},
        {"sent 1 v2-0001*; sent 2 v2-0002*; sent 3 v2-0002* | sed 's/PATCH v2/PATCH v3/'",
         LACKS("1 of 2", "before mail 3")},
        {"sent 1 v2-0000*; sent 2 v2-0001*", LACKS("2 of 2", "after mail 2")},
        {"series | sed 's|2/2]|3/3]|; s|1/2]|1/3]|'", LACKS("2 of 3", "after mail 1")},
        {"series; sed 's/] One/] Other/' v2-0001*", LACKS("2 of 2", "after mail 3")},
        {"mail Spin; part v2-0001* base64; end", LACKS("2 of 2", "after v2-0001-One.patch")},
        {"gzip -c v2-0001* >0001-a.patch.gz; tar c 000*; rm 000*", LACKS("2 of 2", "after 0001-a.patch.gz")},
        {"echo 'Subject: [PATCH 1/3] A'; git -C ../repo diff topic~2 topic~\n"
         "echo 'Subject: [PATCH 3/3] C'; git -C ../repo diff topic~ topic",
         LACKS("2 of 3", "after the one in line 1")},
        {"cp v1* 0001-a.diff; cp v1* 0003-c.diff; tar cz 000*; rm 000*", LACKS("2", "before 0003-c.diff")},
        {"sent 1 v2-0001*; sent 2 v2-0002*; sent 3 v2-0001*; sent 4 v2-0002*",
         "p: mails 1 and 3 have the same place in the series, and the same version" SAVE_THEM},
        {"sent 1 v2-0001*; sent 2 v2-0002*; sent 3 v1*",
         "p: mail 1 has the highest version, but mail 3 is later and has a patch too" SAVE_THEM},
        {"cp v1* v25-0001-a.patch; mail Spin; part v25*; end; mail 'Re: Spin'; part v1*; end; rm v25*",
         "p: mail 1 has the highest version, but mail 2 is later and has a patch too" SAVE_THEM},
        {"cp v2-0001* v3-0001-One.patch; tar c v2* v3*; rm v3*", LACKS("2 of 2", "after v3-0001-One.patch")},
        {"cp v1* regression.diffs; mail Spin; part reg*; end; rm reg*", "p: this holds no patch"},
        {"git -C ../repo diff --color=always master topic",
         "p:5: the patch has a terminal's colour codes\nhint: Make it with --color=never."},
        {"printf '\\0\\0\\0\\0\\1'", "p:1: this is not a patch\ndetail: It is not text."},
    };

    make_series(f);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        ASSERT_REFUSED(f, apply_output(f, cases[i][0]), cases[i][1]);
}

static void test_limits(Fixture *f)
{
    static const char too_large[] =
        "p: this is too large when unpacked\ndetail: The limits are 32 MB a file and 64 MB in all.";
    static const char *const cases[][2] = {
        {"head -c 33M /dev/zero | gzip -1", too_large},
        {"truncate -s 1G big.patch; tar cS big.patch; rm big.patch", too_large},
        {"series | gzip | gzip | gzip | gzip | gzip | gzip | gzip", "p: this is packed more than 6 times"},
        {"yes '' | head -1000001", "p: a series may have at most 1000000 lines"},
        {"mail Spin; yes -- --B | head -30000; end", "p: mail 1 has too many parts or headers"},
        {"seq 20001 | sed 's|.*|diff --git a/& b/&\\nnew file mode 100644|'",
         "p:40001: a patch may change at most 20000 files"},
    };

    make_series(f);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        ASSERT_REFUSED(f, apply_output(f, cases[i][0]), cases[i][1]);
    sh(f, "head -c 1M /dev/zero >big; commit");
    ASSERT_REFUSED(f, apply_output(f, "seq 200 | sed 's|.*|diff --git a/big b/&\\ncopy from big\\ncopy to &|'"),
                   "p:286: the series changes too much\n"
                   "detail: The limits are files of 96 MB, or 384 MB if a file counts each time that it is changed.");
}

int main(int argc, char **argv)
{
    fixture_init(&argc, &argv);
    g_test_set_nonfatal_assertions();
    fixture_add("/unpack/containers", test_containers);
    fixture_add("/unpack/choices", test_choices_are_told);
    fixture_add("/unpack/refusals", test_refusals);
    fixture_add("/unpack/limits", test_limits);
    return g_test_run();
}
