/* Streams that no honest sender writes, and trees that no honest program leaves. */
#include "harness/agent/os/door.h"

#include <fcntl.h>
#include <glib.h>
#include <unistd.h>

#include "harness/agent/os/beneath.h"

typedef struct {
    char *top;
    Path inside;
} Place;

static void set_up(Place *place, const void *unused)
{
    Fault fault;

    (void)unused;
    place->top = g_dir_make_tmp("door-XXXXXX", NULL);
    place->inside = path_format("%s/inside", place->top);
    g_assert_true(folder_make(place->inside.text, &fault) && file_write(JOIN(place->top, "secret"), "s", 1, &fault));
}

static bool count_entry(const Entry *entry, void *count, Fault *fault)
{
    (void)entry, (void)fault;
    ++*(int *)count;
    return true;
}

/* Whatever a test has done, nothing may have appeared beside the folder, or have gone. */
static void tear_down(Place *place, const void *unused)
{
    Fault fault;
    int count = 0;

    (void)unused;
    g_assert_true(folder_remove(place->inside.text, &fault) && folder_walk(place->top, count_entry, &count, &fault));
    g_assert_cmpint(count, ==, 1);
    g_assert_cmpstr(file_first_line(JOIN(place->top, "secret")).text, ==, "s");
    g_assert_true(folder_remove(place->top, &fault));
    g_free(place->top);
}

/* Each line is a message: "KIND VALUE", and for a link " TARGET". Returns whether the door took them all. */
static bool play(const Place *place, const char *stream)
{
    Door door = {.folder = place->inside.text, .most_bytes = 100, .most_names = 6, .takes_links = true};
    g_auto(GStrv) lines = g_strsplit(stream, "\n", -1);
    Fault fault;
    bool ok = folder_make_empty(door.folder, &fault);

    for (char **line = lines; ok && *line; line++) {
        g_auto(GStrv) words = g_strsplit(*line, " ", -1);
        Message message = {0};

        message_add(&message, words[0], words[1]);
        message_add(&message, "target", words[2]);
        ok = door_take(&door, &message, &fault);
        message_clear(&message);
    }
    ok = door_close(&door, &fault) && ok;
    g_assert_true(ok != door.refused);
    return ok;
}

static void test_refused(Place *place, const void *unused)
{
    static const char *const streams[] = {
        "file ../planted",
        "folder a\nfile a/../../planted",
        "file /planted",
        "folder .",
        "file ",
        "file a\nfile a",
        "file a\nfile a/b",
        "file missing/a",
        "data x",
        "file a\nfolder b\ndata x",
        "fifo a",
        "file a\nlink a a",
        "file a\nlink b a\nlink b/c a",
        "file 1\nfile 2\nfile 3\nfile 4\nfile 5\nfile 6\nfile 7",
    };
    g_autofree char *bytes = g_strnfill(60, 'x'), *large = g_strdup_printf("file a\ndata %s\ndata %s", bytes, bytes);

    (void)unused;
    for (size_t i = 0; i < G_N_ELEMENTS(streams); i++) {
        g_test_message("%s", streams[i]);
        g_assert_false(play(place, streams[i]));
    }
    g_assert_false(play(place, large));
}

static void test_links(Place *place, const void *unused)
{
    (void)unused;
    g_assert_true(play(place, "folder d\nlink out ../secret\nlink to-folder d\nlink d/good a\nlink chain d/good\n"
                              "file a\ndata text"));
    g_assert_cmpstr(file_first_line(JOIN(place->inside.text, "d/good")).text, ==, "text");
    for (const char *const *name = ARGV("out", "to-folder", "chain"); *name; name++)
        g_assert_false(file_exists(JOIN(place->inside.text, *name)));
}

static void test_beneath(Place *place, const void *unused)
{
    const char *inside = place->inside.text;
    int folder = open(inside, O_RDONLY | O_CLOEXEC);

    (void)unused;
    g_assert(folder >= 0);
    g_assert_true(symlinkat(place->top, folder, "up") == 0 && symlinkat("../secret", folder, "link") == 0 &&
                  mkfifoat(folder, "pipe", 0600) == 0);
    for (const char *const *name = ARGV("up/secret", "link", "pipe", "../secret"); *name; name++)
        g_assert_cmpint(beneath_open(inside, *name, O_RDONLY), ==, -1);
    /* Far deeper than a path may be long, and with no rights left. */
    for (int level = 0; level < 3000; level++) {
        g_assert_cmpint(mkdirat(folder, "deep-0", 0700), ==, 0);
        int child = openat(folder, "deep-0", O_RDONLY | O_CLOEXEC);

        g_assert_true(symlinkat(place->top, child, "up") == 0 && fchmod(folder, 0) == 0 && close(folder) == 0);
        folder = child;
    }
    close(folder);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add("/door/refused", Place, NULL, set_up, test_refused, tear_down);
    g_test_add("/door/links", Place, NULL, set_up, test_links, tear_down);
    g_test_add("/door/beneath", Place, NULL, set_up, test_beneath, tear_down);
    return g_test_run();
}
