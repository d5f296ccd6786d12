#include "oracles/judges/refusal.h"

#include <string.h>

enum { MOST_PATTERNED_ELEMENTS = 1 << 16 };

/* Between them, these satisfy what operators ask of values: indices in range, divisors not zero,
 * probabilities, sorted offsets, and matrices that are invertible and positive definite. */
typedef enum { ZEROS, ONES, HALVES, IDENTITY, ASCENDING, DESCENDING, RESEEDED } pattern;

static const struct {
    pattern floats, integers;
} trials[] = {
    {ZEROS, ZEROS},   {ONES, ONES},           {HALVES, ZEROS},      {IDENTITY, ZEROS},
    {IDENTITY, ONES}, {ASCENDING, ASCENDING}, {HALVES, DESCENDING}, {RESEEDED, RESEEDED},
};

static int64_t element(pattern kind, const oc_layout *layout, int64_t index)
{
    int64_t columns = layout->rank > 0 ? layout->size[layout->rank - 1] : 1;
    int64_t rows = layout->rank > 1 ? layout->size[layout->rank - 2] : 1;
    if (kind == IDENTITY)
        return index % columns == index / columns % rows;
    return MIN(kind == ASCENDING ? index % columns : columns - index % columns, INT8_MAX);
}

static void refill(oc_arena *arena, oc_tensor *tensor, pattern kind, int position)
{
    int64_t numel = oc_layout_numel(&tensor->layout);
    oc_tensor_clear_values(tensor);
    if (kind == RESEEDED) {
        tensor->seed = 100 + position;
    } else if (kind == HALVES) {
        tensor->fill = oc_value_float(arena, 0.5);
    } else if (kind == ZEROS || kind == ONES || numel > MOST_PATTERNED_ELEMENTS) {
        tensor->fill = oc_value_int(arena, kind != ZEROS);
    } else {
        tensor->data = oc_value_list(arena, (int)numel);
        for (int i = 0; i < numel; i++)
            tensor->data->items[i] = oc_value_int(arena, element(kind, &tensor->layout, i));
    }
}

/* What follows the first line may be a C++ stack trace, with addresses. */
static bool is_same_error(const oc_observation *a, const oc_observation *b)
{
    size_t length = strcspn(a->message, "\n");
    return b->outcome == OC_RAISED && g_str_equal(a->exception, b->exception) &&
           length == strcspn(b->message, "\n") && strncmp(a->message, b->message, length) == 0;
}

bool oc_values_are_to_blame(oc_observer *observer, const oc_request *eager,
                            const oc_observation *refusal)
{
    g_autoptr(oc_case) other = oc_case_copy(eager->c);
    g_autoptr(GPtrArray) tensors = oc_case_collect(other, OC_VALUE_TENSOR);
    oc_request request = *eager;
    request.c = other;
    for (size_t t = 0; t < G_N_ELEMENTS(trials) && tensors->len > 0; t++) {
        for (guint i = 0; i < tensors->len; i++) {
            oc_tensor *tensor = ((oc_value *)tensors->pdata[i])->tensor;
            bool is_integer = oc_dtype_describe(tensor->dtype)->class <= OC_CLASS_INT;
            refill(other->arena, tensor, is_integer ? trials[t].integers : trials[t].floats,
                   (int)i);
        }
        if (!is_same_error(refusal, observer->observe(observer, &request)))
            return true;
    }
    return false;
}

static bool runs_with(oc_observer *observer, const oc_request *eager, oc_dtype substitute)
{
    g_autoptr(oc_case) other = oc_case_copy(eager->c);
    g_autoptr(GPtrArray) tensors = oc_case_collect(other, OC_VALUE_TENSOR);
    if (tensors->len == 0)
        return false;
    oc_dtype replaced = ((oc_value *)tensors->pdata[0])->tensor->dtype;
    for (guint i = 0; i < tensors->len; i++) {
        oc_tensor *tensor = ((oc_value *)tensors->pdata[i])->tensor;
        if (tensor->dtype == substitute)
            return false; /* that would mend a mix of dtypes, which a fake tensor can see */
        if (tensor->dtype == replaced)
            tensor->dtype = substitute;
    }
    oc_request request = *eager;
    request.c = other;
    return observer->observe(observer, &request)->outcome == OC_RETURNED;
}

bool oc_dtype_is_to_blame(oc_observer *observer, const oc_request *eager)
{
    return runs_with(observer, eager, OC_F32) || runs_with(observer, eager, OC_I64);
}
