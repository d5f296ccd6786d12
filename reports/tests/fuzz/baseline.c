/* A baseline, in any encoding and with any separator. What is read must survive being written. */
#include "cases/tests/fuzz/fuzz.h"
#include "reports/baseline/baseline_file.h"
#include "reports/baseline/csv.h"

static GString *print_as_read(const void *data, size_t size, guint *rows, GError **error)
{
    g_autoptr(GPtrArray) baseline = oc_baseline_read(fuzz_file(data, size), error);
    if (!baseline)
        return NULL;
    *rows = baseline->len;
    for (guint i = 0; i < baseline->len; i++) {
        const oc_baseline_row *row = baseline->pdata[i];
        g_assert_true(oc_baseline_find_skip(baseline, row->finding->op) != row ||
                      row->mark == OC_MARK_SKIP);
        g_assert_true(oc_baseline_find_pattern(baseline, row->finding) != row ||
                      !*row->finding->id);
    }
    return oc_csv_print(baseline);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    guint rows, rows_again;
    g_autoptr(GString) first = print_as_read(data, size, &rows, &error);
    fuzz_check_outcome(first, error);
    if (!first)
        return 0;
    g_autoptr(GString) second = print_as_read(first->str, first->len, &rows_again, &error);
    g_assert_no_error(error);
    g_assert_cmpuint(rows, ==, rows_again);
    g_assert_cmpstr(first->str, ==, second->str);
    return 0;
}
