#include "cases/rules/domain.h"
#include "cases/rules/promotion.h"

#include <math.h>

bool oc_list_has(const oc_term *list, const oc_term *item)
{
    for (int i = 0; i < list->count; i++)
        if (oc_term_equal(list->items[i], item))
            return true;
    return false;
}

bool oc_domain_has_lists(const oc_term *domain)
{
    if (domain->kind == OC_TERM_USUALLY || domain->kind == OC_TERM_UNION) {
        for (int i = 0; i < domain->count; i++)
            if (oc_domain_has_lists(domain->items[i]))
                return true;
        return false;
    }
    return domain->kind == OC_TERM_LIST ||
           (domain->kind >= OC_TERM_LIST_OF && domain->kind <= OC_TERM_BROADCASTS_WITH);
}

/* Whether the arguments of a domain's function are integers; halts if not. */
static bool has_integer_bounds(oc_evaluation *e, const oc_term *domain)
{
    for (int i = 0; i < domain->count; i++)
        if (!oc_term_is_integer(domain->items[i]))
            oc_halt_expecting(e, "an integer", domain->items[i]);
    return e->validity == OC_VALID;
}

static bool allows_number(oc_evaluation *e, const oc_term *domain, const oc_term *value)
{
    const oc_term *first = domain->items[0], *second = domain->items[1];
    if (domain->kind == OC_TERM_REALS) {
        double real = oc_term_as_real(value);
        return (value->kind == OC_TERM_REAL || value->kind == OC_TERM_INT) &&
               (first->kind == OC_TERM_NONE || real >= oc_term_as_real(first)) &&
               (second->kind == OC_TERM_NONE || real <= oc_term_as_real(second));
    }
    if (!has_integer_bounds(e, domain) || value->kind != OC_TERM_INT ||
        value->integer < first->integer)
        return false;
    if (domain->kind == OC_TERM_AT_LEAST)
        return second->integer > 0 ? value->integer % second->integer == 0 : value->integer == 0;
    return value->integer <= second->integer;
}

static bool allows_dims(oc_evaluation *e, const oc_term *domain, const oc_term *list)
{
    if (!oc_term_is_integer(domain->items[0]))
        return oc_halt_expecting(e, "a rank", domain->items[0]);
    int64_t rank = CLAMP(domain->items[0]->integer, 1, OC_MAX_RANK), dims[OC_MAX_RANK];
    bool seen[OC_MAX_RANK] = {false};
    if (!oc_term_get_ints(list, dims))
        return false;
    for (int i = 0; i < list->count; i++) {
        if (dims[i] < -rank || dims[i] >= rank || seen[(dims[i] + rank) % rank])
            return false;
        seen[(dims[i] + rank) % rank] = true;
    }
    return oc_domain_allows(e, domain->items[1], oc_term_int(e->arena, list->count));
}

static bool allows_broadcast(oc_evaluation *e, const oc_term *domain, const oc_term *list)
{
    int64_t size[OC_MAX_RANK], other[OC_MAX_RANK];
    int rank = domain->items[0]->count;
    if (!oc_term_get_ints(domain->items[0], size))
        return oc_halt_expecting(e, "a list of sizes", domain->items[0]);
    if (!oc_term_get_ints(list, other) || !oc_broadcast(size, &rank, other, list->count))
        return false;
    return domain->kind == OC_TERM_BROADCASTS_WITH ||
           oc_term_equal(oc_term_ints(e->arena, size, rank), domain->items[0]);
}

static bool allows_joined(oc_evaluation *e, const oc_term *domain, const oc_term *list)
{
    for (int split = 0; split <= list->count && oc_visit(e, 1); split++) {
        oc_term head = {OC_TERM_LIST, split, list->items};
        oc_term tail = {OC_TERM_LIST, list->count - split,
                        split ? list->items + split : list->items};
        if (oc_domain_allows(e, domain->items[1], &tail) &&
            oc_domain_allows(e, domain->items[0], &head))
            return true;
    }
    return false;
}

static bool allows_list(oc_evaluation *e, const oc_term *domain, const oc_term *list)
{
    if (domain->kind == OC_TERM_DIMS)
        return allows_dims(e, domain, list);
    if (domain->kind == OC_TERM_JOINED)
        return allows_joined(e, domain, list);
    if (domain->kind == OC_TERM_BROADCASTS_TO || domain->kind == OC_TERM_BROADCASTS_WITH)
        return allows_broadcast(e, domain, list);
    bool is_itemwise = domain->kind == OC_TERM_LIST;
    if (is_itemwise ? domain->count != list->count
                    : !oc_domain_allows(e, domain->items[1], oc_term_int(e->arena, list->count)))
        return false;
    for (int i = 0; i < list->count; i++)
        if (!oc_domain_allows(e, domain->items[is_itemwise ? i : 0], list->items[i]))
            return false;
    return true;
}

static bool allows_layout(oc_evaluation *e, const oc_term *layout, const oc_term *tensor)
{
    if (layout->kind == OC_TERM_NONE)
        return true;
    if (tensor->integer == OC_COMPUTED_WITHOUT_STRIDES)
        return oc_halt_expecting(e, "strides", &oc_unknown);
    if (oc_term_is_text(layout, "contiguous"))
        return oc_layout_is_contiguous(&tensor->tensor->layout);
    if (oc_term_is_text(layout, "unshared"))
        return !oc_layout_may_overlap(&tensor->tensor->layout);
    return oc_domain_allows(e, layout, oc_attribute(e, tensor, "stride"));
}

static bool allows_tensor(oc_evaluation *e, const oc_term *domain, const oc_term *tensor)
{
    if (!oc_domain_allows(e, domain->items[OC_TENSORS_DTYPE], oc_attribute(e, tensor, "dtype")) ||
        !oc_domain_allows(e, domain->items[OC_TENSORS_SIZE], oc_attribute(e, tensor, "size")) ||
        !allows_layout(e, domain->items[OC_TENSORS_LAYOUT], tensor))
        return false;
    if (domain->items[OC_TENSORS_ON_HOST]->integer && !tensor->tensor->stays_on_cpu &&
        !g_str_equal(e->device, "cpu"))
        return false;
    oc_tensor_check_values(e, tensor, domain->items[OC_TENSORS_VALUES]);
    return true;
}

bool oc_domain_allows(oc_evaluation *e, const oc_term *domain, const oc_term *value)
{
    if (value->kind == OC_TERM_UNKNOWN)
        return oc_halt_expecting(e, "an argument", value);
    if (!oc_visit(e, 1))
        return false;
    switch (domain->kind) {
    case OC_TERM_UNKNOWN:
        return true;
    case OC_TERM_USUALLY:
    case OC_TERM_WRAPPED:
        return oc_domain_allows(e, domain->items[0], value);
    case OC_TERM_UNION:
        for (int i = 0; i < domain->count; i++)
            if (oc_domain_allows(e, domain->items[i], value))
                return true;
        return false;
    case OC_TERM_RANGE:
    case OC_TERM_AT_LEAST:
    case OC_TERM_RANKS:
    case OC_TERM_REALS:
        return allows_number(e, domain, value);
    case OC_TERM_COMPLEXES:
        return value->kind == OC_TERM_COMPLEX;
    case OC_TERM_TENSORS:
        return value->kind == OC_TERM_TENSOR && allows_tensor(e, domain, value);
    case OC_TERM_BOOL:
        return value->kind == OC_TERM_BOOL && value->integer == domain->integer;
    default:
        if (oc_domain_has_lists(domain))
            return value->kind == OC_TERM_LIST && allows_list(e, domain, value);
        return oc_term_equal(domain, value) || (isnan(domain->real) && isnan(value->real));
    }
}
