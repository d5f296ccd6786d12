/* One case, and one literal, as a command line gives them. */
#include "cases/tests/fuzz/fuzz.h"

static void check_literal(const char *text)
{
    g_autoptr(oc_arena) arena = oc_arena_new();
    g_autoptr(GError) error = NULL;
    const oc_value *value = oc_value_parse(arena, text, &error);
    fuzz_check_outcome(value, error);
    if (!value)
        return;
    g_autoptr(GString) first = g_string_new(NULL);
    g_autoptr(GString) second = g_string_new(NULL);
    oc_value_print(first, value);
    value = oc_value_parse(arena, first->str, &error);
    g_assert_no_error(error);
    oc_value_print(second, value);
    g_assert_cmpstr(first->str, ==, second->str);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(oc_case) c = oc_case_parse(text, &error);
    fuzz_check_outcome(c, error);
    if (c) {
        g_autoptr(oc_case) copy = oc_case_copy(c);
        fuzz_check_round_trip(copy);
    }
    check_literal(text);
    return 0;
}
