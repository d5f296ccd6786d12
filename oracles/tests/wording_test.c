#include "oracles/findings/wording.h"

#include <criterion/criterion.h>

Test(wording, reads_back_what_a_format_printed)
{
    g_autofree char *text = g_strdup_printf(OC_SAYS_OVERRUN, 2LL, "s", -8LL);
    g_autofree char *count = oc_wording_read(OC_SAYS_OVERRUN, text, 0),
                    *offset = oc_wording_read(OC_SAYS_OVERRUN, text, 2);
    cr_assert_str_eq(count, "2");
    cr_assert_str_eq(offset, "-8");
}

Test(wording, matches_whole_texts_only)
{
    cr_assert(oc_wording_matches("(%d)", "(12)"));
    cr_assert_not(oc_wording_matches("(%d)", "12"));
    cr_assert_not(oc_wording_matches("(%d)", "(x)"));
    cr_assert_not(oc_wording_matches("(%d)", " (12)"));
    cr_assert_null(oc_wording_read("(%d)", "(12)\n", 0));
}

Test(wording, takes_any_bytes_for_a_string)
{
    cr_assert(oc_wording_matches("said %s.", "said a\n\xff."));
}
