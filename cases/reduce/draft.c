#include "cases/reduce/draft.h"

#include "cases/model/elements.h"
#include "cases/notation/notation.h"
#include "cases/rules/ruling.h"

oc_tensor *oc_tensor_at(const GPtrArray *tensors, guint index)
{
    return ((oc_value *)tensors->pdata[index])->tensor;
}

oc_value *oc_draft_value(const oc_case *draft, oc_value_kind kind, guint index)
{
    g_autoptr(GPtrArray) values = oc_case_collect(draft, kind);
    return values->pdata[index];
}

void oc_value_replace(oc_value *value, const oc_value *replacement)
{
    const char *keyword = value->keyword;
    *value = *replacement;
    value->keyword = keyword;
}

void oc_value_remove_item(oc_value *list, int index)
{
    list->count--;
    for (int i = index; i < list->count; i++)
        list->items[i] = list->items[i + 1];
}

static const char *name_among_arguments(oc_drafting *d, const oc_value *call, const oc_value *value)
{
    for (int a = 0; a < call->count; a++) {
        const oc_value *argument = call->items[a];
        int item = argument->kind == OC_VALUE_LIST ? argument->count - 1 : -1;
        while (item >= 0 && argument->items[item] != value)
            item--;
        if (argument != value && item < 0)
            continue;
        const char *name = argument->keyword ? oc_arena_printf(d->names, "%s", argument->keyword)
                                             : oc_arena_printf(d->names, "argument %d", a);
        return item < 0 ? name : oc_arena_printf(d->names, "item %d of %s", item, name);
    }
    return NULL;
}

const char *oc_draft_name(oc_drafting *d, const oc_value *value)
{
    for (int s = 0; s < d->c->count; s++)
        if (d->c->statements[s].value == value && d->c->statements[s].name)
            return d->c->statements[s].name;
    for (guint k = 0; k < d->calls->len; k++) {
        const char *name = name_among_arguments(d, d->calls->pdata[k], value);
        if (name)
            return d->calls->len == 1 ? name
                                      : oc_arena_printf(d->names, "%s of call %u", name, k + 1);
    }
    g_autoptr(GString) spelled = g_string_new(NULL);
    oc_value_print(spelled, value);
    return oc_arena_text(d->names, spelled->str);
}

oc_case *oc_draft_begin(oc_drafting *d, oc_voice voice, const char *change, ...)
{
    if (d->has_ended)
        return NULL;
    va_list arguments;
    va_start(arguments, change);
    g_autofree char *words = g_strdup_vprintf(change, arguments);
    va_end(arguments);
    if (g_hash_table_contains(d->judge->tried, words))
        return NULL;
    d->change = oc_arena_text(d->names, words);
    d->voice = voice;
    return oc_case_copy(d->c);
}

/* Spells the same values in the shortest way. */
static void unpin(oc_tensor *tensor, int position)
{
    if (tensor->base)
        oc_tensor_clear_values(tensor);
    if (tensor->seed == position || oc_tensor_has_values(tensor) || tensor->base)
        tensor->seed = OC_SEED_BY_POSITION;
    const oc_value *data = tensor->data;
    if (!data)
        return;
    oc_tensor plain = *tensor;
    oc_tensor_clear_values(&plain);
    bool is_default = true, is_uniform = true;
    for (int i = 0; i < data->count && (is_default || is_uniform); i++) {
        oc_value element = oc_tensor_element(&plain, position, i);
        is_default &= oc_numbers_are_same(&element, data->items[i]);
        is_uniform &= oc_numbers_are_same(data->items[0], data->items[i]);
    }
    tensor->file = NULL;
    tensor->fill = is_uniform && !is_default ? data->items[0] : NULL;
    tensor->data = is_uniform || is_default ? NULL : tensor->data;
}

static bool offer(oc_drafting *d, oc_case *draft)
{
    g_autoptr(GPtrArray) tensors = oc_case_collect(draft, OC_VALUE_TENSOR);
    for (guint i = 0; i < tensors->len; i++)
        unpin(oc_tensor_at(tensors, i), (int)i);
    /* The parser knows what a sound case is: bound names, a call, values that fit their dtype. */
    g_autofree char *text = oc_case_print(draft);
    g_autoptr(oc_case) c = oc_case_parse(text, NULL);
    if (!c)
        return false;
    g_autoptr(oc_ruling) ruling =
        oc_rule_on(d->judge->rules, c, 0, d->judge->device ? d->judge->device : "cpu");
    return !oc_ruling_refuses(ruling) &&
           d->judge->offer(d->judge, &(oc_candidate){c, text, d->change, d->voice});
}

void oc_draft_submit(oc_drafting *d, oc_case *draft)
{
    d->has_ended = offer(d, draft);
    if (!d->has_ended)
        g_hash_table_add(d->judge->tried, g_strdup(d->change));
    oc_case_free(draft);
}

bool oc_steps_offer(oc_step_family family, const oc_case *c, oc_step_judge *judge)
{
    static void (*const families[OC_STEPS_COUNT])(oc_drafting *) = {
        [OC_STEPS_FLAGS] = oc_steps_flags,         [OC_STEPS_CALLS] = oc_steps_calls,
        [OC_STEPS_ARGUMENTS] = oc_steps_arguments, [OC_STEPS_SIZES] = oc_steps_sizes,
        [OC_STEPS_DIMS] = oc_steps_dims,           [OC_STEPS_LAYOUTS] = oc_steps_layouts,
        [OC_STEPS_DTYPES] = oc_steps_dtypes,       [OC_STEPS_SCALARS] = oc_steps_scalars,
        [OC_STEPS_DATA] = oc_steps_data,           [OC_STEPS_PLAIN_CALLS] = oc_steps_plain_calls,
    };
    g_autoptr(oc_case) pinned = oc_case_copy(c);
    g_autoptr(GPtrArray) tensors = oc_case_collect(pinned, OC_VALUE_TENSOR);
    g_autoptr(GPtrArray) calls = oc_case_collect(pinned, OC_VALUE_CALL);
    for (guint i = 0; i < tensors->len; i++)
        if (oc_tensor_at(tensors, i)->seed == OC_SEED_BY_POSITION)
            oc_tensor_at(tensors, i)->seed = i;
    oc_drafting d = {judge, pinned, tensors, calls, pinned->arena};
    families[family](&d);
    return d.has_ended;
}
