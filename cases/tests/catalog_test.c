/* What the probe may say of operators, and what it may not. */
#include "cases/model/catalog.h"

#include <criterion/criterion.h>

static oc_catalog *parse(const char *name, json_int_t length)
{
    json_auto_t *described =
        json_pack("[{ss ss s[{ss s[ss] sI}]}]", "name", name, "schema", "", "parameters", "name",
                  "size", "type", "ListType", "IntType", "length", length);
    return oc_catalog_parse(described, NULL);
}

Test(catalog, an_operator_needs_a_namespace)
{
    g_autoptr(oc_catalog) catalog = parse("add", 0);
    cr_expect_null(catalog);
}

Test(catalog, an_impossible_length_is_no_length)
{
    static const json_int_t lengths[][2] = {{3, 3}, {-1, 0}, {G_MAXINT, 0}, {G_MAXINT64, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++) {
        g_autoptr(oc_catalog) catalog = parse("a.f.default", lengths[i][0]);
        cr_expect_eq(oc_catalog_find(catalog, "a.f.default")->parameters[0].length, lengths[i][1]);
    }
}
