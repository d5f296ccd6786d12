#include "cases/model/elements.h"
#include "cases/rules/domain.h"

#include <math.h>

/* Longer data would make a case too long to read, so one value fills the tensor instead. */
enum { MOST_DRAWN_ELEMENTS = 96, MOST_LISTED_ELEMENTS = 1024, MOST_READ_ELEMENTS = 1 << 16 };

const oc_term *oc_tensor_data(oc_evaluation *e, const oc_term *tensor)
{
    int64_t numel = oc_layout_numel(&tensor->tensor->layout);
    if (tensor->integer < 0 || numel > MOST_READ_ELEMENTS)
        return &oc_unknown;
    bool is_integer = oc_dtype_describe(tensor->tensor->dtype)->class <= OC_CLASS_INT;
    oc_term *list = oc_new_list(e, numel);
    for (int i = 0; list && i < list->count; i++) {
        oc_value element = oc_tensor_element(tensor->tensor, (int)tensor->integer, i);
        if (is_integer && element.kind == OC_VALUE_BOOL)
            element.kind = OC_VALUE_INT;
        list->items[i] = oc_term_from_scalar(e->arena, &element);
    }
    return list;
}

static const oc_term *allowed_part(const oc_term *domain)
{
    return domain->kind == OC_TERM_USUALLY ? allowed_part(domain->items[0]) : domain;
}

void oc_tensor_check_values(oc_evaluation *e, const oc_term *tensor, const oc_term *domain)
{
    /* A property of a matrix is left for eager to check. */
    domain = allowed_part(domain);
    if (domain->kind == OC_TERM_NONE || domain->kind == OC_TERM_UNKNOWN ||
        domain->kind == OC_TERM_TEXT)
        return;
    bool is_itemwise = !oc_domain_has_lists(domain);
    /* One element stands for a fill, however many there are. */
    if (is_itemwise && tensor->tensor->fill && !oc_layout_is_empty(&tensor->tensor->layout)) {
        oc_tensor *one =
            oc_value_tensor(e->arena, tensor->tensor->dtype, 1, (int64_t[]){1})->tensor;
        one->fill = tensor->tensor->fill;
        tensor = oc_term_tensor(e->arena, one, (int)tensor->integer);
    }
    const oc_term *data = oc_tensor_data(e, tensor);
    if (!data || data->kind == OC_TERM_UNKNOWN) {
        if (tensor->integer < 0)
            oc_halt(e, OC_UNDECIDED, "the values of a computed tensor matter");
        return;
    }
    if (is_itemwise)
        domain = oc_term_pair(e->arena, OC_TERM_LIST_OF, domain, &oc_unknown);
    if (!oc_domain_allows(e, domain, data))
        oc_halt(e, OC_INVALID_VALUES, "a tensor holds a value that is not allowed");
}

/* The number as the dtype holds it, or NULL where it cannot. */
static oc_value *fit(oc_evaluation *e, const oc_term *number, oc_dtype dtype)
{
    const oc_dtype_info *info = oc_dtype_describe(dtype);
    if (!number || !oc_term_is_number(number))
        return NULL;
    double real = oc_term_as_real(number);
    if (number->kind == OC_TERM_COMPLEX && info->class != OC_CLASS_COMPLEX)
        return NULL;
    if (info->class >= OC_CLASS_FLOAT)
        return isfinite(real) && fabs(real) > 60000 && info->bytes <= 2
                   ? NULL
                   : oc_term_to_value(e->arena, number);
    double limit = info->class == OC_CLASS_BOOL ? 2 : ldexp(1, info->bytes * 8 - info->is_signed);
    real = ceil(real); /* upwards, so that what was positive stays so */
    if (!(real < limit && real >= (info->is_signed ? -limit : 0)))
        return NULL;
    return oc_value_int(e->arena, oc_term_is_integer(number) ? number->integer : (int64_t)real);
}

static oc_value *draw_element(oc_evaluation *e, const oc_term *domain, oc_dtype dtype)
{
    enum { ATTEMPTS = 8 };
    oc_value *element = NULL;
    for (int attempt = 0; !element && attempt < ATTEMPTS; attempt++)
        element = fit(e, oc_domain_draw(e, domain), dtype);
    return element;
}

/* A dominant diagonal makes a matrix well conditioned, and a symmetric one positive definite. */
static const oc_term *draw_matrices(oc_evaluation *e, const oc_layout *layout, const char *property)
{
    bool is_symmetric = g_str_equal(property, "positive_definite");
    bool is_lower = g_str_equal(property, "lower_triangular");
    bool is_upper = g_str_equal(property, "upper_triangular");
    if (!is_symmetric && !is_lower && !is_upper && !g_str_equal(property, "full_rank"))
        return oc_halt(e, OC_RULE_FAULT, "unknown property '%s'", property);
    if (layout->rank < 2)
        return oc_halt(e, OC_RULE_FAULT, "'%s' needs a matrix", property);
    int64_t rows = layout->size[layout->rank - 2], columns = layout->size[layout->rank - 1];
    oc_term *list = oc_new_list(e, oc_layout_numel(layout));
    for (int i = 0; list && i < list->count; i++) {
        int64_t row = i / columns % rows, column = i % columns;
        if (row == column)
            list->items[i] = oc_term_int(e->arena, MAX(rows, columns) + 2 * row + 1);
        else if (column < row ? is_upper : is_lower)
            list->items[i] = oc_term_int(e->arena, 0);
        else if (is_symmetric && rows == columns && column < row)
            list->items[i] = list->items[i + (column - row) * (columns - 1)];
        else
            list->items[i] = oc_term_int(e->arena, oc_rng_between(e->drawing->rng, -1, 1));
    }
    return list;
}

static void set_listed_values(oc_evaluation *e, oc_tensor *tensor, const oc_term *list)
{
    if (!list || list->kind != OC_TERM_LIST || list->count != oc_layout_numel(&tensor->layout) ||
        list->count > MOST_LISTED_ELEMENTS) {
        oc_halt(e, OC_INVALID, "the values do not fit the tensor");
        return;
    }
    if (oc_layout_may_overlap(&tensor->layout))
        oc_layout_set_default_strides(&tensor->layout);
    tensor->data = oc_value_list(e->arena, list->count);
    for (int i = 0; i < list->count; i++)
        if (!(tensor->data->items[i] = fit(e, list->items[i], tensor->dtype)))
            oc_halt(e, OC_INVALID, "a value does not fit the dtype");
}

void oc_tensor_draw_values(oc_evaluation *e, oc_tensor *tensor, const oc_term *domain)
{
    while (domain->kind == OC_TERM_USUALLY)
        domain = domain->items[1];
    int64_t numel = oc_layout_numel(&tensor->layout);
    if (domain->kind == OC_TERM_NONE || domain->kind == OC_TERM_UNKNOWN || numel == 0)
        return;
    oc_tensor_clear_values(tensor);
    if (domain->kind == OC_TERM_TEXT) {
        set_listed_values(e, tensor, draw_matrices(e, &tensor->layout, domain->text));
    } else if (oc_domain_has_lists(domain)) {
        set_listed_values(e, tensor, oc_domain_draw(e, domain));
    } else if (numel == 1 || oc_layout_may_overlap(&tensor->layout) ||
               numel > MOST_DRAWN_ELEMENTS || oc_rng_percent(e->drawing->rng, 20)) {
        if (!(tensor->fill = draw_element(e, domain, tensor->dtype)))
            oc_halt(e, OC_INVALID, "no value fits the dtype");
    } else {
        tensor->data = oc_value_list(e->arena, (int)numel);
        for (int i = 0; i < numel; i++)
            if (!(tensor->data->items[i] = draw_element(e, domain, tensor->dtype)))
                oc_halt(e, OC_INVALID, "no value fits the dtype");
    }
}
