/* The functions that every rule can call. prelude.rules builds the rest from them. */
#include "cases/base/integer.h"
#include "cases/rules/domain.h"
#include "cases/rules/promotion.h"

#include <math.h>
#include <stdlib.h>

typedef const oc_term *const *arguments;

static bool is_list(oc_evaluation *e, const oc_term *term)
{
    if (term->kind != OC_TERM_LIST)
        oc_halt_expecting(e, "a list", term);
    return term->kind == OC_TERM_LIST;
}

static bool may_walk(oc_evaluation *e, const oc_term *list)
{
    return is_list(e, list) && oc_visit(e, list->count);
}

static const oc_term *length(oc_evaluation *e, arguments a)
{
    return is_list(e, a[0]) ? oc_term_int(e->arena, a[0]->count) : NULL;
}

static const oc_term *kind(oc_evaluation *e, arguments a)
{
    oc_term *text = oc_term_new(e->arena, OC_TERM_TEXT, 0);
    text->text = oc_term_kind_name(a[0]);
    return text;
}

static const oc_term *device(oc_evaluation *e, arguments a)
{
    (void)a;
    e->read_device = true;
    oc_term *text = oc_term_new(e->arena, OC_TERM_TEXT, 0);
    text->text = e->device;
    return text;
}

static const oc_term *fold(oc_evaluation *e, const oc_term *list, oc_sign sign,
                           const oc_term *total)
{
    if (!may_walk(e, list))
        return NULL;
    /* A term for each partial result would take 64 bytes for every item that a rule may visit. */
    int i = 0;
    int64_t whole = total->integer, next;
    while (oc_term_is_integer(total) && i < list->count && oc_term_is_integer(list->items[i]) &&
           oc_int_apply(sign == OC_SIGN_PLUS ? OC_INT_ADD : OC_INT_MULTIPLY, whole,
                        list->items[i]->integer, &next)) {
        whole = next;
        i++;
    }
    if (i > 0)
        total = oc_term_int(e->arena, whole);
    for (; total && i < list->count; i++)
        total = oc_operate(e, sign, total, list->items[i]);
    return total;
}

static const oc_term *sum(oc_evaluation *e, arguments a)
{
    return fold(e, a[0], OC_SIGN_PLUS, a[1]);
}

static const oc_term *product(oc_evaluation *e, arguments a)
{
    return fold(e, a[0], OC_SIGN_TIMES, oc_term_int(e->arena, 1));
}

static const oc_term *extreme(oc_evaluation *e, arguments a, oc_sign beats)
{
    const oc_term *list =
        a[1] == &oc_none ? a[0] : oc_term_pair(e->arena, OC_TERM_LIST, a[0], a[1]);
    if (!may_walk(e, list) || list->count == 0)
        return oc_halt(e, OC_RULE_FAULT, "an empty list has no least or greatest item");
    const oc_term *best = list->items[0];
    for (int i = 1; i < list->count; i++) {
        const oc_term *wins = oc_operate(e, beats, list->items[i], best);
        if (!wins || wins->kind == OC_TERM_UNKNOWN)
            return wins;
        best = wins->integer ? list->items[i] : best;
    }
    return best;
}

static const oc_term *least(oc_evaluation *e, arguments a)
{
    return extreme(e, a, OC_SIGN_LESS);
}

static const oc_term *greatest(oc_evaluation *e, arguments a)
{
    return extreme(e, a, OC_SIGN_GREATER);
}

static const oc_term *any(oc_evaluation *e, arguments a)
{
    if (!may_walk(e, a[0]))
        return NULL;
    for (int i = 0; i < a[0]->count; i++)
        if (oc_is_true(e, a[0]->items[i]))
            return &oc_true;
    return &oc_false;
}

static const oc_term *round_down(oc_evaluation *e, arguments a)
{
    if (!oc_term_is_real(a[0]))
        return oc_halt_expecting(e, "a number", a[0]);
    if (oc_term_is_integer(a[0]))
        return oc_term_int(e->arena, a[0]->integer);
    if (!(fabs(a[0]->real) < 0x1p62))
        return oc_halt(e, OC_INVALID, "%g is no integer", a[0]->real);
    return oc_term_int(e->arena, (int64_t)floor(a[0]->real));
}

static const oc_term *range(oc_evaluation *e, arguments a)
{
    const oc_term *start = a[1] == &oc_none ? &oc_false : a[0],
                  *stop = a[1] == &oc_none ? a[0] : a[1];
    const oc_term *count = oc_operate(e, OC_SIGN_MINUS, stop, start);
    if (!count || count->kind != OC_TERM_INT)
        return count ? oc_halt_expecting(e, "integers", count) : NULL;
    oc_term *list = oc_new_list(e, MAX(count->integer, 0));
    for (int i = 0; list && i < list->count; i++)
        list->items[i] = oc_term_int(e->arena, start->integer + i);
    return list;
}

static int compare_numbers(const void *left, const void *right)
{
    const oc_term *a = *(arguments)left, *b = *(arguments)right;
    double x = oc_term_as_real(a), y = oc_term_as_real(b);
    if (isnan(x) || isnan(y))
        return !!isnan(x) - !!isnan(y);
    return x == y ? (a->imaginary > b->imaginary) - (a->imaginary < b->imaginary)
                  : (x > y) - (x < y);
}

static const oc_term *sorted(oc_evaluation *e, arguments a)
{
    oc_term *list = is_list(e, a[0]) ? oc_new_list(e, a[0]->count) : NULL;
    for (int i = 0; list && i < list->count; i++) {
        list->items[i] = a[0]->items[i];
        if (!oc_term_is_number(list->items[i]))
            return oc_halt_expecting(e, "a number", list->items[i]);
    }
    if (list && list->count > 1)
        qsort(list->items, (size_t)list->count, sizeof(oc_term *), compare_numbers);
    return list;
}

static const oc_term *distinct(oc_evaluation *e, arguments a)
{
    const oc_term *list = sorted(e, a);
    for (int i = 1; list && i < list->count; i++)
        if (compare_numbers(&list->items[i - 1], &list->items[i]) == 0)
            return &oc_false;
    return &oc_true;
}

static const oc_term *one_of(oc_evaluation *e, arguments a)
{
    oc_term *choices = oc_arena_copy(e->arena, a[0], sizeof(oc_term));
    choices->kind = OC_TERM_UNION;
    return is_list(e, a[0]) ? choices : NULL;
}

static const oc_term *draw(oc_evaluation *e, arguments a)
{
    if (!e->drawing)
        return oc_halt(e, OC_RULE_FAULT, "draw belongs in the second argument of usually");
    return oc_domain_draw(e, a[0]);
}

static const oc_term *shuffled(oc_evaluation *e, arguments a)
{
    if (!e->drawing)
        return oc_halt(e, OC_RULE_FAULT, "shuffled belongs in the second argument of usually");
    oc_term *list = is_list(e, a[0]) ? oc_new_list(e, a[0]->count) : NULL;
    for (int i = 0; list && i < list->count; i++) {
        int other = oc_rng_below(e->drawing->rng, i + 1);
        list->items[i] = list->items[other];
        list->items[other] = a[0]->items[i];
    }
    return list;
}

static const oc_term *broadcast(oc_evaluation *e, arguments a)
{
    int64_t size[OC_MAX_RANK], other[OC_MAX_RANK];
    int rank = 0;
    if (!may_walk(e, a[0]))
        return NULL;
    for (int i = 0; i < a[0]->count; i++) {
        const oc_term *operand = a[0]->items[i];
        if (operand->kind == OC_TERM_TENSOR)
            operand = oc_attribute(e, operand, "size");
        if (operand->kind < OC_TERM_LIST)
            continue;
        if (!oc_term_get_ints(operand, other))
            return &oc_unknown;
        if (!oc_broadcast(size, &rank, other, operand->count))
            return oc_halt(e, OC_INVALID, "the sizes do not broadcast");
    }
    return oc_term_ints(e->arena, size, rank);
}

static const oc_term *result_type(oc_evaluation *e, arguments a)
{
    oc_dtype dtype;
    return may_walk(e, a[0]) && oc_result_type(a[0], &dtype) ? oc_term_dtype(e->arena, dtype)
                                                             : &oc_unknown;
}

static const oc_term *can_cast(oc_evaluation *e, arguments a)
{
    if (a[0]->kind != OC_TERM_DTYPE || a[1]->kind != OC_TERM_DTYPE)
        return oc_halt_expecting(e, "a dtype", a[a[0]->kind == OC_TERM_DTYPE]);
    return oc_term_bool(oc_can_cast((oc_dtype)a[0]->integer, (oc_dtype)a[1]->integer));
}

const oc_function oc_builtins[] = {
    {"out",
     "dtype, size, strides=None, offset=None, auxiliary=False, values='exact', "
     "surrogate_gradient=False",
     OC_TERM_OUTPUT},
    {"tensor", "dtype, size, values=None, layout=None, on_host=False", OC_TERM_TENSORS},
    {"at_least", "least, step=1", OC_TERM_AT_LEAST},
    {"ranks", "least=0, most=64", OC_TERM_RANKS},
    {"reals", "least=None, most=None", OC_TERM_REALS},
    {"complexes", "", OC_TERM_COMPLEXES},
    {"usually", "allowed, drawn", OC_TERM_USUALLY},
    {"wrapped", "numbers", OC_TERM_WRAPPED},
    {"list_of", "item, count", OC_TERM_LIST_OF},
    {"dims", "rank, count", OC_TERM_DIMS},
    {"broadcasts_to", "size", OC_TERM_BROADCASTS_TO},
    {"broadcasts_with", "size", OC_TERM_BROADCASTS_WITH},
    {"one_of", "list", .apply = one_of},
    {"draw", "domain", .apply = draw},
    {"shuffled", "list", .apply = shuffled},
    {"kind", "value", .apply = kind, .takes_unknown = true},
    {"device_type", "", .apply = device},
    {"len", "list", .apply = length},
    {"range", "start, stop=None", .apply = range},
    {"sum", "list, start=0", .apply = sum},
    {"prod", "list", .apply = product},
    {"min", "a, b=None", .apply = least},
    {"max", "a, b=None", .apply = greatest},
    {"any", "list", .apply = any},
    {"floor", "number", .apply = round_down},
    {"sorted", "list", .apply = sorted},
    {"distinct", "list", .apply = distinct},
    {"broadcast", "operands", .apply = broadcast},
    {"result_type", "operands", .apply = result_type},
    {"can_cast", "source, target", .apply = can_cast},
    {NULL},
};
