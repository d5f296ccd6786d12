#include "cases/model/elements.h"

#include "cases/model/value_file.h"

#include <math.h>

enum { PERIOD = 251 };

/* Along a dim with stride 0, every element is the first. */
static int64_t stored_index(const oc_layout *layout, int64_t index)
{
    int64_t stored = 0, step = 1;
    for (int d = layout->rank - 1; d >= 0; d--) {
        if (layout->stride[d] != 0)
            stored += index / step % layout->size[d] * step;
        step *= layout->size[d];
    }
    return stored;
}

static double real_of(int64_t k)
{
    return (double)(2 * k - PERIOD) / 64;
}

static oc_value from_file(const oc_tensor *tensor, int64_t index)
{
    double real = oc_value_file_element(tensor->file, index);
    oc_dtype_class class = oc_dtype_describe(tensor->dtype)->class;
    if (class == OC_CLASS_BOOL)
        return (oc_value){OC_VALUE_BOOL, .integer = real != 0};
    if (class == OC_CLASS_INT)
        return (oc_value){OC_VALUE_INT, .integer = ABS(real) < 0x1p63 ? (int64_t)real : 0};
    return (oc_value){OC_VALUE_FLOAT, .real = real};
}

oc_value oc_tensor_element(const oc_tensor *tensor, int position, int64_t index)
{
    if (tensor->fill)
        return *tensor->fill;
    index = stored_index(&tensor->layout, index);
    if (tensor->data)
        return *tensor->data->items[index];
    if (tensor->file)
        return from_file(tensor, index);

    int64_t seed = tensor->seed == OC_SEED_BY_POSITION ? position : tensor->seed;
    int64_t base = (index + 17 * (seed % PERIOD) + 7) % PERIOD;
    int64_t k = base * base * base % PERIOD;
    const oc_dtype_info *dtype = oc_dtype_describe(tensor->dtype);
    if (dtype->class == OC_CLASS_BOOL)
        return (oc_value){OC_VALUE_BOOL, .integer = k % 2};
    if (dtype->class == OC_CLASS_INT)
        return (oc_value){OC_VALUE_INT, .integer = k % 19 - (dtype->is_signed ? 9 : 0)};
    if (dtype->class == OC_CLASS_FLOAT)
        return (oc_value){OC_VALUE_FLOAT, .real = dtype->is_signed ? real_of(k) : ABS(real_of(k))};
    return (oc_value){OC_VALUE_COMPLEX, .real = real_of(k),
                      .imaginary = real_of(250 - 3 * k % PERIOD)};
}

static bool is_same_real(double a, double b)
{
    return (isnan(a) && isnan(b)) || (a == b && !signbit(a) == !signbit(b));
}

double oc_number_real(const oc_value *number)
{
    bool is_whole = number->kind == OC_VALUE_INT || number->kind == OC_VALUE_BOOL;
    return is_whole ? (double)number->integer : number->real;
}

bool oc_numbers_are_same(const oc_value *a, const oc_value *b)
{
    return is_same_real(oc_number_real(a), oc_number_real(b)) &&
           is_same_real(a->imaginary, b->imaginary) &&
           (a->kind != OC_VALUE_INT || b->kind != OC_VALUE_INT || a->integer == b->integer);
}
