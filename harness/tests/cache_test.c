#include "harness/workers/toolchain.h"

#include <criterion/criterion.h>
#include <glib/gstdio.h>
#include <unistd.h>
#include <utime.h>

static char *root;

static void set_up(void)
{
    root = g_dir_make_tmp("opconform-test-XXXXXX", NULL);
    cr_assert(root && g_chdir(root) == 0 && g_mkdir_with_parents("cache/build", 0700) == 0);
}

static void tear_down(void)
{
    g_spawn_sync("/", (char *[]){"rm", "-r", root, NULL}, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL,
                 NULL, NULL, NULL, NULL);
    g_free(root);
}

TestSuite(cache, .init = set_up, .fini = tear_down);

static void put_ten_bytes(const char *path, int minutes_ago)
{
    time_t then = time(NULL) - (time_t)minutes_ago * 60;
    cr_assert(g_file_set_contents_full(path, "0123456789", 10, 0, 0600, NULL));
    cr_assert_eq(g_utime(path, &(struct utimbuf){then, then}), 0);
}

static bool exists(const char *path)
{
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

Test(cache, the_oldest_files_go_until_the_bound_holds)
{
    put_ten_bytes("cache/build/b.so", 200);
    put_ten_bytes("cache/a.so", 100);
    put_ten_bytes("cache/build/c.so", 300);
    oc_compiler_cache_prune("cache", 30);
    cr_expect(exists("cache/build/c.so"));
    oc_compiler_cache_prune("cache", 19);
    cr_expect(exists("cache/a.so") && !exists("cache/build/b.so") && !exists("cache/build/c.so"));
}

Test(cache, what_a_worker_may_still_use_stays)
{
    put_ten_bytes("cache/young.so", 5);
    put_ten_bytes("cache/prefix.h.gch", 600);
    put_ten_bytes("cache/forgotten.h", 3000);
    oc_compiler_cache_prune("cache", 0);
    cr_expect(exists("cache/young.so") && exists("cache/prefix.h.gch"));
    cr_expect_not(exists("cache/forgotten.h"));
}

Test(cache, links_are_not_followed_out_of_the_cache)
{
    cr_assert(g_mkdir("outside", 0700) == 0 && symlink("../outside", "cache/link") == 0);
    put_ten_bytes("outside/precious", 300);
    oc_compiler_cache_prune("cache", 0);
    cr_expect(exists("outside/precious"));
}

Test(cache, the_folder_is_private)
{
    g_setenv("XDG_CACHE_HOME", root, true);
    g_autofree char *path = oc_compiler_cache_path();
    GStatBuf status;
    cr_assert(g_str_has_prefix(path, root) && g_stat(path, &status) == 0);
    cr_expect_eq(status.st_mode & 0777, 0700);
}
