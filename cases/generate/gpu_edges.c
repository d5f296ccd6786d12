#include "cases/generate/gpu_edges.h"

int64_t oc_draw_gpu_size(oc_rng *rng, int64_t drawn)
{
    static const int64_t edges[] = {8, 16, 32, 32, 128, 256, 512, 1024};
    return oc_rng_percent(rng, 20) ? oc_rng_pick(rng, edges) + oc_rng_between(rng, -1, 1) : drawn;
}

oc_case *oc_with_gpu_edges(const oc_op *op, const oc_case *c, oc_rng *rng)
{
    g_autoptr(oc_case) other = oc_case_copy(c);
    g_autoptr(GPtrArray) tensors = oc_case_collect(other, OC_VALUE_TENSOR);
    if (tensors->len == 0)
        return NULL;
    int position = oc_rng_below(rng, (int)tensors->len);
    oc_tensor *tensor = ((oc_value *)tensors->pdata[position])->tensor;
    /* Only pointwise kernels promise to read a scalar from the host, and none writes there. */
    if (tensor->layout.rank == 0 && tensors->len > 1 && oc_op_has_tag(op, "pointwise") &&
        (!oc_op_writes(op) || (position > 0 && position < (int)tensors->len - 1)))
        tensor->stays_on_cpu = true;
    else if (oc_layout_is_contiguous(&tensor->layout) && oc_rng_percent(rng, 30))
        tensor->layout.offset = oc_rng_between(rng, 1, 3);
    else
        return NULL;
    return g_steal_pointer(&other);
}
