#include "harness/agent/os/page_cache.h"

#include <fcntl.h>
#include <glib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/agent/os/beneath.h"

#define SIZE 100000

static Path folder_with_file(const char *parent)
{
    static const char bytes[SIZE] = "data";
    Path folder = path_format("%s/page-cache-XXXXXX", parent);

    g_assert_nonnull(g_mkdtemp(folder.text));
    g_assert_true(file_write(JOIN(folder.text, "file"), bytes, SIZE, &(Fault){0}));
    return folder;
}

static void test_memory_is_known_to_keep_its_files(void)
{
    Path folder = folder_with_file("/dev/shm");
    Fault fault = {0};
    bool dropped = page_cache_drop(folder.text, &fault);

    folder_remove(folder.text, &(Fault){0});
    g_assert_false(dropped);
    g_assert_cmpint(fault.code, ==, FAULT_HOPELESS);
    g_assert_cmpstr(page_cache_why_kept("/dev/shm"), ==, "the folder is on tmpfs");
}

/* The system does not drop a page that is mapped. */
static void test_one_page_that_stays_is_noticed(void)
{
    if (*page_cache_why_kept(g_get_tmp_dir())) {
        g_test_skip("the temporary folder is not on a disk");
        return;
    }
    Path folder = folder_with_file(g_get_tmp_dir());
    int fd = open(JOIN(folder.text, "file"), O_RDONLY);
    const char *map = mmap(NULL, SIZE, PROT_READ, MAP_SHARED, fd, 0);
    Fault fault = {0};

    g_assert_cmpint(map[SIZE - 1], ==, 0);
    g_assert_false(page_cache_drop(folder.text, &fault));
    munmap((void *)map, SIZE);
    close(fd);
    g_assert_true(page_cache_drop(folder.text, &fault));
    folder_remove(folder.text, &fault);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/page-cache/memory", test_memory_is_known_to_keep_its_files);
    g_test_add_func("/page-cache/one-page", test_one_page_that_stays_is_noticed);
    return g_test_run();
}
