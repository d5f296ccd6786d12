/* The signs and attributes of the rule language. What depends on an unknown term is unknown. */
#include "cases/base/integer.h"
#include "cases/rules/domain.h"

#include <math.h>

static const oc_term *compute_integers(oc_evaluation *e, oc_sign sign, int64_t a, int64_t b)
{
    static const oc_int_operator operations[OC_SIGN_COUNT] = {
        [OC_SIGN_PLUS] = OC_INT_ADD,       [OC_SIGN_MINUS] = OC_INT_SUBTRACT,
        [OC_SIGN_TIMES] = OC_INT_MULTIPLY, [OC_SIGN_FLOOR_DIVIDE] = OC_INT_FLOOR_DIVIDE,
        [OC_SIGN_MODULO] = OC_INT_MODULO,  [OC_SIGN_POWER] = OC_INT_POWER};
    int64_t result;
    if (oc_int_apply(operations[sign], a, b, &result))
        return oc_term_int(e->arena, result);
    if (b == 0)
        return oc_halt(e, OC_RULE_FAULT, "division by zero");
    return oc_halt(e, OC_UNDECIDED, "the result is no 64-bit integer");
}

static double compute_reals(oc_sign sign, double a, double b)
{
    switch (sign) {
    case OC_SIGN_PLUS:
        return a + b;
    case OC_SIGN_MINUS:
        return a - b;
    case OC_SIGN_TIMES:
        return a * b;
    case OC_SIGN_DIVIDE:
        return a / b;
    case OC_SIGN_FLOOR_DIVIDE:
        return floor(a / b);
    case OC_SIGN_MODULO:
        return a - floor(a / b) * b;
    default:
        return pow(a, b);
    }
}

static bool compare(oc_sign sign, const oc_term *a, const oc_term *b)
{
    bool are_integers = oc_term_is_integer(a) && oc_term_is_integer(b);
    bool less = are_integers ? a->integer < b->integer : oc_term_as_real(a) < oc_term_as_real(b);
    bool greater = are_integers ? a->integer > b->integer : oc_term_as_real(a) > oc_term_as_real(b);
    bool allows_equal = sign == OC_SIGN_AT_MOST || sign == OC_SIGN_AT_LEAST;
    return (sign <= OC_SIGN_AT_MOST ? less : greater) || (allows_equal && oc_term_equal(a, b));
}

static const oc_term *join(oc_evaluation *e, const oc_term *a, const oc_term *b)
{
    if (a->kind != OC_TERM_LIST || b->kind != OC_TERM_LIST)
        return oc_bounded(e, oc_term_pair(e->arena, OC_TERM_JOINED, a, b));
    oc_term *list = oc_new_list(e, (int64_t)a->count + b->count);
    for (int i = 0; list && i < list->count; i++)
        list->items[i] = i < a->count ? a->items[i] : b->items[i - a->count];
    return list;
}

static const oc_term *repeat(oc_evaluation *e, const oc_term *items, int64_t times)
{
    oc_term *list = oc_new_list(e, CLAMP(times, 0, G_MAXINT) * items->count);
    for (int i = 0; list && i < list->count; i++)
        list->items[i] = items->items[i % items->count];
    return list;
}

static bool is_list_like(const oc_term *term)
{
    return term->kind == OC_TERM_LIST ||
           (term->kind > OC_TERM_OUTPUT && term->kind != OC_TERM_RANGE);
}

static bool has_unknown(const oc_term *term)
{
    for (int i = 0; term->kind == OC_TERM_LIST && i < term->count; i++)
        if (has_unknown(term->items[i]))
            return true;
    return term->kind == OC_TERM_UNKNOWN;
}

/* A list with a domain in it is a domain of lists, and no collection to look through. */
static bool is_plain_list(const oc_term *term)
{
    for (int i = 0; term->kind == OC_TERM_LIST && i < term->count; i++)
        if (term->items[i]->kind > OC_TERM_OUTPUT)
            return false;
    return term->kind == OC_TERM_LIST;
}

const oc_term *oc_operate(oc_evaluation *e, oc_sign sign, const oc_term *a, const oc_term *b)
{
    if (sign == OC_SIGN_UNION)
        return oc_term_pair(e->arena, OC_TERM_UNION, a, b);
    if (a->kind == OC_TERM_UNKNOWN || b->kind == OC_TERM_UNKNOWN)
        return &oc_unknown;
    bool walks = sign == OC_SIGN_IN || sign == OC_SIGN_EQUAL || sign == OC_SIGN_UNEQUAL;
    if (walks && !oc_visit(e, (int64_t)oc_term_weigh(a) + oc_term_weigh(b)))
        return NULL;
    if (sign == OC_SIGN_IN)
        return oc_term_bool(is_plain_list(b) ? oc_list_has(b, a) : oc_domain_allows(e, b, a));
    if (sign == OC_SIGN_EQUAL || sign == OC_SIGN_UNEQUAL) {
        if (has_unknown(a) || has_unknown(b))
            return &oc_unknown;
        return oc_term_bool(oc_term_equal(a, b) == (sign == OC_SIGN_EQUAL));
    }
    if (sign == OC_SIGN_PLUS && is_list_like(a) && is_list_like(b))
        return join(e, a, b);
    if (sign == OC_SIGN_TIMES && a->kind == OC_TERM_LIST && oc_term_is_integer(b))
        return repeat(e, a, b->integer);

    bool are_integers = oc_term_is_integer(a) && oc_term_is_integer(b);
    if (!oc_term_is_real(a) || !oc_term_is_real(b) || (sign == OC_SIGN_RANGE && !are_integers))
        return oc_halt(e, OC_RULE_FAULT, "cannot apply '%s' to %s and %s", oc_sign_spellings[sign],
                       oc_term_kind_name(a), oc_term_kind_name(b));
    if (sign == OC_SIGN_RANGE)
        return oc_term_pair(e->arena, OC_TERM_RANGE, a, b);
    if (sign <= OC_SIGN_AT_LEAST)
        return oc_term_bool(compare(sign, a, b));
    if (are_integers && sign != OC_SIGN_DIVIDE)
        return compute_integers(e, sign, a->integer, b->integer);
    return oc_term_real(e->arena, compute_reals(sign, oc_term_as_real(a), oc_term_as_real(b)));
}

typedef enum {
    DTYPE,
    SIZE,
    RANK,
    NUMEL,
    DATA,
    STRIDE,
    OFFSET,
    CONTIGUOUS,
    OVERLAPS,
    CONJ,
    ITEMSIZE,
    ATTRIBUTE_COUNT
} attribute;

static attribute find_attribute(const char *name)
{
    static const char *const names[ATTRIBUTE_COUNT] = {
        "dtype",  "size",          "rank",        "numel",   "data",    "stride",
        "offset", "is_contiguous", "may_overlap", "is_conj", "itemsize"};
    attribute found = 0;
    while (found < ATTRIBUTE_COUNT && !g_str_equal(name, names[found]))
        found++;
    return found;
}

bool oc_is_attribute(const char *name)
{
    return find_attribute(name) != ATTRIBUTE_COUNT;
}

const oc_term *oc_attribute(oc_evaluation *e, const oc_term *owner, const char *name)
{
    attribute wanted = find_attribute(name);
    if (owner->kind == OC_TERM_UNKNOWN)
        return owner;
    if (owner->kind == OC_TERM_DTYPE && wanted == ITEMSIZE)
        return oc_term_int(e->arena, oc_dtype_describe((oc_dtype)owner->integer)->bytes);
    if (owner->kind == OC_TERM_OUTPUT && wanted <= SIZE)
        return owner->items[wanted == DTYPE ? OC_OUTPUT_DTYPE : OC_OUTPUT_SIZE];
    if (owner->kind != OC_TERM_TENSOR || wanted == ITEMSIZE)
        return oc_halt(e, OC_RULE_FAULT, "%s has no .%s", oc_term_kind_name(owner), name);
    if (wanted >= STRIDE && owner->integer == OC_COMPUTED_WITHOUT_STRIDES)
        return &oc_unknown;

    const oc_layout *layout = &owner->tensor->layout;
    switch (wanted) {
    case DTYPE:
        return oc_term_dtype(e->arena, owner->tensor->dtype);
    case SIZE:
        return oc_term_ints(e->arena, layout->size, layout->rank);
    case RANK:
        return oc_term_int(e->arena, layout->rank);
    case NUMEL:
        return oc_term_int(e->arena, oc_layout_numel(layout));
    case DATA:
        e->read_values = true;
        return oc_tensor_data(e, owner);
    case STRIDE:
        return oc_term_ints(e->arena, layout->stride, layout->rank);
    case OFFSET:
        return oc_term_int(e->arena, layout->offset);
    case CONTIGUOUS:
        return oc_term_bool(oc_layout_is_contiguous(layout));
    case OVERLAPS:
        return oc_term_bool(oc_layout_may_overlap(layout));
    default:
        return oc_term_bool(owner->tensor->conj);
    }
}
