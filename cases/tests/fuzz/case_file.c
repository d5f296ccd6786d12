/* A .cases file, in any encoding. */
#include "cases/notation/case_file.h"
#include "cases/tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GPtrArray) list = oc_case_list_new();
    g_autoptr(GError) error = NULL;
    bool is_read = oc_case_file_read(fuzz_file(data, size), list, &error);
    fuzz_check_outcome(is_read, error);
    g_assert_true(is_read || g_utf8_validate(error->message, -1, NULL));

    g_autoptr(GString) printed = g_string_new(NULL);
    for (guint i = 0; i < list->len; i++) {
        const oc_case *c = ((const oc_listed_case *)list->pdata[i])->c;
        g_autofree char *text = oc_case_print(c);
        g_string_append_printf(printed, "%s\n", text);
        fuzz_check_round_trip(c);
    }
    g_autoptr(GPtrArray) again = oc_case_list_new();
    g_assert_true(oc_case_file_read(fuzz_file(printed->str, printed->len), again, NULL));
    g_assert_cmpuint(again->len, ==, list->len);
    return 0;
}
