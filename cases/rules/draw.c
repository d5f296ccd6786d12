/* Draws lean on the edges: the mood of the case picks them for sizes, and features pick the first
 * choices of each clause, so that those come in every pair. */
#include "cases/generate/strides.h"
#include "cases/rules/domain.h"

#include <math.h>

enum { MOST_ALTERNATIVES = 256, LARGEST_DRAWN_TENSOR = 1 << 18, LARGEST_USUAL_RANK = 4 };

static const oc_term *nothing(oc_evaluation *e)
{
    return oc_halt(e, OC_INVALID, "no value is allowed");
}

static int choose(oc_drawing *drawing, int count)
{
    if (count < 2 || drawing->features_left == 0)
        return oc_rng_below(drawing->rng, count);
    drawing->features_left--;
    return oc_rng_feature(drawing->rng, drawing->next_feature++, count);
}

static int64_t draw_size(oc_drawing *drawing, int64_t least)
{
    oc_rng *rng = drawing->rng;
    int64_t usual = MAX(least, 2);
    if (drawing->long_size > usual && oc_rng_percent(rng, 50)) {
        int64_t size = drawing->long_size;
        drawing->long_size = 0;
        return size;
    }
    switch (drawing->mood) {
    case OC_MOOD_EMPTY:
        return oc_rng_percent(rng, 40) ? least : usual + oc_rng_below(rng, 3);
    case OC_MOOD_UNIT:
        return oc_rng_percent(rng, 45) ? MAX(least, 1) : usual + oc_rng_below(rng, 3);
    case OC_MOOD_TINY:
        return least + oc_rng_below(rng, 2);
    case OC_MOOD_EQUAL:
        return MAX(least, drawing->equal_size);
    case OC_MOOD_ROOMY:
        return usual + oc_rng_below(rng, 8);
    case OC_MOOD_SMALL:
        return usual + oc_rng_below(rng, 2);
    default:
        return usual + oc_rng_below(rng, 4);
    }
}

static int64_t draw_rank(oc_drawing *drawing, int64_t least, int64_t most)
{
    if (most > least + LARGEST_USUAL_RANK + 1)
        most = MAX(LARGEST_USUAL_RANK + oc_rng_percent(drawing->rng, 15), least + 1);
    /* The levels beyond the range go to the middle ranks, where layouts differ most. */
    int64_t count = most - least + 1;
    int level = count > 1 ? choose(drawing, OC_FEATURE_LEVELS) : 0;
    return level < count ? least + level : MAX(least, most - 1 - level % 2);
}

static const oc_term *draw_integer(oc_evaluation *e, const oc_term *domain)
{
    const oc_term *first = domain->items[0], *second = domain->items[1];
    if (!oc_term_is_integer(first) || !oc_term_is_integer(second))
        return oc_halt_expecting(e, "an integer", oc_term_is_integer(first) ? second : first);
    oc_drawing *drawing = e->drawing;
    int64_t low = first->integer, high = second->integer;
    if (domain->kind == OC_TERM_AT_LEAST) {
        int64_t step = high;
        if (step <= 0 || step > G_MAXINT || low < 0 || low > G_MAXINT)
            return low <= 0 && step == 0 ? oc_term_int(e->arena, 0) : nothing(e);
        int64_t fewest = (low + step - 1) / step, steps = draw_size(drawing, fewest);
        return oc_term_int(e->arena, step * (step > 1 ? MAX(fewest, (steps + 1) / 2) : steps));
    }
    if (low > high)
        return nothing(e);
    if (domain->kind == OC_TERM_RANKS)
        return oc_term_int(
            e->arena, draw_rank(drawing, CLAMP(low, 0, OC_MAX_RANK), CLAMP(high, 0, OC_MAX_RANK)));
    if ((uint64_t)high - (uint64_t)low < OC_FEATURE_LEVELS)
        return oc_term_int(e->arena, low + choose(drawing, (int)(high - low + 1)));
    int edge = choose(drawing, OC_FEATURE_LEVELS);
    if (edge < 2)
        return edge ? second : first;
    return oc_term_int(e->arena, oc_rng_between(drawing->rng, low, high));
}

static const oc_term *draw_real(oc_evaluation *e, const oc_term *domain)
{
    static const double usual[] = {0, 1, -1, 0.5, 2, 0.25, -0.5, 0.75, 3, 1.5, -2.5, 0.125};
    const oc_term *allowed[G_N_ELEMENTS(usual)];
    int count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(usual); i++) {
        allowed[count] = oc_term_real(e->arena, usual[i]);
        count += oc_domain_allows(e, domain, allowed[count]);
    }
    if (count > 2)
        return allowed[choose(e->drawing, count)];
    const oc_term *least = domain->items[0], *most = domain->items[1];
    double low = oc_term_is_real(least) ? oc_term_as_real(least) : oc_term_as_real(most) - 4;
    double high = oc_term_is_real(most) ? oc_term_as_real(most) : low + 4;
    if (!(low <= high) || !isfinite(high - low))
        return nothing(e);
    return oc_term_real(e->arena, MIN(low + (high - low) * choose(e->drawing, 5) / 4, high));
}

static const oc_term *draw_count(oc_evaluation *e, const oc_term *domain)
{
    const oc_term *count = oc_domain_draw(e, domain);
    if (count && (!oc_term_is_integer(count) || count->integer < 0))
        return oc_halt_expecting(e, "a count", count);
    return count;
}

static const oc_term *draw_dims(oc_evaluation *e, const oc_term *domain)
{
    const oc_term *count = draw_count(e, domain->items[1]);
    int rank = (int)CLAMP(domain->items[0]->integer, 1, OC_MAX_RANK), order[OC_MAX_RANK];
    if (!count || count->integer > rank)
        return nothing(e);
    for (int d = 0; d < rank; d++)
        order[d] = d;
    oc_rng_shuffle(e->drawing->rng, order, rank);
    int64_t dims[OC_MAX_RANK];
    for (int i = 0; i < count->integer; i++)
        dims[i] = order[i] - (oc_rng_percent(e->drawing->rng, 35) ? rank : 0);
    return oc_term_ints(e->arena, dims, (int)count->integer);
}

static const oc_term *draw_broadcast(oc_evaluation *e, const oc_term *domain)
{
    enum { SAME = 2, SUFFIX, UNIT_DIMS, ZERO_DIM, MIXED };
    const oc_term *target = domain->items[0];
    int64_t size[OC_MAX_RANK + 1];
    if (!oc_term_get_ints(target, size + 1))
        return oc_halt_expecting(e, "a list of sizes", target);
    oc_rng *rng = e->drawing->rng;
    int style = choose(e->drawing, OC_FEATURE_LEVELS), rank = target->count;
    bool may_grow = style == MIXED && domain->kind == OC_TERM_BROADCASTS_WITH;
    for (int d = 1; d <= rank && (style == UNIT_DIMS || style == MIXED); d++)
        if (oc_rng_percent(rng, 50))
            size[d] = may_grow && size[d] == 1 ? draw_size(e->drawing, 0) : 1;
    int kept = style == ZERO_DIM ? 0 : rank;
    if (may_grow && rank <= LARGEST_USUAL_RANK && oc_rng_percent(rng, 60)) {
        size[0] = draw_size(e->drawing, 0);
        kept++;
    } else if (style == SUFFIX || style == MIXED) {
        kept = oc_rng_below(rng, rank + 1);
    }
    return oc_term_ints(e->arena, size + 1 + rank - kept, kept);
}

static bool lay_out(oc_evaluation *e, oc_layout *layout, const oc_term *wanted)
{
    oc_drawing *drawing = e->drawing;
    if (wanted->kind == OC_TERM_NONE || wanted->kind == OC_TERM_TEXT) {
        oc_strides_style style = oc_strides_choose(drawing->rng, drawing->layout_feature,
                                                   drawing->is_written || wanted->text);
        if (oc_term_is_text(wanted, "contiguous") && style < OC_STRIDES_OFFSET)
            style = OC_STRIDES_CONTIGUOUS;
        oc_strides_apply(drawing->rng, layout, style);
        drawing->layout_feature += OC_FEATURE_LEVELS; /* the next tensor of a list gets its own */
        return !oc_term_is_text(wanted, "contiguous") || oc_layout_is_contiguous(layout);
    }
    const oc_term *strides = oc_domain_draw(e, wanted);
    bool fits =
        strides && strides->count == layout->rank && oc_term_get_ints(strides, layout->stride);
    for (int d = 0; fits && d < layout->rank; d++)
        fits = layout->stride[d] >= 0;
    return fits;
}

static const oc_term *draw_dtype(oc_evaluation *e, const oc_term *dtypes)
{
    const oc_term *usual = oc_term_dtype(e->arena, OC_F32);
    oc_rng *rng = e->drawing->rng;
    if (!rng->is_systematic && !oc_rng_percent(rng, 70) && oc_domain_allows(e, dtypes, usual))
        return usual;
    const oc_term *dtype = oc_domain_draw(e, dtypes);
    bool is_unwanted = e->drawing->wants_floats && dtype && dtype->kind == OC_TERM_DTYPE &&
                       oc_dtype_describe((oc_dtype)dtype->integer)->class != OC_CLASS_FLOAT;
    return is_unwanted && oc_domain_allows(e, dtypes, usual) ? usual : dtype;
}

static const oc_term *draw_tensor(oc_evaluation *e, const oc_term *domain)
{
    const oc_term *dtype = draw_dtype(e, domain->items[OC_TENSORS_DTYPE]);
    const oc_term *shape = dtype ? oc_domain_draw(e, domain->items[OC_TENSORS_SIZE]) : NULL;
    int64_t size[OC_MAX_RANK];
    if (!shape)
        return NULL;
    if (dtype->kind != OC_TERM_DTYPE)
        return oc_halt_expecting(e, "a dtype", dtype);
    if (!oc_term_get_ints(shape, size))
        return oc_halt_expecting(e, "a list of sizes", shape);
    double room = 1;
    for (int d = 0; d < shape->count; d++)
        room *= size[d] < 0 ? INFINITY : (double)MAX(size[d], 1);
    if (room > LARGEST_DRAWN_TENSOR)
        return nothing(e);

    oc_tensor *tensor =
        oc_value_tensor(e->arena, (oc_dtype)dtype->integer, shape->count, size)->tensor;
    if (!lay_out(e, &tensor->layout, domain->items[OC_TENSORS_LAYOUT]))
        return nothing(e);
    tensor->stays_on_cpu = domain->items[OC_TENSORS_ON_HOST]->integer;
    oc_tensor_draw_values(e, tensor, domain->items[OC_TENSORS_VALUES]);
    return oc_term_tensor(e->arena, tensor, 0);
}

static const oc_term *draw_list(oc_evaluation *e, const oc_term *domain, const oc_parameter *item)
{
    bool is_itemwise = domain->kind == OC_TERM_LIST;
    const oc_term *count = is_itemwise ? NULL : draw_count(e, domain->items[1]);
    if (!is_itemwise && !count)
        return NULL;
    oc_term *list = oc_new_list(e, is_itemwise ? domain->count : count->integer);
    for (int i = 0; list && i < list->count; i++)
        if (!(list->items[i] = oc_domain_draw_for(e, domain->items[is_itemwise ? i : 0], item)))
            return NULL;
    return list;
}

static bool type_takes(const oc_parameter *parameter, const oc_term *domain)
{
    oc_term_kind kind = domain->kind;
    if (kind == OC_TERM_NONE)
        return parameter->is_optional;
    if (parameter->is_list || oc_domain_has_lists(domain))
        return parameter->is_list && oc_domain_has_lists(domain);
    bool is_integer = kind == OC_TERM_INT || (kind >= OC_TERM_RANGE && kind <= OC_TERM_RANKS);
    bool is_real = is_integer || kind == OC_TERM_REAL || kind == OC_TERM_REALS;
    switch (parameter->type) {
    case OC_TYPE_TENSOR:
        return kind == OC_TERM_TENSOR || kind == OC_TERM_TENSORS || kind == OC_TERM_WRAPPED;
    case OC_TYPE_INT:
        return is_integer;
    case OC_TYPE_FLOAT:
        return is_real;
    case OC_TYPE_BOOL:
        return kind == OC_TERM_BOOL;
    case OC_TYPE_SCALAR:
        return is_real || kind == OC_TERM_BOOL || kind == OC_TERM_COMPLEX ||
               kind == OC_TERM_COMPLEXES || kind == OC_TERM_WRAPPED;
    case OC_TYPE_DTYPE:
        return kind == OC_TERM_DTYPE || kind == OC_TERM_CONSTANT;
    default:
        return kind == OC_TERM_TEXT || kind == OC_TERM_CONSTANT;
    }
}

static void list_alternatives(const oc_term *domain, const oc_parameter *parameter,
                              const oc_term **alternatives, int *count)
{
    if (domain->kind == OC_TERM_USUALLY)
        list_alternatives(domain->items[1], parameter, alternatives, count);
    else if (domain->kind == OC_TERM_UNION)
        for (int i = 0; i < domain->count; i++)
            list_alternatives(domain->items[i], parameter, alternatives, count);
    else if (*count < MOST_ALTERNATIVES && (!parameter || type_takes(parameter, domain)))
        alternatives[(*count)++] = domain;
}

bool oc_domain_serves(const oc_term *domain, const oc_parameter *parameter)
{
    const oc_term *alternatives[MOST_ALTERNATIVES];
    int count = 0;
    list_alternatives(domain, parameter, alternatives, &count);
    return count > 0;
}

const oc_term *oc_domain_draw_for(oc_evaluation *e, const oc_term *domain,
                                  const oc_parameter *parameter)
{
    const oc_term *alternatives[MOST_ALTERNATIVES];
    int count = 0;
    bool has_choices = domain->kind == OC_TERM_UNION || domain->kind == OC_TERM_USUALLY;
    if (oc_visit(e, has_choices ? oc_term_weigh(domain) : 1))
        list_alternatives(domain, parameter, alternatives, &count);
    if (count == 0 || e->validity != OC_VALID)
        return nothing(e);
    /* None comes first by habit, and among a dozen dtypes it deserves more than a thirteenth. */
    bool favours_none = count > 3 && alternatives[0]->kind == OC_TERM_NONE;
    domain =
        alternatives[favours_none && choose(e->drawing, 2) == 0 ? 0 : choose(e->drawing, count)];

    oc_parameter item = {.type = parameter ? parameter->type : OC_TYPE_OTHER,
                         .is_optional = parameter && parameter->has_optional_items};
    switch (domain->kind) {
    case OC_TERM_RANGE:
    case OC_TERM_AT_LEAST:
    case OC_TERM_RANKS:
        return draw_integer(e, domain);
    case OC_TERM_REALS:
        return draw_real(e, domain);
    case OC_TERM_COMPLEXES:
        return oc_term_from_scalar(e->arena,
                                   &(oc_value){OC_VALUE_COMPLEX, .real = 0.5, .imaginary = -2});
    case OC_TERM_WRAPPED:
        return oc_domain_draw(e, domain->items[0]);
    case OC_TERM_LIST:
    case OC_TERM_LIST_OF:
        return draw_list(e, domain, parameter ? &item : NULL);
    case OC_TERM_DIMS:
        return draw_dims(e, domain);
    case OC_TERM_JOINED: {
        const oc_term *head = oc_domain_draw_for(e, domain->items[0], parameter);
        const oc_term *tail = head ? oc_domain_draw_for(e, domain->items[1], parameter) : NULL;
        return tail ? oc_operate(e, OC_SIGN_PLUS, head, tail) : NULL;
    }
    case OC_TERM_BROADCASTS_TO:
    case OC_TERM_BROADCASTS_WITH:
        return draw_broadcast(e, domain);
    case OC_TERM_TENSORS:
        return draw_tensor(e, domain);
    case OC_TERM_UNKNOWN:
    case OC_TERM_OUTPUT:
        return oc_halt_expecting(e, "a domain to draw from", domain);
    default:
        return domain;
    }
}

const oc_term *oc_domain_draw(oc_evaluation *e, const oc_term *domain)
{
    return oc_domain_draw_for(e, domain, NULL);
}
