#include "cases/model/layout.h"

#include <inttypes.h>

static int64_t saturating_product(int64_t a, int64_t b)
{
    int64_t product;
    return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

static int64_t saturating_sum(int64_t a, int64_t b)
{
    int64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? INT64_MAX : sum;
}

int64_t oc_layout_numel(const oc_layout *layout)
{
    int64_t numel = 1;
    for (int d = 0; d < layout->rank; d++)
        numel = saturating_product(numel, layout->size[d]);
    return numel;
}

bool oc_layout_is_empty(const oc_layout *layout)
{
    return oc_layout_numel(layout) == 0;
}

int64_t oc_layout_span(const oc_layout *layout)
{
    if (oc_layout_is_empty(layout))
        return 0;
    int64_t span = saturating_sum(layout->offset, 1);
    for (int d = 0; d < layout->rank; d++)
        span = saturating_sum(span, saturating_product(layout->size[d] - 1, layout->stride[d]));
    return span;
}

void oc_layout_set_default_strides(oc_layout *layout)
{
    int64_t stride = 1;
    for (int d = layout->rank - 1; d >= 0; d--) {
        layout->stride[d] = stride;
        stride = saturating_product(stride, MAX(layout->size[d], 1));
    }
}

static bool is_row_major(const oc_layout *layout, int64_t shortest_counted_dim)
{
    int64_t stride = 1;
    for (int d = layout->rank - 1; d >= 0; d--) {
        if (layout->size[d] >= shortest_counted_dim && layout->stride[d] != stride)
            return false;
        stride = saturating_product(stride, MAX(layout->size[d], 1));
    }
    return true;
}

bool oc_layout_has_default_strides(const oc_layout *layout)
{
    return is_row_major(layout, 0);
}

bool oc_layout_is_contiguous(const oc_layout *layout)
{
    return oc_layout_is_empty(layout) || is_row_major(layout, 2);
}

int64_t oc_layout_storage(const oc_layout *layout)
{
    return MAX(oc_layout_span(layout), layout->offset);
}

int64_t oc_layout_address(const oc_layout *layout, int64_t index)
{
    int64_t address = layout->offset;
    for (int d = layout->rank - 1; d >= 0; index /= layout->size[d--])
        address += index % layout->size[d] * layout->stride[d];
    return address;
}

bool oc_layouts_may_meet(const oc_layout *a, const oc_layout *b)
{
    enum { MOST_VISITED = 1 << 16 };
    int64_t span = MAX(oc_layout_span(a), oc_layout_span(b));
    if (oc_layout_span(a) <= b->offset || oc_layout_span(b) <= a->offset)
        return false;
    if (MAX(span, MAX(oc_layout_numel(a), oc_layout_numel(b))) > MOST_VISITED)
        return true;
    g_autofree bool *is_taken = g_new0(bool, span);
    for (int64_t i = oc_layout_numel(a); i-- > 0;)
        is_taken[oc_layout_address(a, i)] = true;
    for (int64_t i = oc_layout_numel(b); i-- > 0;)
        if (is_taken[oc_layout_address(b, i)])
            return true;
    return false;
}

void oc_ints_print(GString *out, const int64_t *ints, int count)
{
    g_string_append_c(out, '[');
    for (int i = 0; i < count; i++) {
        if (i)
            g_string_append_c(out, ',');
        /* Most are one digit, and printf would be a tenth of the supervisor's work. */
        if (ints[i] >= 0 && ints[i] <= 9)
            g_string_append_c(out, (char)('0' + ints[i]));
        else
            g_string_append_printf(out, "%" PRId64, ints[i]);
    }
    g_string_append_c(out, ']');
}

bool oc_layout_may_overlap(const oc_layout *layout)
{
    if (oc_layout_is_empty(layout))
        return false;
    /* Each dim must step over everything that the dims with smaller strides can reach. */
    for (int d = 0; d < layout->rank; d++) {
        int64_t reach = 0;
        for (int inner = 0; inner < layout->rank; inner++)
            if (inner != d && layout->stride[inner] <= layout->stride[d])
                reach = saturating_sum(
                    reach, saturating_product(layout->size[inner] - 1, layout->stride[inner]));
        if (layout->size[d] > 1 && layout->stride[d] <= reach)
            return true;
    }
    return false;
}
