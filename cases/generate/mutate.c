#include "cases/generate/mutate.h"

#include <string.h>

static void mutate_tensor(oc_arena *arena, oc_rng *rng, oc_value *value)
{
    static const oc_dtype dtypes[] = {OC_F32, OC_F64, OC_I64, OC_BOOL};
    enum { LONGER, EMPTY, ADDED_DIM, DROPPED_DIM, OTHER_DTYPE, CHANGES };
    const oc_tensor *old = value->tensor;
    int rank = old->layout.rank, dim = oc_rng_below(rng, MAX(rank, 1));
    int64_t size[OC_MAX_RANK + 1];
    memcpy(size, old->layout.size, sizeof *size * (size_t)rank);
    oc_dtype dtype = old->dtype;
    int change = oc_rng_percent(rng, 30) ? LONGER : oc_rng_below(rng, CHANGES);
    if (change == OTHER_DTYPE) {
        dtype = oc_rng_pick(rng, dtypes);
    } else if (rank == 0 || (change == ADDED_DIM && rank < OC_MAX_RANK)) {
        memmove(size + 1, size, sizeof *size * (size_t)rank++);
        size[0] = 2;
    } else if (change == DROPPED_DIM) {
        memmove(size + dim, size + dim + 1, sizeof *size * (size_t)(--rank - dim));
    } else {
        size[dim] = change == EMPTY ? 0 : size[dim] + 1;
    }
    value->tensor = oc_value_tensor(arena, dtype, rank, size)->tensor;
    /* One of the old values keeps indices in range, so that only the change is wrong. */
    oc_value *kept = old->data && old->data->count ? old->data->items[0] : old->fill;
    if (dtype == old->dtype)
        value->tensor->fill = kept;
}

static void mutate(oc_arena *arena, oc_rng *rng, oc_value *value)
{
    static const int steps[] = {-1, 1, 1, 2, -2, 5};
    if (value->kind == OC_VALUE_TENSOR) {
        mutate_tensor(arena, rng, value);
    } else if (value->kind == OC_VALUE_INT && ABS(value->integer / 2) < G_MAXINT) {
        value->integer = oc_rng_percent(rng, 30) ? oc_rng_between(rng, -1, 0)
                                                 : value->integer + oc_rng_pick(rng, steps);
        value->symbol = 0;
    } else if (value->kind == OC_VALUE_FLOAT) {
        value->real = oc_rng_percent(rng, 50) ? -1 : value->real + 2;
    } else if (value->kind == OC_VALUE_STRING) {
        value->text = oc_arena_printf(arena, "%s_", value->text);
    } else if (value->kind == OC_VALUE_LIST && value->count > 0) {
        oc_value *item = value->items[oc_rng_below(rng, value->count)];
        if (oc_rng_percent(rng, 60)) {
            mutate(arena, rng, item);
        } else if (oc_rng_percent(rng, 50)) {
            value->count--;
        } else {
            oc_value **longer = oc_arena_array(arena, oc_value *, value->count + 1);
            memcpy(longer, value->items, sizeof(oc_value *) * (size_t)value->count);
            longer[value->count++] = oc_value_copy(arena, item);
            value->items = longer;
        }
    }
}

void oc_mutate_argument(oc_case *c, oc_rng *rng)
{
    g_autoptr(GPtrArray) calls = oc_case_collect(c, OC_VALUE_CALL);
    oc_value *call = calls->pdata[calls->len - 1];
    /* Tensors passed by keyword come last and are mostly out tensors, which just get resized. */
    int count = call->count;
    while (count > 1 && call->items[count - 1]->keyword && call->items[count - 1]->tensor)
        count--;
    if (count > 0)
        mutate(c->arena, rng, call->items[oc_rng_below(rng, count)]);
}
