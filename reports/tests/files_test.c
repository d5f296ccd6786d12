#include "reports/baseline/csv.h"
#include "reports/formats/atomic_file.h"
#include "reports/tests/fixture.h"

#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

Test(csv, the_escape_covers_formulas_and_can_be_undone)
{
    const char *const risky[] = {"=A1", "+1", "-1", "@a", "\t=1", "\r=1", " =1", "'a", "\uFF1D1"};
    for (size_t i = 0; i < G_N_ELEMENTS(risky); i++) {
        g_autofree char *escaped = oc_csv_escape(risky[i]);
        cr_expect_eq(escaped[0], '\'');
        cr_expect_str_eq(escaped + 1, risky[i]);
    }
    g_autofree char *plain = oc_csv_escape("a=-1"), *empty = oc_csv_escape("");
    cr_expect_str_eq(plain, "a=-1");
    cr_expect_str_empty(empty);
}

TestSuite(atomic_file, .init = enter_scratch_folder, .fini = leave_scratch_folder);

static bool write_text(const char *path, const char *text, GError **error)
{
    g_autoptr(GString) contents = g_string_new(text);
    return oc_atomic_file_write(path, contents, error);
}

static void expect_contents(const char *path, const char *text)
{
    g_autoptr(GBytes) bytes = file_bytes(path);
    cr_expect_str_eq(g_bytes_get_data(bytes, NULL), text);
}

Test(atomic_file, keeps_links_and_permissions)
{
    cr_assert(write_text("file", "old", NULL));
    cr_assert(chmod("file", 0600) == 0 && symlink("file", "link") == 0);
    cr_assert(write_text("link", "new", NULL));
    expect_contents("file", "new");
    struct stat status;
    cr_expect(stat("file", &status) == 0 && (status.st_mode & ACCESSPERMS) == 0600);
    cr_expect_eq(count_files(), 2);
}

Test(atomic_file, a_failed_write_leaves_the_old_file_alone)
{
    cr_assert(write_text("file", "old", NULL));
    GError *error = NULL;
    struct rlimit usual;
    cr_assert_eq(getrlimit(RLIMIT_FSIZE, &usual), 0);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, usual.rlim_max});
    bool written = write_text("file", "more than fits", &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    cr_expect_not(written);
    expect_error(&error, OC_ERROR_ENVIRONMENT, "cannot write file");
    expect_contents("file", "old");
    cr_expect_eq(count_files(), 1);
}

Test(atomic_file, a_folder_is_an_input_error)
{
    GError *error = NULL;
    cr_expect_not(write_text(".", "text", &error));
    expect_error(&error, OC_ERROR_INPUT, "cannot write .");
}
