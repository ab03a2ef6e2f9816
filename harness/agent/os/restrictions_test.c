#include "harness/agent/os/restrictions.h"

#include <glib.h>

/* Makes a new tree of files, given as names and contents that end with a NULL. Returns its root. */
static char *tree(const char *const *files)
{
    char *root = g_build_filename(g_getenv("TEST_TMPDIR") ? g_getenv("TEST_TMPDIR") : g_get_tmp_dir(), "XXXXXX", NULL);

    g_assert_nonnull(g_mkdtemp(root));
    for (; *files; files += 2) {
        g_autofree char *path = g_build_filename(root, files[0], NULL), *folder = g_path_get_dirname(path);

        g_assert_cmpint(g_mkdir_with_parents(folder, 0700), ==, 0);
        g_assert_true(g_file_set_contents(path, files[1], -1, NULL));
    }
    return root;
}

#define TREE(...) tree((const char *const[]){__VA_ARGS__, NULL})

static void test_version_2_takes_the_least_limit_above(void)
{
    g_autofree char *root =
        TREE("proc/self/cgroup", "0::/a/b\n", "proc/self/mountinfo",
             "20 1 8:1 / / rw - ext4 /dev/a rw\n30 20 0:26 / /cg rw shared:4 - cgroup2 cgroup2 rw\n", "cg/a/cpu.max",
             "150000 100000\n", "cg/a/memory.max", "max\n", "cg/a/b/cpu.max", "max 100000\n", "cg/a/b/memory.max",
             "1048576\n", "cg/cpu.max", "400000 100000\n");

    g_assert_cmpfloat(restrictions_cpus(root), ==, 1.5);
    g_assert_cmpfloat(restrictions_memory_bytes(root), ==, 1048576);
}

static void test_version_1_in_a_container(void)
{
    g_autofree char *root =
        TREE("proc/self/cgroup", "4:memory:/box/1\n3:cpuset:/\n2:cpu,cpuacct:/box/1\n0::/\n", "proc/self/mountinfo",
             "31 20 0:27 /box/1 /cg/cpu ro - cgroup cgroup rw,cpu,cpuacct\n32 20 0:28 /box/1 /cg/memory ro - cgroup "
             "cgroup rw,memory\n",
             "cg/cpu/cpu.cfs_quota_us", "200000\n", "cg/cpu/cpu.cfs_period_us", "100000\n",
             "cg/memory/memory.limit_in_bytes", "9223372036854771712\n");
    g_autofree char *bare = TREE("empty", "");

    g_assert_cmpfloat(restrictions_cpus(root), ==, 2);
    g_assert_cmpfloat(restrictions_memory_bytes(root), ==, 0);
    g_assert_cmpfloat(restrictions_cpus(bare), ==, 0);
}

#define SYSTEMD "run/systemd/system/x", ""
#define LOGIND "etc/systemd/logind.conf"

static void test_remove_ipc(void)
{
    struct {
        char *root;
        bool removes;
    } cases[] = {
        {TREE(SYSTEMD), true},
        {TREE(LOGIND, "#RemoveIPC=yes\n"), false},
        {TREE(SYSTEMD, LOGIND, "[Login]\n#RemoveIPC=no\n"), false},
        {TREE(SYSTEMD, LOGIND, "#RemoveIPC=no\nRemoveIPC=yes\n"), true},
        {TREE(SYSTEMD, "etc/systemd/logind.conf.d/1.conf", "RemoveIPC=yes\n", "usr/lib/systemd/logind.conf.d/2.conf",
              "RemoveIPC = no\n"),
         false},
        {TREE(SYSTEMD, "var/lib/systemd/linger/bench", ""), false},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_assert_cmpint(restrictions_remove_ipc(cases[i].root, 1000, "bench"), ==, cases[i].removes);
        g_assert_false(restrictions_remove_ipc(cases[i].root, 26, "postgres"));
        g_free(cases[i].root);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/restrictions/version_2_takes_the_least_limit_above", test_version_2_takes_the_least_limit_above);
    g_test_add_func("/restrictions/version_1_in_a_container", test_version_1_in_a_container);
    g_test_add_func("/restrictions/remove_ipc", test_remove_ipc);
    return g_test_run();
}
