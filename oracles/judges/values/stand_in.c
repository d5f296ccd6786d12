#include "oracles/judges/values/stand_in.h"

#include "oracles/judges/values/elements.h"

static oc_value *spell_number(oc_arena *arena, oc_number number, oc_dtype dtype)
{
    oc_dtype_class class = oc_dtype_describe(dtype)->class;
    if (class <= OC_CLASS_INT)
        return oc_value_int(arena, (int64_t)MIN(number.real, INT64_MAX));
    oc_value *value = oc_value_float(arena, (double)number.real);
    if (class == OC_CLASS_COMPLEX) {
        value->kind = OC_VALUE_COMPLEX;
        value->imaginary = (double)number.imaginary;
    }
    return value;
}

static oc_value *spell_output(oc_arena *arena, const oc_output *output, int most_listed)
{
    const oc_layout *layout = &output->layout;
    oc_dtype dtype;
    if (!output->dtype || !g_str_equal(output->format, "strided") || layout->rank > OC_MAX_RANK ||
        !oc_dtype_from_name(output->dtype, &dtype))
        return NULL;
    oc_value *value = oc_value_tensor(arena, dtype, layout->rank, layout->size);
    oc_tensor *tensor = value->tensor;
    for (int d = 0; d < layout->rank; d++)
        tensor->layout.stride[d] = layout->stride[d];
    tensor->layout.offset = layout->offset;
    tensor->conj = output->is_conj;
    tensor->neg = output->is_neg;

    g_autoptr(oc_elements) elements =
        oc_layout_numel(layout) <= most_listed ? oc_elements_read(output) : NULL;
    if (elements)
        tensor->data = oc_value_list(arena, (int)elements->count);
    for (int i = 0; elements && i < elements->count; i++)
        tensor->data->items[i] = spell_number(arena, oc_elements_at(elements, i), dtype);
    return value;
}

oc_value *oc_result_stand_in(oc_arena *arena, const oc_observation *run, int item, int most_listed)
{
    bool is_there =
        run->outcome == OC_RETURNED &&
        (item < 0 ? g_str_has_prefix(run->structure, "tensor") : item < run->output_count);
    return is_there ? spell_output(arena, &run->outputs[MAX(item, 0)], most_listed) : NULL;
}
