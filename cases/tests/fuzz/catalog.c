/* The probe's list of operators, then what a run does with each: find its rule, and make a case. */
#include "cases/generate/generator.h"
#include "cases/tests/fuzz/fuzz.h"

/* For the operators of the seeds. The shipped rules take too long to read for each input. */
static const char RULES[] = "namespace aten\n"
                            "rule add, mul, mm\n"
                            "  self in tensor(f32, list_of(0..3, 0..2))\n"
                            "  other/mat2 in 2 | tensor(f32, self.size)\n"
                            "  return out(f32, self.size)\n"
                            "rule max_pool2d\n"
                            "  self in tensor(f32, [2, 2])\n"
                            "  kernel_size, stride in list_of(1..2, 0..2)\n";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    json_auto_t *described = json_loadb((const char *)data, size, 0, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(oc_catalog) catalog = oc_catalog_parse(described, &error);
    fuzz_check_outcome(catalog, error);
    if (!catalog)
        return 0;

    g_autoptr(oc_rulebook) book =
        oc_rulebook_read((const char *[]){fuzz_file(RULES, sizeof RULES - 1), NULL}, &error);
    g_assert_no_error(error);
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
