#include "cases/rules/promotion.h"

#include <string.h>

#define NO_DTYPE OC_DTYPE_COUNT

static oc_dtype_class class_of(oc_dtype dtype)
{
    return oc_dtype_describe(dtype)->class;
}

static oc_dtype complex_of(oc_dtype real)
{
    if (real == OC_F16)
        return OC_C32;
    return real == OC_F64 ? OC_C128 : OC_C64;
}

static oc_dtype promote(oc_dtype a, oc_dtype b)
{
    if (a == NO_DTYPE || b == NO_DTYPE || a == b)
        return MIN(a, b);
    if (class_of(a) < class_of(b))
        return promote(b, a);
    if (class_of(a) == OC_CLASS_COMPLEX && class_of(b) == OC_CLASS_FLOAT)
        return promote(a, complex_of(b));
    if (class_of(a) != class_of(b))
        return a;
    int a_bytes = oc_dtype_describe(a)->bytes, b_bytes = oc_dtype_describe(b)->bytes;
    if (a_bytes == b_bytes) /* neither holds the other: u8 with i8, or f16 with bf16 */
        return class_of(a) == OC_CLASS_INT ? OC_I16 : OC_F32;
    return a_bytes > b_bytes ? a : b;
}

/* An operand of less weight counts only if it is of a higher class. */
static oc_dtype combine(oc_dtype heavy, oc_dtype light)
{
    if (heavy == NO_DTYPE || light == NO_DTYPE)
        return MIN(heavy, light);
    if (class_of(heavy) >= class_of(light))
        return heavy;
    return class_of(heavy) == OC_CLASS_FLOAT ? complex_of(heavy) : light;
}

bool oc_result_type(const oc_term *operands, oc_dtype *result)
{
    static const oc_dtype number_dtypes[] = {[OC_TERM_BOOL] = OC_BOOL,
                                             [OC_TERM_INT] = OC_I64,
                                             [OC_TERM_REAL] = OC_F32,
                                             [OC_TERM_COMPLEX] = OC_C64};
    oc_dtype sized = NO_DTYPE, zero_dim = NO_DTYPE, numbers = NO_DTYPE;
    for (int i = 0; i < operands->count; i++) {
        const oc_term *operand = operands->items[i];
        if (operand->kind == OC_TERM_TENSOR || operand->kind == OC_TERM_DTYPE) {
            oc_dtype dtype = operand->tensor ? operand->tensor->dtype : (oc_dtype)operand->integer;
            oc_dtype *group =
                operand->tensor && operand->tensor->layout.rank == 0 ? &zero_dim : &sized;
            if (*group != NO_DTYPE && *group != dtype && MAX(*group, dtype) > OC_C32)
                return false;
            *group = promote(*group, dtype);
        } else if (operand->kind >= OC_TERM_BOOL && operand->kind <= OC_TERM_COMPLEX) {
            numbers = promote(numbers, number_dtypes[operand->kind]);
        } else if (operand->kind != OC_TERM_NONE) {
            return false;
        }
    }
    *result = combine(sized, combine(zero_dim, numbers));
    return *result != NO_DTYPE;
}

bool oc_can_cast(oc_dtype from, oc_dtype to)
{
    return class_of(from) <= class_of(to);
}

bool oc_broadcast(int64_t size[OC_MAX_RANK], int *rank, const int64_t *other, int other_rank)
{
    int added = MAX(other_rank - *rank, 0);
    memmove(size + added, size, sizeof *size * (size_t)*rank);
    memcpy(size, other, sizeof *size * (size_t)added);
    *rank += added;
    for (int back = 1; back <= other_rank; back++) {
        int64_t *own = &size[*rank - back], theirs = other[other_rank - back];
        if (*own == 1)
            *own = theirs;
        else if (theirs != 1 && theirs != *own)
            return false;
    }
    return true;
}
