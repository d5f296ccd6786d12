#include "cases/generate/programs/splice.h"

#include "cases/generate/programs/builder.h"
#include "cases/model/call.h"
#include "cases/model/resize.h"

enum { MOST_CALLS = 12, MOST_INPUT_ELEMENTS = 4096 };

typedef struct {
    oc_builder *b;
    GHashTable *lives;         /* by the names that the parent gives them */
    oc_live *graft;            /* optional: takes the place of the parent's first input */
    const oc_tensor *replaced; /* that input */
} copier;

static oc_live *copy_result(copier *from, const oc_value *value);

static oc_live *copy_input(copier *from, const oc_value *input)
{
    const oc_tensor *tensor = input->tensor;
    if (from->graft && !from->replaced) {
        from->replaced = tensor;
        return from->graft;
    }
    /* What matched the replaced input must now match the graft. */
    if (from->graft && oc_tensors_are_alike(tensor, from->replaced))
        return oc_builder_supply(from->b, from->graft->tensor, from->graft, false);
    int64_t numel = oc_layout_numel(&tensor->layout);
    if (tensor->base || tensor->conj || tensor->neg || numel == 0 || numel > MOST_INPUT_ELEMENTS)
        return NULL;
    oc_value *copy = oc_value_copy(from->b->c->arena, input);
    copy->tensor->grad = false;
    /* Listed floats may be edge values, which no later call is fit for. */
    if (oc_dtype_describe(tensor->dtype)->class > OC_CLASS_INT)
        oc_tensor_clear_values(copy->tensor);
    return oc_builder_add_input(from->b, copy);
}

static oc_value *copy_argument(copier *from, const oc_value *argument)
{
    oc_arena *arena = from->b->c->arena;
    if (argument->kind > OC_VALUE_LIST) {
        const oc_live *live = copy_result(from, argument);
        return live && !live->is_final ? live->spelling : NULL;
    }
    oc_value *copy = oc_value_copy(arena, argument);
    for (int i = 0; i < copy->count; i++)
        if (!(copy->items[i] = copy_argument(from, argument->items[i])))
            return NULL;
    return copy;
}

static oc_live *copy_call(copier *from, const oc_value *call)
{
    oc_builder *b = from->b;
    const oc_op_rule *fitted = oc_rulebook_find(b->generator->rules, call->text);
    if (!fitted || b->calls >= MOST_CALLS || oc_op_has_tag(fitted->op, "nondeterministic_seeded") ||
        oc_op_has_tag(fitted->op, "inplace_view"))
        return NULL;
    oc_value **bound = oc_arena_array(b->c->arena, oc_value *, fitted->op->parameter_count);
    oc_call_bind(fitted->op, call, bound, NULL);
    for (int p = 0; p < fitted->op->parameter_count; p++)
        if (bound[p] && !(bound[p] = copy_argument(from, bound[p])))
            return NULL;
    return oc_builder_add_call(b, fitted, bound);
}

/* The builder hands back only the first result of a call. */
static oc_live *copy_result(copier *from, const oc_value *value)
{
    switch (value->kind) {
    case OC_VALUE_TENSOR:
        return copy_input(from, value);
    case OC_VALUE_CALL:
        return copy_call(from, value);
    case OC_VALUE_NAME:
        return g_hash_table_lookup(from->lives, value->text);
    default:
        return value->integer == 0 ? copy_result(from, value->items[0]) : NULL;
    }
}

/* Returns the last result that another call may use, if any. */
static oc_live *copy_case(oc_builder *b, const oc_case *parent, oc_live *graft)
{
    g_autoptr(GHashTable) lives = g_hash_table_new(g_str_hash, g_str_equal);
    copier from = {b, lives, graft};
    oc_live *last = NULL;
    for (int s = 0; s < parent->count; s++) {
        int calls = b->calls;
        oc_live *live = copy_result(&from, parent->statements[s].value);
        if (parent->statements[s].name)
            g_hash_table_insert(lives, (char *)parent->statements[s].name, live);
        last = live && b->calls > calls && !live->is_final ? live : last;
    }
    return last;
}

oc_case *oc_splice(const oc_generator *generator, const oc_case *first, const oc_case *second,
                   oc_rng *rng)
{
    g_autoptr(GArray) symbols = oc_case_symbols(first), others = oc_case_symbols(second);
    if (symbols->len > 0 || others->len > 0)
        return NULL;
    g_autoptr(oc_case) c = oc_case_new();
    g_autoptr(GPtrArray) pool = g_ptr_array_new();
    oc_builder b = {generator, c, rng, OC_F32, true, pool};
    oc_live *graft = copy_case(&b, first, NULL);
    if (!graft)
        return NULL;
    graft->is_read = false;
    return copy_case(&b, second, graft) && graft->is_read && oc_builder_finish(&b)
               ? g_steal_pointer(&c)
               : NULL;
}
