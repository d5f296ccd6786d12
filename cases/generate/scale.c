#include "cases/generate/scale.h"

#include "cases/model/call.h"

#include <stdlib.h>
#include <string.h>

/* The search for relations is cubic, and the long lists of an optimiser's step have none. */
enum { MOST_RELATED_SIZES = 16, LARGEST_FRESH_SIZE = 16, LARGEST_OFFSET = 3 };

typedef struct {
    int64_t from, to;
} mapping;

typedef struct {
    GPtrArray *tensors, *integers; /* oc_tensor and oc_value pointers */
    GArray *sizes;                 /* mapping values, ascending */
} scaling;

bool oc_parameter_names_dims(const oc_parameter *parameter)
{
    return strstr(parameter->name, "dim") || strstr(parameter->name, "axis");
}

static void gather(scaling *s, oc_value *value, bool holds_sizes)
{
    for (int i = 0; value->kind == OC_VALUE_LIST && i < value->count; i++)
        gather(s, value->items[i], holds_sizes);
    value->symbol = 0;
    if (value->tensor)
        g_ptr_array_add(s->tensors, value->tensor);
    /* The largest integers stand for "to the end". */
    if (holds_sizes && value->kind == OC_VALUE_INT && value->integer > 0 &&
        value->integer < G_MAXINT32)
        g_ptr_array_add(s->integers, value);
}

static int compare_mappings(const void *left, const void *right)
{
    int64_t a = ((const mapping *)left)->from, b = ((const mapping *)right)->from;
    return (a > b) - (a < b);
}

static const mapping *find(const scaling *s, int64_t size)
{
    guint at = 0;
    return g_array_binary_search(s->sizes, &(mapping){size}, compare_mappings, &at)
               ? &g_array_index(s->sizes, mapping, at)
               : NULL;
}

static void list_size(scaling *s, int64_t size)
{
    if (size < 2 || find(s, size))
        return;
    g_array_append_vals(s->sizes, &(mapping){size, size}, 1);
    g_array_sort(s->sizes, compare_mappings);
}

static int64_t image(const scaling *s, int64_t size)
{
    const mapping *found = find(s, size);
    return found ? found->to : size;
}

typedef struct {
    oc_rng *rng;
    int count;
    int64_t chosen;
} raffle;

static void enter(raffle *r, int64_t candidate)
{
    if (oc_rng_below(r->rng, ++r->count) == 0)
        r->chosen = candidate;
}

/* The image of a size that is the product or sum of smaller ones, or -1. */
static int64_t derive(const scaling *s, int64_t size, guint smaller, oc_rng *rng)
{
    const mapping *known = (const mapping *)s->sizes->data;
    raffle pairs = {rng, 0, -1}, triples = pairs, sums = pairs;
    for (const mapping *a = known; a < known + smaller; a++) {
        const mapping *rest = find(s, size - a->from);
        if (rest && rest >= a)
            enter(&sums, a->to + rest->to);
        for (const mapping *b = a; size % a->from == 0 && b < known + smaller; b++) {
            const mapping *c = size / a->from % b->from ? NULL : find(s, size / a->from / b->from);
            if (size / a->from == b->from)
                enter(&pairs, a->to * b->to);
            else if (c && c >= b)
                enter(&triples, a->to * b->to * c->to);
        }
    }
    const raffle *products =
        pairs.count && (!triples.count || oc_rng_percent(rng, 80)) ? &pairs : &triples;
    return products->count && (!sums.count || oc_rng_percent(rng, 80)) ? products->chosen
                                                                       : sums.chosen;
}

/* Unrelated sizes keep their order, so that an index or a window still fits. */
static void choose_images(scaling *s, oc_size_edge edge, bool keeps_relations, oc_rng *rng)
{
    int64_t latest = 1;
    for (guint i = 0; i < s->sizes->len; i++) {
        mapping *m = &g_array_index(s->sizes, mapping, i);
        if (m->from <= OC_LARGEST_KEPT_SIZE) {
            latest = m->from;
        } else if (!keeps_relations || (m->to = derive(s, m->from, i, rng)) < 0) {
            latest += 1 + oc_rng_percent(rng, 30);
            m->to = MIN(MIN(latest, LARGEST_FRESH_SIZE), m->from);
        }
        if (m->from == edge.size)
            m->to = edge.becomes;
    }
}

static bool is_inside(const oc_layout *layout, int a, int b)
{
    if (layout->stride[a] != layout->stride[b])
        return layout->stride[a] < layout->stride[b];
    return layout->size[a] != layout->size[b] ? layout->size[a] < layout->size[b] : a > b;
}

/* From the innermost dim outwards, keeping strides of 0 and a gap wherever there was one. */
static void resize(const scaling *s, oc_layout *layout)
{
    int order[OC_MAX_RANK] = {0};
    for (int d = 0; d < layout->rank; d++) {
        int inner = 0;
        for (int other = 0; other < layout->rank; other++)
            inner += is_inside(layout, other, d);
        order[inner] = d;
    }
    double old_reach = 1;
    int64_t reach = 1;
    for (int i = 0; i < layout->rank; i++) {
        int64_t *size = &layout->size[order[i]], *stride = &layout->stride[order[i]];
        int64_t new_size = image(s, *size);
        if (*stride != 0) {
            bool has_gap = *size > 1 && (double)*stride > old_reach;
            if (*size > 1)
                old_reach = (double)*stride * (double)*size;
            *stride = reach + has_gap;
            reach = MIN(*stride * CLAMP(new_size, 1, G_MAXINT32), G_MAXINT32);
        }
        *size = new_size;
    }
    layout->offset = MIN(layout->offset, LARGEST_OFFSET);
}

/* An index that was in range may no longer be, but 0 is, and so is 1 where it was larger. */
static void reset_values(oc_arena *arena, oc_tensor *tensor)
{
    const oc_value *first = tensor->data && tensor->data->count ? tensor->data->items[0] : NULL;
    first = first ? first : tensor->fill;
    if ((first || tensor->file) && oc_dtype_describe(tensor->dtype)->class == OC_CLASS_INT)
        tensor->fill = oc_value_int(arena, first && first->integer > 0);
    tensor->data = NULL;
}

static void apply(const scaling *s, oc_arena *arena)
{
    bool changes = false;
    for (guint i = 0; i < s->sizes->len; i++)
        changes |=
            g_array_index(s->sizes, mapping, i).from != g_array_index(s->sizes, mapping, i).to;
    for (guint i = 0; i < s->tensors->len; i++) {
        oc_tensor *tensor = s->tensors->pdata[i];
        for (int d = 0; d < tensor->layout.rank; d++)
            tensor->symbol[d] = 0;
        if (changes)
            reset_values(arena, tensor);
        if (changes || oc_layout_span(&tensor->layout) > G_MAXINT16)
            resize(s, &tensor->layout);
    }
    for (guint i = 0; i < s->integers->len; i++) {
        oc_value *value = s->integers->pdata[i];
        if (value->integer > OC_LARGEST_KEPT_SIZE)
            value->integer = image(s, value->integer);
    }
}

/* Among powers of two most relations are chance, and only a list of sizes or tensors, as in view,
 * split and cat, is likely to mean them. Returns whether the operator takes one. */
static bool gather_arguments(scaling *s, const oc_op *op, oc_value *const *bound)
{
    bool has_list = false, has_operand = false;
    for (int p = 0; p < op->parameter_count; p++) {
        const oc_parameter *parameter = &op->parameters[p];
        /* A factory such as arange takes its length as a scalar. */
        bool is_length = parameter->type == OC_TYPE_SCALAR && !has_operand;
        if (bound[p])
            gather(s, bound[p],
                   is_length ||
                       (parameter->type == OC_TYPE_INT && !oc_parameter_names_dims(parameter)));
        has_operand |=
            parameter->type == OC_TYPE_TENSOR && bound[p] && (bound[p]->kind != OC_VALUE_NONE);
        has_list |= parameter->is_list && parameter->type != OC_TYPE_BOOL;
    }
    return has_list;
}

static void scale(scaling *s, oc_arena *arena, bool has_list, oc_size_edge edge, oc_rng *rng)
{
    for (guint i = 0; i < s->tensors->len; i++) {
        const oc_layout *layout = &((const oc_tensor *)s->tensors->pdata[i])->layout;
        for (int d = 0; d < layout->rank; d++)
            list_size(s, layout->size[d]);
    }
    for (guint i = 0; i < s->integers->len; i++)
        list_size(s, ((const oc_value *)s->integers->pdata[i])->integer);
    choose_images(s, edge,
                  s->sizes->len <= MOST_RELATED_SIZES && oc_rng_percent(rng, has_list ? 85 : 30),
                  rng);
    apply(s, arena);
}

void oc_scale_arguments(oc_arena *arena, const oc_op *op, oc_value *const *bound, oc_size_edge edge,
                        oc_rng *rng)
{
    g_autoptr(GPtrArray) tensors = g_ptr_array_new();
    g_autoptr(GPtrArray) integers = g_ptr_array_new();
    g_autoptr(GArray) sizes = g_array_new(false, false, sizeof(mapping));
    scaling s = {tensors, integers, sizes};
    scale(&s, arena, gather_arguments(&s, op, bound), edge, rng);
}

void oc_scale_case(oc_case *c, const oc_catalog *catalog, oc_rng *rng)
{
    g_autoptr(GPtrArray) tensors = g_ptr_array_new();
    g_autoptr(GPtrArray) integers = g_ptr_array_new();
    g_autoptr(GArray) sizes = g_array_new(false, false, sizeof(mapping));
    g_autoptr(GPtrArray) calls = oc_case_collect(c, OC_VALUE_CALL);
    scaling s = {tensors, integers, sizes};
    bool has_list = false;
    for (guint i = 0; i < calls->len; i++) {
        const oc_op *op = oc_catalog_find(catalog, ((const oc_value *)calls->pdata[i])->text);
        oc_value **bound = oc_arena_array(c->arena, oc_value *, op->parameter_count);
        oc_call_bind(op, calls->pdata[i], bound, NULL);
        has_list |= gather_arguments(&s, op, bound);
    }
    /* Named inputs are no call's arguments. */
    g_autoptr(GPtrArray) inputs = oc_case_collect(c, OC_VALUE_TENSOR);
    g_ptr_array_set_size(tensors, 0);
    for (guint i = 0; i < inputs->len; i++)
        gather(&s, inputs->pdata[i], false);
    scale(&s, c->arena, has_list, (oc_size_edge){0}, rng);
}
