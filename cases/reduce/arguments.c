/* Steps that drop optional arguments and items of lists, and that simplify scalars. */
#include "cases/model/call.h"
#include "cases/notation/notation.h"
#include "cases/reduce/draft.h"

enum { EVERY = -1, MOST_LIST_ITEMS_TRIED = 16 };

/* Leaves out one parameter, or every one, where it has a default, and else passes None for it. */
static void omit(oc_drafting *d, oc_case *draft, guint index, const oc_op *op, int parameter)
{
    oc_value *call = oc_draft_value(draft, OC_VALUE_CALL, index);
    g_autofree oc_value **bound = g_new(oc_value *, op->parameter_count);
    oc_call_bind(op, call, bound, NULL);
    for (int p = 0; p < op->parameter_count; p++) {
        if (parameter != EVERY && p != parameter)
            continue;
        if (op->parameters[p].default_value)
            bound[p] = NULL;
        else if (op->parameters[p].is_optional)
            bound[p] = oc_value_new(draft->arena, OC_VALUE_NONE);
    }
    oc_value_replace(call, oc_call_build(draft->arena, op, bound));
    oc_draft_submit(d, draft);
}

static void omit_optional_arguments(oc_drafting *d, guint index)
{
    const oc_value *call = d->calls->pdata[index];
    const oc_op *op = oc_catalog_find(d->judge->catalog, call->text);
    g_autofree oc_value **bound = op ? g_new(oc_value *, op->parameter_count) : NULL;
    if (!op || !oc_call_bind(op, call, bound, NULL))
        return;
    oc_case *draft = oc_draft_begin(d, OC_QUIET, "call %u has no optional argument", index + 1);
    if (draft)
        omit(d, draft, index, op, EVERY);
    for (int p = op->parameter_count - 1; p >= 0; p--) {
        const oc_parameter *parameter = &op->parameters[p];
        if (!bound[p] || !(parameter->default_value || parameter->is_optional))
            continue;
        draft = oc_draft_begin(d, OC_TELLING, "%s is %s", oc_draft_name(d, bound[p]),
                               parameter->default_value ? "left out" : "None");
        if (draft)
            omit(d, draft, index, op, p);
    }
}

/* Lists of one length tend to run in step, as those of the foreach operators do. */
static void drop_item_of_each_list(oc_drafting *d, int length, int item)
{
    oc_case *draft = oc_draft_begin(d, OC_QUIET, "lists of %d lack item %d", length, item);
    if (!draft)
        return;
    g_autoptr(GPtrArray) lists = oc_case_collect(draft, OC_VALUE_LIST);
    for (guint i = 0; i < lists->len; i++)
        if (((oc_value *)lists->pdata[i])->count == length && lists->pdata[i] != draft->returns)
            oc_value_remove_item(lists->pdata[i], item);
    oc_draft_submit(d, draft);
}

static void drop_items(oc_drafting *d, guint index, const oc_value *list, int item, int count)
{
    oc_case *draft = oc_draft_begin(d, OC_QUIET, "%s lacks %d of %d items from item %d",
                                    oc_draft_name(d, list), count, list->count, item);
    if (!draft)
        return;
    oc_value *shorter = oc_draft_value(draft, OC_VALUE_LIST, index);
    while (count-- > 0)
        oc_value_remove_item(shorter, item);
    oc_draft_submit(d, draft);
}

void oc_steps_arguments(oc_drafting *d)
{
    for (guint k = 0; k < d->calls->len; k++)
        omit_optional_arguments(d, k);
    g_autoptr(GPtrArray) lists = oc_case_collect(d->c, OC_VALUE_LIST);
    for (guint i = 0; i < lists->len; i++) {
        const oc_value *list = lists->pdata[i];
        if (list->count < 2 || list == d->c->returns)
            continue;
        int half = list->count / 2;
        drop_items(d, i, list, half, list->count - half);
        drop_items(d, i, list, 0, half);
        for (int item = MIN(list->count, MOST_LIST_ITEMS_TRIED) - 1; item >= 0; item--) {
            drop_item_of_each_list(d, list->count, item);
            drop_items(d, i, list, item, 1);
        }
    }
}

static void set_scalar(oc_drafting *d, const oc_value *value, guint index, oc_voice voice,
                       oc_value simpler)
{
    g_autoptr(GString) spelled = g_string_new(NULL);
    oc_value_print(spelled, &simpler);
    oc_case *draft = oc_draft_begin(d, voice, "%s is %s", oc_draft_name(d, value), spelled->str);
    if (!draft)
        return;
    oc_value_replace(oc_draft_value(draft, value->kind, index), &simpler);
    oc_draft_submit(d, draft);
}

static bool is_argument(const oc_drafting *d, const oc_value *value)
{
    for (guint k = 0; k < d->calls->len; k++) {
        const oc_value *call = d->calls->pdata[k];
        for (int a = 0; a < call->count; a++)
            if (call->items[a] == value)
                return true;
    }
    return false;
}

static void simplify_integer(oc_drafting *d, const oc_value *value, guint index)
{
    int64_t n = value->integer;
    /* A list may hold sizes, where 0 would make an empty tensor. */
    bool stands_alone = is_argument(d, value);
    if (n != 0 && n != 1)
        set_scalar(d, value, index, stands_alone ? OC_TELLING : OC_QUIET,
                   (oc_value){OC_VALUE_INT, .integer = 1});
    if (n != 0 && stands_alone)
        set_scalar(d, value, index, n == 1 ? OC_TELLING : OC_QUIET, (oc_value){OC_VALUE_INT});
    if (n > 2 || n < -1)
        set_scalar(d, value, index, OC_QUIET, (oc_value){OC_VALUE_INT, .integer = n > 0 ? 2 : -1});
    if (n > 4 || n < -4)
        set_scalar(d, value, index, OC_QUIET, (oc_value){OC_VALUE_INT, .integer = n / 2});
}

static void simplify_scalar(oc_drafting *d, const oc_value *value, guint index)
{
    bool is_real = value->kind == OC_VALUE_FLOAT;
    if (value->kind == OC_VALUE_BOOL && value->integer) {
        set_scalar(d, value, index, OC_TELLING, (oc_value){OC_VALUE_BOOL});
    } else if (value->kind == OC_VALUE_INT && !value->symbol) {
        simplify_integer(d, value, index);
    } else if ((is_real && value->real != 1) || value->kind == OC_VALUE_COMPLEX) {
        set_scalar(d, value, index, OC_TELLING, (oc_value){OC_VALUE_FLOAT, .real = 1});
        if (!is_real || (value->real != 0.5 && value->real != 0))
            set_scalar(d, value, index, OC_QUIET, (oc_value){OC_VALUE_FLOAT, .real = 0.5});
    }
}

static void make_static(oc_drafting *d, oc_symbol symbol)
{
    oc_case *draft =
        symbol ? oc_draft_begin(d, OC_TELLING, "%s is static", oc_symbol_name(symbol)) : NULL;
    if (!draft)
        return;
    g_autoptr(GPtrArray) tensors = oc_case_collect(draft, OC_VALUE_TENSOR);
    g_autoptr(GPtrArray) integers = oc_case_collect(draft, OC_VALUE_INT);
    for (guint t = 0; t < tensors->len; t++) {
        oc_tensor *tensor = oc_tensor_at(tensors, t);
        for (int dim = 0; dim < tensor->layout.rank; dim++)
            tensor->symbol[dim] = tensor->symbol[dim] == symbol ? 0 : tensor->symbol[dim];
    }
    for (guint i = 0; i < integers->len; i++) {
        oc_value *integer = integers->pdata[i];
        integer->symbol = integer->symbol == symbol ? 0 : integer->symbol;
    }
    oc_draft_submit(d, draft);
}

void oc_steps_scalars(oc_drafting *d)
{
    for (guint t = 0; t < d->tensors->len; t++)
        for (int dim = 0; dim < oc_tensor_at(d->tensors, t)->layout.rank; dim++)
            make_static(d, oc_tensor_at(d->tensors, t)->symbol[dim]);
    for (oc_value_kind kind = OC_VALUE_BOOL; kind <= OC_VALUE_COMPLEX; kind++) {
        g_autoptr(GPtrArray) values = oc_case_collect(d->c, kind);
        for (guint i = 0; i < values->len; i++) {
            make_static(d, ((const oc_value *)values->pdata[i])->symbol);
            simplify_scalar(d, values->pdata[i], i);
        }
    }
}
