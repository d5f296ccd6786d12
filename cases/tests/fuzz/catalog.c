/* The probe's list of operators, then what a run does with each: find its rule, and make a case. */
#include "cases/generate/generator.h"
#include "cases/tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const paths[] = {OC_SOURCE_DIR "/cases/families", NULL};
    static oc_rulebook *book;
    static unsigned uses;
    json_auto_t *described = json_loadb((const char *)data, size, 0, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(oc_catalog) catalog = oc_catalog_parse(described, &error);
    fuzz_check_outcome(catalog, error);
    if (!catalog)
        return 0;

    /* Reading takes long, and each fit adds to the book's memory. */
    if (uses++ % 10000 == 0) {
        oc_rulebook_free(book);
        book = oc_rulebook_read(paths, &error);
        g_assert_no_error(error);
    }
    oc_rulebook_fit(book, catalog);
    const GPtrArray *ops = oc_catalog_ops(catalog);
    for (guint i = 0; i < ops->len; i++) {
        const oc_op *op = ops->pdata[i];
        g_assert_true(oc_catalog_find(catalog, op->name) == op);
        const char *fault;
        oc_case_free(oc_generate(&(oc_generator){.rules = book}, op, (int64_t)size, &fault));
    }
    g_free(oc_catalog_suggest(catalog, "aten.add.Tensr"));
    return 0;
}
