#include "oracles/judges/metadata.h"

#include "oracles/findings/wording.h"

#include <inttypes.h>
#include <string.h>

static char *print_size(const oc_layout *layout)
{
    g_autoptr(GString) ints = g_string_new(NULL);
    oc_ints_print(ints, layout->size, layout->rank);
    return g_strdup_printf(OC_SAYS_SIZE, ints->str);
}

static char *print_strides(const oc_layout *layout)
{
    GString *text = g_string_new("strides ");
    oc_ints_print(text, layout->stride, layout->rank);
    return g_string_free(text, false);
}

bool oc_metadata_same_size(const oc_output *a, const oc_output *b)
{
    size_t bytes = sizeof(int64_t) * (size_t)a->layout.rank;
    return !a->dtype == !b->dtype && a->layout.rank == b->layout.rank &&
           (!bytes || memcmp(a->layout.size, b->layout.size, bytes) == 0);
}

void oc_findings_drop_placement(GPtrArray *findings)
{
    for (guint i = findings->len; i-- > 0;) {
        oc_kind kind = ((const oc_finding *)findings->pdata[i])->kind;
        if (kind == OC_KIND_STRIDE || kind == OC_KIND_OFFSET)
            g_ptr_array_remove_index(findings, i);
    }
}

/* The stride of a dim of size 1 never takes part in an address. */
static bool same_addressing(const oc_layout *a, const oc_layout *b)
{
    for (int d = 0; d < a->rank; d++)
        if (a->size[d] != 1 && a->stride[d] != b->stride[d])
            return false;
    return true;
}

static bool storage_is_too_small(const oc_output *output)
{
    return output->element_bytes > 0 &&
           oc_layout_span(&output->layout) > output->storage_bytes / output->element_bytes;
}

static void compare_placement(const oc_output *real, const oc_output *claimed, GPtrArray *findings)
{
    const oc_layout *a = &real->layout, *b = &claimed->layout;
    if (!same_addressing(a, b))
        oc_findings_add(findings, OC_KIND_STRIDE, real->slot, print_strides(a), print_strides(b));
    if (a->offset != b->offset)
        oc_findings_add(findings, OC_KIND_OFFSET, real->slot,
                        g_strdup_printf("offset %" PRId64, a->offset),
                        g_strdup_printf("offset %" PRId64, b->offset));
    if (storage_is_too_small(claimed) && !storage_is_too_small(real))
        oc_findings_add(findings, OC_KIND_BUFFER_SIZE, real->slot,
                        g_strdup_printf(OC_SAYS_STORAGE_NEEDED, oc_layout_span(b)),
                        g_strdup_printf("a storage of %" PRId64 " elements",
                                        claimed->storage_bytes / claimed->element_bytes));
}

void oc_metadata_compare_tensors(const oc_output *real, const oc_output *claimed,
                                 GPtrArray *findings)
{
    const oc_layout *a = &real->layout, *b = &claimed->layout;
    if (!g_str_equal(real->dtype, claimed->dtype))
        oc_findings_add(findings, OC_KIND_DTYPE, real->slot,
                        g_strdup_printf(OC_SAYS_DTYPE, real->dtype),
                        g_strdup_printf(OC_SAYS_DTYPE, claimed->dtype));
    if (!oc_metadata_same_size(real, claimed))
        oc_findings_add(findings, OC_KIND_SIZE, real->slot, print_size(a), print_size(b));
    else if (a->stride && b->stride && !oc_layout_is_empty(a))
        compare_placement(real, claimed, findings);
}

void oc_metadata_compare(const oc_observation *real, const oc_observation *claimed,
                         GPtrArray *findings)
{
    if (real->output_count != claimed->output_count ||
        !g_str_equal(real->structure, claimed->structure)) {
        oc_findings_add(findings, OC_KIND_STRUCTURE, OC_NO_OUTPUT, g_strdup(real->structure),
                        g_strdup(claimed->structure));
        return;
    }
    for (int i = 0; i < real->output_count; i++)
        if (real->outputs[i].dtype && claimed->outputs[i].dtype)
            oc_metadata_compare_tensors(&real->outputs[i], &claimed->outputs[i], findings);
}
