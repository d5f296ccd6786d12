#include "cases/rules/ruling.h"

#include "cases/model/aliasing.h"
#include "cases/model/call.h"
#include "cases/rules/apply.h"

typedef struct {
    const oc_rulebook *book;
    const oc_case *c;
    GPtrArray *tensors, *calls;
    const oc_term **returns; /* of each call so far */
    oc_ruling *ruling;
    GPtrArray *reshaped; /* values whose size or strides a call may have changed in place */
    GPtrArray *written;  /* the owners of the storages that calls so far wrote into */
    oc_witness *witness;
    bool has_written_loosely;
    guint last_write; /* the position of the latest call that wrote */
} analysis;

static guint position_in(GPtrArray *values, const oc_value *value)
{
    guint position = 0;
    g_ptr_array_find(values, value, &position);
    return position;
}

static const oc_term *term_of_input(const analysis *t, const oc_value *input)
{
    enum { MOST_LISTED = 4096 };
    oc_arena *arena = t->ruling->arena;
    oc_tensor *tensor = input->tensor;
    bool has_values = !g_ptr_array_find(t->written, oc_input_owner(t->c, input), NULL);
    if (has_values && tensor->base) {
        tensor = oc_arena_copy(arena, tensor, sizeof *tensor);
        has_values = oc_view_untie(arena, t->c, tensor, MOST_LISTED);
    }
    return oc_term_tensor(arena, tensor,
                          has_values ? (int)position_in(t->tensors, input) : OC_COMPUTED);
}

static const oc_term *term_of(const analysis *t, const oc_value *value)
{
    oc_arena *arena = t->ruling->arena;
    value = oc_case_resolve(t->c, value);
    if (g_ptr_array_find(t->reshaped, value, NULL))
        return &oc_unknown;
    if (value->kind == OC_VALUE_TENSOR)
        return term_of_input(t, value);
    if (value->kind == OC_VALUE_CALL) {
        const oc_term *returns = t->returns[position_in(t->calls, value)];
        return returns->count == 1 ? returns->items[0] : returns;
    }
    if (value->kind == OC_VALUE_ITEM) {
        const oc_term *list = term_of(t, value->items[0]);
        bool has_item = list->kind == OC_TERM_LIST && value->integer < list->count;
        return has_item ? list->items[value->integer] : &oc_unknown;
    }
    if (value->kind != OC_VALUE_LIST)
        return oc_term_from_scalar(arena, value);
    oc_term *list = oc_term_new(arena, OC_TERM_LIST, value->count);
    for (int i = 0; i < value->count; i++)
        list->items[i] = term_of(t, value->items[i]);
    return list;
}

/* In a chain, a call that is surely invalid outweighs one that no rule covers. */
static void note(oc_ruling *ruling, oc_validity validity, const char *reason)
{
    if (validity == OC_VALID || (ruling->validity != OC_VALID && ruling->validity != OC_UNDECIDED))
        return;
    ruling->validity = validity;
    ruling->reason = reason;
}

bool oc_ruling_is_auxiliary(const oc_ruling *ruling, int slot)
{
    const oc_term *output = oc_ruling_output(ruling, slot, 0);
    return output && output->items[OC_OUTPUT_AUXILIARY]->integer;
}

const char *oc_output_uniqueness(const oc_term *output)
{
    const oc_term *values = output->items[OC_OUTPUT_VALUES];
    if (values->kind == OC_TERM_TEXT)
        return values->text;
    if (values->kind == OC_TERM_LIST && values->count > 0)
        return "invariants";
    return values->kind == OC_TERM_NONE ? "exact" : "unspecified";
}

bool oc_ruling_promises(const oc_ruling *ruling, int slot)
{
    const oc_term *output = oc_ruling_output(ruling, slot, 0);
    return output ? g_str_equal(oc_output_uniqueness(output), "exact") &&
                        !oc_ruling_is_auxiliary(ruling, slot)
                  : !ruling->has_loose_result;
}

bool oc_ruling_promises_derivative(const oc_ruling *ruling, int slot)
{
    const oc_term *output = oc_ruling_output(ruling, slot, 0);
    if (!output)
        return !ruling->has_loose_result;
    /* Real factors are unique up to signs, which a small step leaves alone. */
    const oc_term *dtype = output->items[OC_OUTPUT_DTYPE];
    bool is_steady = g_str_equal(oc_output_uniqueness(output), "invariants") &&
                     dtype->kind == OC_TERM_DTYPE &&
                     oc_dtype_describe((oc_dtype)dtype->integer)->class == OC_CLASS_FLOAT &&
                     !oc_ruling_is_auxiliary(ruling, slot);
    return (is_steady || oc_ruling_promises(ruling, slot)) &&
           !output->items[OC_OUTPUT_SURROGATE_GRADIENT]->integer;
}

bool oc_ruling_refuses(const oc_ruling *ruling)
{
    return ruling->validity == OC_INVALID || ruling->validity == OC_INVALID_VALUES;
}

static bool is_loose(const oc_term *result)
{
    for (int i = 0; result->kind == OC_TERM_LIST && i < result->count; i++)
        if (is_loose(result->items[i]))
            return true;
    return result->kind == OC_TERM_OUTPUT && !g_str_equal(oc_output_uniqueness(result), "exact");
}

/* The input or call whose storage a value may have. */
static const oc_value *owner_of(const analysis *t, const oc_value *value)
{
    value = oc_case_resolve(t->c, value);
    if (value->kind == OC_VALUE_ITEM)
        return owner_of(t, value->items[0]);
    if (value->kind != OC_VALUE_CALL || value->count == 0)
        return oc_input_owner(t->c, value);
    const oc_op_rule *fitted = oc_rulebook_find(t->book, value->text);
    const oc_value *source = value->items[0];
    for (int i = 0; i < value->count; i++)
        source = g_strcmp0(value->items[i]->keyword, "out") == 0 ? value->items[i] : source;
    return !fitted || oc_op_is_view(fitted->op) || oc_op_writes(fitted->op) ? owner_of(t, source)
                                                                            : value;
}

static bool have_same_elements(const oc_term *a, const oc_term *b)
{
    const oc_layout *x = &a->tensor->layout, *y = &b->tensor->layout;
    bool is_same = x->rank == y->rank && x->offset == y->offset;
    for (int d = 0; is_same && d < x->rank; d++)
        is_same = x->size[d] == y->size[d] && (x->stride[d] == y->stride[d] || x->size[d] == 1);
    return is_same;
}

/* Whether the order of eager's loop decides what it reads of `operand` as it writes `target`. */
static bool races(const analysis *t, const oc_value *target, const oc_value *operand)
{
    for (int i = 0; operand->kind == OC_VALUE_LIST && i < operand->count; i++)
        if (races(t, target, operand->items[i]))
            return true;
    if (owner_of(t, target) != owner_of(t, operand) ||
        oc_case_resolve(t->c, target) == oc_case_resolve(t->c, operand))
        return false;
    const oc_term *a = oc_result_as_argument(t->ruling->arena, term_of(t, target));
    const oc_term *b = oc_result_as_argument(t->ruling->arena, term_of(t, operand));
    return !a->tensor || !b->tensor || a->tensor->dtype != b->tensor->dtype ||
           MIN(a->integer, b->integer) == OC_COMPUTED_WITHOUT_STRIDES ||
           (!have_same_elements(a, b) &&
            oc_layouts_may_meet(&a->tensor->layout, &b->tensor->layout));
}

static void note_write(analysis *t, const oc_op *op, const oc_value *call, const oc_value *target,
                       bool is_out)
{
    for (int i = 0; target->kind == OC_VALUE_LIST && i < target->count; i++)
        note_write(t, op, call, target->items[i], is_out);
    /* An operator without a rule is not known to read as it writes. */
    bool may_race = target->kind != OC_VALUE_LIST && oc_rulebook_find(t->book, op->name);
    for (int i = 0; may_race && i < call->count; i++)
        t->ruling->has_loose_step |= races(t, target, call->items[i]);
    t->last_write = position_in(t->calls, call);
    g_ptr_array_add(t->written, (oc_value *)owner_of(t, target));
    const oc_tensor *known = oc_result_as_argument(t->ruling->arena, term_of(t, target))->tensor;
    if (oc_op_has_tag(op, "inplace_view") ||
        (is_out && (!known || oc_layout_is_empty(&known->layout))))
        g_ptr_array_add(t->reshaped, (oc_value *)oc_case_resolve(t->c, target));
}

static const oc_term *argument_of(const analysis *t, const oc_value *value, bool needs_values)
{
    oc_arena *arena = t->ruling->arena;
    const oc_value *own = oc_case_resolve(t->c, value);
    if (needs_values && own->kind == OC_VALUE_LIST) {
        oc_term *list = oc_term_new(arena, OC_TERM_LIST, own->count);
        for (int i = 0; i < own->count; i++)
            list->items[i] = argument_of(t, own->items[i], true);
        return list;
    }
    bool is_item = own->kind == OC_VALUE_ITEM;
    const oc_value *call = is_item ? oc_case_resolve(t->c, own->items[0]) : own;
    guint position = position_in(t->calls, call);
    const oc_value *seen = needs_values && call->kind == OC_VALUE_CALL && position >= t->last_write
                               ? t->witness->result_of(t->witness, (int)position,
                                                       is_item ? (int)own->integer : -1, arena)
                               : NULL;
    /* It is no input, so it gets a position that none has. */
    return seen ? oc_term_tensor(arena, seen->tensor, (int)t->tensors->len)
                : oc_result_as_argument(arena, term_of(t, value));
}

/* A rule that reads the values of tensors may leave megabytes of terms, and a trial keeps many
 * rulings. */
static const oc_term *apply_into(oc_arena *arena, const oc_op_rule *fitted, oc_evaluation *e,
                                 const oc_term **arguments)
{
    enum { MOST_KEPT_STEPS = 2000 };
    e->arena = oc_arena_new();
    const oc_term *returns = oc_rule_apply(fitted, e, arguments);
    if (e->steps <= MOST_KEPT_STEPS) {
        oc_arena_adopt(arena, g_steal_pointer(&e->arena));
        return returns;
    }
    returns = oc_term_copy(arena, returns);
    e->reason = oc_arena_text(arena, e->reason);
    g_clear_pointer(&e->arena, oc_arena_free);
    return returns;
}

static const oc_term *rule_on_call(analysis *t, const oc_value *call, const char *device)
{
    oc_arena *arena = t->ruling->arena;
    const oc_op_rule *fitted = oc_rulebook_find(t->book, call->text);
    const oc_op *op = oc_rulebook_find_op(t->book, call->text);
    int count = op ? op->parameter_count : 0;
    oc_value **bound = oc_arena_array(arena, oc_value *, count);
    t->ruling->has_loose_step |= t->has_written_loosely;
    for (int i = 0; t->ruling->has_loose_result && i < call->count; i++)
        t->ruling->has_loose_step |= is_loose(term_of(t, call->items[i]));
    if (!op || !oc_call_bind(op, call, bound, NULL)) {
        note(t->ruling, OC_UNDECIDED, NULL);
        return &oc_unknown;
    }
    const oc_term **arguments = oc_arena_array(arena, const oc_term *, count);
    for (int p = 0; fitted && p < count; p++) {
        const oc_parameter *parameter = &op->parameters[p];
        arguments[p] =
            bound[p]
                ? oc_parameter_widen(arena, parameter,
                                     argument_of(t, bound[p], t->witness && fitted->may_be_loose))
                : oc_parameter_default(arena, parameter);
    }
    for (int p = 0; p < count; p++)
        if (bound[p] && op->parameters[p].is_written)
            note_write(t, op, call, bound[p], oc_parameter_is_out(&op->parameters[p]));
    if (!fitted) {
        note(t->ruling, OC_UNDECIDED, NULL);
        return &oc_unknown;
    }
    oc_evaluation e = {.device = device};
    const oc_term *returns = apply_into(arena, fitted, &e, arguments);
    note(t->ruling, e.validity, e.reason);
    t->ruling->depends_on_device |= e.read_device;
    /* A rule that gave up might have called the result loose. */
    bool is_unsure = (!returns || returns->kind == OC_TERM_UNKNOWN) && fitted->may_be_loose;
    t->ruling->has_loose_result |= returns && is_loose(returns);
    t->ruling->has_loose_step |= is_unsure;
    t->has_written_loosely |= oc_op_writes(op) && returns && is_loose(returns);
    if (op->return_count == 0) /* it writes its results into arguments */
        return &oc_unknown;
    return returns ? returns : &oc_unknown;
}

static const oc_term *list_returns(const analysis *t, int calls)
{
    const oc_case *c = t->c;
    if (!calls && c->returns && c->returns->count > 1)
        return term_of(t, c->returns);
    const oc_value *last = calls ? t->calls->pdata[calls - 1] : NULL;
    if (!last)
        last = oc_case_resolve(c, c->returns ? c->returns->items[0]
                                             : c->statements[c->count - 1].value);
    t->ruling->returns_one_call = last->kind == OC_VALUE_CALL;
    if (last->kind == OC_VALUE_CALL)
        return t->returns[position_in(t->calls, last)];
    oc_term *returns = oc_term_new(t->ruling->arena, OC_TERM_LIST, 1);
    returns->items[0] = term_of(t, last);
    return returns;
}

oc_ruling *oc_rule_on(const oc_rulebook *book, const oc_case *c, int calls, const char *device)
{
    return oc_rule_on_witnessed(book, c, calls, device, NULL);
}

oc_ruling *oc_rule_on_witnessed(const oc_rulebook *book, const oc_case *c, int calls,
                                const char *device, oc_witness *witness)
{
    oc_arena *arena = oc_arena_new();
    oc_ruling *ruling = oc_arena_array(arena, oc_ruling, 1);
    ruling->arena = arena;
    g_autoptr(GPtrArray) tensors = oc_case_collect(c, OC_VALUE_TENSOR);
    g_autoptr(GPtrArray) all_calls = oc_case_collect(c, OC_VALUE_CALL);
    g_autoptr(GPtrArray) reshaped = g_ptr_array_new();
    g_autoptr(GPtrArray) written = g_ptr_array_new();
    analysis t = {book,
                  c,
                  tensors,
                  all_calls,
                  oc_arena_array(arena, const oc_term *, all_calls->len),
                  ruling,
                  reshaped,
                  written,
                  witness};
    for (guint i = 0; i < (calls ? (guint)calls : all_calls->len); i++)
        t.returns[i] = rule_on_call(&t, all_calls->pdata[i], device);
    ruling->returns = list_returns(&t, calls);
    return ruling;
}

void oc_ruling_free(oc_ruling *ruling)
{
    if (ruling)
        oc_arena_free(ruling->arena);
}

const oc_term *oc_ruling_output(const oc_ruling *ruling, int slot, int index)
{
    const oc_term *term =
        slot >= 0 && slot < ruling->returns->count ? ruling->returns->items[slot] : &oc_unknown;
    if (term->kind == OC_TERM_LIST)
        term = index < term->count ? term->items[index] : &oc_unknown;
    return term->kind == OC_TERM_OUTPUT ? term : NULL;
}

bool oc_returns_are_bulky(const oc_term *returns)
{
    enum { MOST_OUTPUTS = 200 };
    if (returns->kind == OC_TERM_OUTPUT) {
        const oc_term *size = returns->items[OC_OUTPUT_SIZE];
        double elements = 1;
        for (int d = 0; d < size->count; d++)
            elements *= size->items[d]->kind == OC_TERM_INT ? (double)size->items[d]->integer : 1;
        return elements > OC_BULKY_ELEMENTS;
    }
    for (int i = 0; i < returns->count; i++)
        if (i == MOST_OUTPUTS || oc_returns_are_bulky(returns->items[i]))
            return true;
    return false;
}
