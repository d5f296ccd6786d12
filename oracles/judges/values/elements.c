#include "oracles/judges/values/elements.h"

#include "oracles/judges/metadata.h"

#include <math.h>
#include <string.h>

typedef enum { IEEE, NAN_ON_TOP, NAN_FOR_NEGATIVE_ZERO } specials;

static long double decode_minifloat(unsigned bits, int exponent_bits, int fraction_bits,
                                    specials style)
{
    unsigned sign_bit = 1U << (exponent_bits + fraction_bits), top = (1U << exponent_bits) - 1;
    unsigned exponent = bits >> fraction_bits & top, fraction = bits & ((1U << fraction_bits) - 1);
    long double sign = bits & sign_bit ? -1 : 1;
    if (style == IEEE && exponent == top)
        return fraction ? NAN : sign * INFINITY;
    if ((style == NAN_ON_TOP && (bits | sign_bit) == 2 * sign_bit - 1) ||
        (style == NAN_FOR_NEGATIVE_ZERO && bits == sign_bit))
        return NAN;
    int bias = (int)(top / 2) + (style == NAN_FOR_NEGATIVE_ZERO);
    unsigned significand = exponent ? fraction | 1U << fraction_bits : fraction;
    return sign * ldexpl(significand, (int)MAX(exponent, 1) - bias - fraction_bits);
}

/* One part, in the case of a complex dtype. */
static long double decode(const guint8 *bytes, oc_dtype dtype, size_t width)
{
    union {
        uint8_t u8;
        uint16_t u16;
        uint32_t u32;
        uint64_t u64;
        float f32;
        double f64;
    } raw;
    memcpy(&raw, bytes, width);
    switch (dtype) {
    case OC_BOOL:
        return raw.u8 != 0;
    case OC_U8:
        return raw.u8;
    case OC_I8:
        return (int8_t)raw.u8;
    case OC_U16:
        return raw.u16;
    case OC_I16:
        return (int16_t)raw.u16;
    case OC_U32:
        return raw.u32;
    case OC_I32:
        return (int32_t)raw.u32;
    case OC_U64:
        return raw.u64;
    case OC_I64:
        return (int64_t)raw.u64;
    case OC_F16:
    case OC_C32:
        return decode_minifloat(raw.u16, 5, 10, IEEE);
    case OC_BF16:
        return decode_minifloat(raw.u16, 8, 7, IEEE);
    case OC_F32:
    case OC_C64:
        return raw.f32;
    case OC_F8E4M3FN:
        return decode_minifloat(raw.u8, 4, 3, NAN_ON_TOP);
    case OC_F8E5M2:
        return decode_minifloat(raw.u8, 5, 2, IEEE);
    case OC_F8E4M3FNUZ:
        return decode_minifloat(raw.u8, 4, 3, NAN_FOR_NEGATIVE_ZERO);
    case OC_F8E5M2FNUZ:
        return decode_minifloat(raw.u8, 5, 2, NAN_FOR_NEGATIVE_ZERO);
    case OC_F8E8M0FNU:
        return raw.u8 == UINT8_MAX ? NAN : ldexpl(1, raw.u8 - INT8_MAX);
    default:
        return raw.f64;
    }
}

bool oc_elements_are_readable(const oc_output *tensor)
{
    const oc_layout *layout = &tensor->layout;
    if (!tensor->bytes || !tensor->element_bytes || layout->offset < 0)
        return false;
    for (int d = 0; d < layout->rank; d++)
        if (layout->size[d] < 0 || layout->stride[d] < 0)
            return false;
    return oc_layout_numel(layout) <= OC_MOST_READ_ELEMENTS &&
           oc_layout_span(layout) <= tensor->storage_bytes / tensor->element_bytes;
}

oc_elements *oc_elements_read(const oc_output *tensor)
{
    oc_dtype dtype;
    if (!oc_elements_are_readable(tensor) || !oc_dtype_from_name(tensor->dtype, &dtype))
        return NULL;
    oc_elements *elements = g_new(oc_elements, 1);
    *elements = (oc_elements){dtype, oc_layout_numel(&tensor->layout), .tensor = tensor};
    return elements;
}

oc_number oc_elements_at(const oc_elements *elements, int64_t index)
{
    if (elements->items)
        return elements->items[index];
    const oc_output *tensor = elements->tensor;
    oc_dtype dtype = elements->dtype;
    bool is_complex = oc_dtype_describe(dtype)->class == OC_CLASS_COMPLEX;
    size_t width = (size_t)tensor->element_bytes / (is_complex ? 2 : 1);
    const guint8 *bytes =
        tensor->bytes + oc_layout_address(&tensor->layout, index) * tensor->element_bytes;
    oc_number number = {decode(bytes, dtype, width) * (tensor->is_neg ? -1 : 1)};
    if (is_complex)
        number.imaginary =
            decode(bytes + width, dtype, width) * (tensor->is_neg != tensor->is_conj ? -1 : 1);
    return number;
}

oc_elements *oc_elements_unpack(oc_elements *elements)
{
    if (!elements || elements->items)
        return elements;
    oc_number *items = g_new(oc_number, elements->count);
    for (int64_t i = 0; i < elements->count; i++)
        items[i] = oc_elements_at(elements, i);
    elements->items = items;
    return elements;
}

bool oc_elements_are_copies(const oc_elements *a, const oc_elements *b)
{
    const oc_output *x = a->items ? NULL : a->tensor, *y = b->items ? NULL : b->tensor;
    return x && y && a->dtype == b->dtype && x->is_conj == y->is_conj && x->is_neg == y->is_neg &&
           oc_metadata_same_size(x, y) && oc_metadata_same_addressing(&x->layout, &y->layout) &&
           x->layout.offset == y->layout.offset && x->storage_bytes == y->storage_bytes &&
           memcmp(x->bytes, y->bytes, (size_t)x->storage_bytes) == 0;
}

void oc_elements_free(oc_elements *elements)
{
    if (elements)
        g_free(elements->items);
    g_free(elements);
}

static long double without_nan_sign(long double real)
{
    return isnan(real) ? NAN : real;
}

char *oc_number_print(oc_number number, oc_dtype dtype)
{
    int digits = dtype == OC_F64 || dtype == OC_C128 ? 16 : 8;
    switch (oc_dtype_describe(dtype)->class) {
    case OC_CLASS_BOOL:
        return g_strdup(number.real ? "True" : "False");
    case OC_CLASS_INT:
        return g_strdup_printf("%.0Lf", number.real);
    case OC_CLASS_FLOAT:
        return g_strdup_printf("%.*Lg", digits, without_nan_sign(number.real));
    default:
        return g_strdup_printf("(%.*Lg%+.*Lgj)", digits, without_nan_sign(number.real), digits,
                               without_nan_sign(number.imaginary));
    }
}
