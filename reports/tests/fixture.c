#include "reports/tests/fixture.h"

#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static char *scratch;

void enter_scratch_folder(void)
{
    scratch = g_dir_make_tmp("opconform-test-XXXXXX", NULL);
    cr_assert(scratch && chdir(scratch) == 0);
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int type G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED)
{
    return remove(path);
}

void leave_scratch_folder(void)
{
    nftw(scratch, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    g_free(scratch);
}

int count_files(void)
{
    g_autoptr(GDir) folder = g_dir_open(".", 0, NULL);
    int count = 0;
    while (g_dir_read_name(folder))
        count++;
    return count;
}

GBytes *file_bytes(const char *path)
{
    char *contents;
    gsize length;
    cr_assert(g_file_get_contents(path, &contents, &length, NULL));
    return g_bytes_new_take(contents, length);
}

int64_t start_run(oc_store *store)
{
    g_autoptr(oc_run) run = g_new0(oc_run, 1);
    run->seed = INT64_MAX;
    run->settings = json_pack("{si}", "threads", 2);
    run->torch_version = g_strdup("2.5.1");
    cr_assert(store && oc_store_start_run(store, run, NULL));
    return run->id;
}

oc_finding *make_finding(const char *op, oc_kind kind, const char *variant, const char *case_text)
{
    oc_finding *finding = oc_finding_copy(&(oc_finding){.op = (char *)op,
                                                        .kind = kind,
                                                        .lane = "fake",
                                                        .device = "cpu",
                                                        .variant = (char *)variant,
                                                        .case_text = (char *)case_text,
                                                        .contract = OC_CONTRACT_UNKNOWN,
                                                        .claim = {OC_CHECK_SIZE, "[2]", "[3]"},
                                                        .expected = "f32[2]",
                                                        .observed = "f32[3]"});
    oc_finding_identify(finding);
    return finding;
}

void add_sample(oc_store *store, int64_t run, oc_finding *sample)
{
    cr_assert(oc_store_add_sample(store, run, sample, NULL));
    oc_finding_free(sample);
}

void replace_text(char **field, const char *text)
{
    g_free(*field);
    *field = g_strdup(text);
}

void expect_error(GError **error, oc_error_code code, const char *part)
{
    cr_assert_not_null(*error, "no error about '%s'", part);
    cr_expect(g_error_matches(*error, OC_ERROR, code), "wrong code for: %s", (*error)->message);
    cr_expect(strstr((*error)->message, part), "no '%s' in: %s", part, (*error)->message);
    g_clear_error(error);
}
