/* An operator log, read as `opconform import` reads it. */
#include "cases/import/log.h"
#include "cases/base/text_file.h"
#include "cases/tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(oc_text_file) file = oc_text_file_read_damaged(fuzz_file(data, size), size, NULL);
    g_autoptr(oc_globs) ops = oc_globs_parse(NULL);
    g_autoptr(oc_log) log = oc_log_new(ops, 2);
    for (const char *line; file && (line = oc_text_file_next(file));) {
        g_autoptr(GError) error = NULL;
        g_autofree char *text = oc_log_read_line(log, line, &error);
        if (!text)
            continue;
        g_assert_no_error(error);
        g_autoptr(oc_case) c = oc_case_parse(text, &error);
        g_assert_no_error(error);
        g_autofree char *canonical = oc_case_print(c);
        g_assert_cmpstr(text, ==, canonical);
    }
    return 0;
}
