#include "cases/generate/chain.h"

#include "cases/generate/from_rule.h"
#include "cases/model/call.h"
#include "cases/rules/apply.h"
#include "cases/rules/ruling.h"

enum { MOST_CALLS = 6, ATTEMPTS = 6 };

typedef struct {
    oc_case *c;
    oc_arena *arena;
    const oc_partners *partners;
    oc_rng *rng;
} builder;

/* A tensor of the chain: how the case spells it, and what the rules know of it. */
typedef struct {
    oc_value *value;
    const oc_term *term;
} strand;

static oc_value *name_value(builder *b, oc_value *value)
{
    char name[] = {(char)('a' + b->c->count), '\0'};
    oc_case_append(b->c, name, oc_value_copy(b->arena, value));
    b->c->statements[b->c->count - 1].value->keyword = NULL;
    return oc_value_text(b->arena, OC_VALUE_NAME, name);
}

static oc_value *call_with(builder *b, const char *op, int count, oc_value *const *arguments)
{
    oc_value *call = oc_value_call(b->arena, op, count);
    for (int i = 0; i < count; i++)
        call->items[i] = oc_value_copy(b->arena, arguments[i]);
    return call;
}

static oc_value *first_tensor_of(builder *b, oc_value *result, const oc_term **term)
{
    oc_value *item = oc_value_list(b->arena, 1);
    item->kind = OC_VALUE_ITEM;
    item->items[0] = result;
    *term = (*term)->count ? (*term)->items[0] : &oc_unknown;
    return item;
}

/* Follows the first tensor of a call's returns. */
static strand follow(builder *b, oc_value *call, const oc_op *op, const oc_term *returns)
{
    strand next = {name_value(b, call), oc_result_as_argument(b->arena, returns)};
    if (op->return_count > 1)
        next.value = first_tensor_of(b, next.value, &next.term);
    else
        next.term = next.term->count ? next.term->items[0] : &oc_unknown;
    if (op->return_count > 0 && op->returns[0].is_list)
        next.value = first_tensor_of(b, next.value, &next.term);
    return next;
}

static bool keeps_shape(builder *b, const oc_term *tensor, const oc_term *returns)
{
    const oc_term *result =
        returns->count == 1 ? oc_result_as_argument(b->arena, returns->items[0]) : &oc_unknown;
    const oc_layout *own = &tensor->tensor->layout;
    return result->tensor && result->tensor->dtype == tensor->tensor->dtype &&
           oc_term_equal(oc_term_ints(b->arena, own->size, own->rank),
                         returns->items[0]->items[OC_OUTPUT_SIZE]);
}

/* Appends a partner's call on `from`, and moves `from` to its result. */
static bool extend(builder *b, strand *from, oc_partner_kind kind, bool must_keep_shape)
{
    const GPtrArray *pool = b->partners->of_kind[kind];
    for (int attempt = 0; from->term->tensor && pool->len > 0 && attempt < ATTEMPTS; attempt++) {
        const oc_op_rule *fitted = pool->pdata[oc_rng_below(b->rng, (int)pool->len)];
        const oc_term **terms =
            oc_arena_array(b->arena, const oc_term *, fitted->op->parameter_count);
        oc_value **values = oc_arena_array(b->arena, oc_value *, fitted->op->parameter_count);
        terms[0] = from->term;
        values[0] = from->value;
        oc_drawn_call drawn =
            oc_draw_call(b->arena, b->rng, &(oc_call_spec){fitted, terms, values});
        if (drawn.call && (!must_keep_shape || keeps_shape(b, from->term, drawn.returns))) {
            *from = follow(b, drawn.call, fitted->op, drawn.returns);
            return true;
        }
    }
    return false;
}

static oc_value *as_factory(builder *b, const oc_tensor *tensor)
{
    static const char *const factories[] = {"aten.full.default", "aten.ones.default",
                                            "aten.zeros.default"};
    int which = oc_rng_below(b->rng, G_N_ELEMENTS(factories));
    oc_value *size = oc_term_to_value(
        b->arena, oc_term_ints(b->arena, tensor->layout.size, tensor->layout.rank));
    oc_value *dtype = oc_term_to_value(b->arena, oc_term_dtype(b->arena, tensor->dtype));
    dtype->keyword = "dtype";
    oc_value *with_fill[] = {size, oc_value_int(b->arena, 2), dtype}, *without[] = {size, dtype};
    return call_with(b, factories[which], which ? 2 : 3, which ? without : with_fill);
}

static oc_value *transposed(builder *b, oc_value *value, int first, int second)
{
    return call_with(
        b, "aten.transpose.int", 3,
        (oc_value *[]){value, oc_value_int(b->arena, first), oc_value_int(b->arena, second)});
}

/* A tensor like `tensor`, as the transpose of another. */
static oc_value *as_view(builder *b, const oc_tensor *tensor)
{
    int rank = tensor->layout.rank, first = oc_rng_below(b->rng, rank - 1);
    oc_value *base = oc_value_tensor(b->arena, tensor->dtype, rank, tensor->layout.size);
    oc_layout *layout = &base->tensor->layout;
    layout->size[first] = tensor->layout.size[rank - 1];
    layout->size[rank - 1] = tensor->layout.size[first];
    oc_layout_set_default_strides(layout);
    return transposed(b, base, first, rank - 1);
}

/* Computes a tensor of the operand's dtype and size. */
static strand produce(builder *b, oc_value *operand, bool must_compute)
{
    oc_tensor *tensor = operand->tensor;
    int start = oc_rng_below(b->rng, 4);
    oc_value *source = operand;
    if (start == 0)
        source = as_factory(b, tensor);
    else if (start < 3 && tensor->layout.rank > 1)
        source = as_view(b, tensor);
    strand made = {name_value(b, source),
                   oc_term_tensor(b->arena, tensor, OC_COMPUTED_WITHOUT_STRIDES)};
    if (must_compute || source == operand || oc_rng_percent(b->rng, 60))
        extend(b, &made, OC_PARTNER_POINTWISE, true);
    if (oc_rng_percent(b->rng, 25))
        made.value = name_value(b, call_with(b, "aten.contiguous.default", 1, &made.value));
    return made;
}

static void replace(oc_value *operand, const oc_value *with)
{
    const char *keyword = operand->keyword;
    *operand = *with;
    operand->keyword = keyword;
}

static oc_value *find_operand(oc_value *value, bool wants_mask)
{
    if (value->tensor)
        return (wants_mask ? value->tensor->dtype == OC_BOOL
                           : !value->tensor->fill && !value->tensor->data)
                   ? value
                   : NULL;
    for (int i = wants_mask && value->kind == OC_VALUE_CALL && value->count > 1; i < value->count;
         i++) {
        oc_value *found = find_operand(value->items[i], wants_mask);
        if (found)
            return found;
    }
    return NULL;
}

static void set_returns(builder *b, oc_value *first, oc_value *second)
{
    b->c->returns = oc_value_list(b->arena, second ? 2 : 1);
    b->c->returns->items[0] = oc_value_copy(b->arena, first);
    if (second)
        b->c->returns->items[1] = oc_value_copy(b->arena, second);
}

/* Tracing remembers how many elements a mask selects, and must forget when the mask changes. */
static void use_mask_twice(builder *b, oc_value *call, oc_value *mask)
{
    oc_value *operand = find_operand(call, false);
    strand shared = {0};
    if (operand && operand != mask) {
        shared =
            (strand){NULL, oc_term_tensor(b->arena, operand->tensor, OC_COMPUTED_WITHOUT_STRIDES)};
        replace(operand, shared.value = name_value(b, operand));
    }
    oc_value *name = name_value(b, mask);
    bool is_changed = oc_rng_percent(b->rng, 50) && !oc_layout_may_overlap(&mask->tensor->layout);
    replace(mask, is_changed || oc_rng_percent(b->rng, 40)
                      ? name
                      : call_with(b, "aten.bitwise_not.default", 1, &name));
    oc_value *first = name_value(b, call);
    if (is_changed)
        oc_case_append(b->c, NULL, call_with(b, "aten.logical_not_.default", 1, &name));
    else if (shared.value && extend(b, &shared, OC_PARTNER_POINTWISE, true))
        replace(operand, shared.value);
    set_returns(b, first, name_value(b, call));
}

/* The operator writes into a computed tensor, maybe through a view, and a later call reads that. */
static void write_then_read(builder *b, oc_value *call, oc_value *operand)
{
    int rank = operand->tensor->layout.rank;
    strand written = produce(b, operand, true);
    oc_value *target = written.value;
    if (oc_rng_percent(b->rng, 50))
        target = call_with(b, "aten.alias.default", 1, &target);
    replace(operand, target);
    strand read = written;
    if (rank > 1 && oc_rng_percent(b->rng, 30))
        extend(b, &read, OC_PARTNER_VIEW, false);
    oc_case_append(b->c, NULL, call);
    extend(b, &read, OC_PARTNER_POINTWISE, false);
    set_returns(b, read.value, NULL);
}

/* Compilers fold constants, and drop a call that one of them makes an identity. */
static bool make_later_operand_constant(builder *b, oc_value *call, const oc_op *op)
{
    for (int i = 1; i < call->count && !call->items[i]->keyword; i++) {
        oc_value *operand = call->items[i];
        if (operand->tensor && find_operand(operand, false) && !op->parameters[i].is_written &&
            oc_rng_percent(b->rng, 40)) {
            replace(operand, name_value(b, as_factory(b, operand->tensor)));
            return true;
        }
    }
    return false;
}

static void feed_and_consume(builder *b, oc_value *call, const oc_op *op, const oc_term *returns)
{
    oc_value *operand = find_operand(call, false);
    bool has_constant =
        operand && operand == call->items[0] && make_later_operand_constant(b, call, op);
    strand input = {0};
    if (operand && oc_rng_percent(b->rng, has_constant ? 25 : 70)) {
        input = produce(b, operand, false);
        replace(operand, input.value);
    }
    strand result = follow(b, call, op, returns);
    for (oc_partner_kind kind = 0; kind < OC_PARTNER_KINDS; kind++)
        if (oc_rng_percent(b->rng, input.value || has_constant ? 25 : 65))
            extend(b, &result, kind, false);
    if (input.value && oc_rng_percent(b->rng, 25) && extend(b, &input, OC_PARTNER_POINTWISE, false))
        set_returns(b,
                    oc_value_text(b->arena, OC_VALUE_NAME, b->c->statements[b->c->count - 2].name),
                    input.value);
    else
        b->c->statements[b->c->count - 1].name = NULL;
}

static bool writes_to(const oc_op *op, const oc_value *call, const oc_value *operand)
{
    g_autofree oc_value **bound = g_new(oc_value *, op->parameter_count);
    bool is_bound = oc_call_bind(op, call, bound, NULL);
    for (int p = 0; is_bound && p < op->parameter_count; p++)
        if (bound[p] == operand && op->parameters[p].is_written &&
            !oc_op_has_tag(op, "inplace_view"))
            return true;
    return false;
}

oc_case *oc_make_chain(const oc_case *single, const oc_op *op, const oc_rulebook *rules,
                       const oc_partners *partners, oc_rng *rng)
{
    /* What a call that takes strides reads of a computed tensor is up to whoever laid that out. */
    if (oc_op_find_parameter(op, "storage_offset") >= 0 || single->count != 1 || single->returns)
        return NULL;
    g_autoptr(oc_case) c = oc_case_new();
    g_autoptr(oc_ruling) alone = oc_rule_on(rules, single, 0, "cpu");
    builder b = {c, c->arena, partners, rng};
    rng->is_systematic = false;
    oc_value *call = oc_value_copy(c->arena, single->statements[0].value);
    oc_value *mask = find_operand(call, true), *operand = find_operand(call, false);
    if (op->return_count == 0 && !(operand && writes_to(op, call, operand)))
        return NULL;
    if (operand && writes_to(op, call, operand))
        write_then_read(&b, call, operand);
    else if (mask && oc_rng_percent(rng, oc_op_has_tag(op, "dynamic_output_shape") ? 80 : 20))
        use_mask_twice(&b, call, mask);
    else
        feed_and_consume(&b, call, op, alone->returns);

    g_autoptr(GPtrArray) calls = oc_case_collect(c, OC_VALUE_CALL);
    g_autoptr(oc_ruling) ruling = oc_rule_on(rules, c, 0, "cpu");
    return calls->len > 1 && calls->len <= MOST_CALLS && !oc_ruling_refuses(ruling)
               ? g_steal_pointer(&c)
               : NULL;
}
