/* Steps that drop calls, statements, outputs and the ties between inputs. */
#include "cases/model/aliasing.h"
#include "cases/reduce/draft.h"

static int count_uses(const oc_case *c, const char *name, oc_value **last_use)
{
    g_autoptr(GPtrArray) names = oc_case_collect(c, OC_VALUE_NAME);
    int uses = 0;
    for (guint i = 0; i < names->len; i++)
        if (g_strcmp0(((oc_value *)names->pdata[i])->text, name) == 0) {
            *last_use = names->pdata[i];
            uses++;
        }
    return uses;
}

static bool is_base(const oc_case *c, const char *name)
{
    g_autoptr(GPtrArray) tensors = oc_case_collect(c, OC_VALUE_TENSOR);
    for (guint t = 0; name && t < tensors->len; t++)
        if (g_strcmp0(oc_tensor_at(tensors, t)->base, name) == 0)
            return true;
    return false;
}

static void remove_statement(oc_case *c, int index)
{
    c->count--;
    for (int s = index; s < c->count; s++)
        c->statements[s] = c->statements[s + 1];
}

/* Drops the named values that nothing reads, and writes a tensor with one use in its place. */
static void tidy_and_submit(oc_drafting *d, oc_case *draft)
{
    for (int s = draft->count - 1; s >= 0; s--) {
        oc_statement *statement = &draft->statements[s];
        if (is_base(draft, statement->name))
            continue;
        oc_value *use = NULL;
        int uses = statement->name ? count_uses(draft, statement->name, &use) : -1;
        if (s == draft->count - 1 && !draft->returns) {
            statement->name = NULL;
        } else if (uses == 0) {
            remove_statement(draft, s);
        } else if (uses == 1 && statement->value->kind != OC_VALUE_CALL) {
            oc_value_replace(use, statement->value);
            remove_statement(draft, s);
        }
    }
    oc_draft_submit(d, draft);
}

static bool contains(const oc_value *tree, const oc_value *wanted)
{
    for (int i = 0; i < tree->count; i++)
        if (contains(tree->items[i], wanted))
            return true;
    return tree == wanted;
}

static void end_at_call(oc_drafting *d, guint index)
{
    oc_case *draft = oc_draft_begin(d, OC_TELLING, "the case ends with call %u", index + 1);
    if (!draft)
        return;
    oc_value *call = oc_draft_value(draft, OC_VALUE_CALL, index);
    int kept = 0;
    while (kept < draft->count && !contains(draft->statements[kept].value, call))
        kept++;
    call->keyword = NULL;
    draft->count = kept;
    draft->returns = NULL;
    oc_case_append(draft, NULL, call);
    tidy_and_submit(d, draft);
}

/* An observed tensor has no symbols, so its sizes get those that have the same value. */
static void adopt_symbols(const oc_drafting *d, oc_tensor *tensor)
{
    for (guint t = 0; t < d->tensors->len; t++) {
        const oc_tensor *source = oc_tensor_at(d->tensors, t);
        for (int from = 0; from < source->layout.rank; from++)
            for (int to = 0; to < tensor->layout.rank; to++)
                if (!tensor->symbol[to] && tensor->layout.size[to] == source->layout.size[from])
                    tensor->symbol[to] = source->symbol[from];
    }
}

/* `kind` and `index` place a call, or an item of one. */
static void turn_into_input(oc_drafting *d, oc_value_kind kind, guint index)
{
    const oc_value *value = oc_draft_value(d->c, kind, index);
    bool is_item = kind == OC_VALUE_ITEM;
    guint call;
    if (!g_ptr_array_find(d->calls, is_item ? oc_case_resolve(d->c, value->items[0]) : value,
                          &call) ||
        call == d->calls->len - 1)
        return;
    int item = is_item ? (int)value->integer : OC_WHOLE_RESULT;
    const char *what = is_item ? oc_arena_printf(d->names, "item %d", item) : "the result";
    oc_case *draft = oc_draft_begin(d, OC_TELLING, "%s of call %u is an input", what, call + 1);
    oc_value *input =
        draft ? d->judge->result_of(d->judge, d->c, (int)call, item, draft->arena) : NULL;
    if (!input) {
        oc_case_free(draft);
        return;
    }
    adopt_symbols(d, input->tensor);
    oc_value_replace(oc_draft_value(draft, kind, index), input);
    tidy_and_submit(d, draft);
}

static void bypass_call(oc_drafting *d, guint index)
{
    const oc_value *call = d->calls->pdata[index];
    if (call->count == 0 || call->items[0]->kind < OC_VALUE_TENSOR)
        return;
    oc_case *draft =
        oc_draft_begin(d, OC_TELLING, "call %u (%s) is left out", index + 1, call->text);
    if (!draft)
        return;
    oc_value *bypassed = oc_draft_value(draft, OC_VALUE_CALL, index);
    oc_value_replace(bypassed, bypassed->items[0]);
    tidy_and_submit(d, draft);
}

static void drop_or_inline_statement(oc_drafting *d, int index)
{
    const char *name = d->c->statements[index].name;
    oc_case *draft = oc_draft_begin(d, OC_QUIET, "statement %d is gone", index + 1);
    if (!draft)
        return;
    oc_value *use = NULL;
    if (name && count_uses(draft, name, &use) == 1)
        oc_value_replace(use, draft->statements[index].value);
    remove_statement(draft, index);
    tidy_and_submit(d, draft);
}

static void drop_output(oc_drafting *d, int index)
{
    oc_case *draft = oc_draft_begin(d, OC_TELLING, "output %d is not returned", index);
    if (!draft)
        return;
    oc_value_remove_item(draft->returns, index);
    tidy_and_submit(d, draft);
}

static void keep_output(oc_drafting *d, int index)
{
    oc_case *draft = oc_draft_begin(d, OC_QUIET, "only output %d is returned", index);
    if (!draft)
        return;
    draft->returns->items[0] = draft->returns->items[index];
    draft->returns->count = 1;
    tidy_and_submit(d, draft);
}

static void untie(oc_drafting *d, guint index)
{
    const oc_value *view = d->tensors->pdata[index];
    oc_case *draft = view->tensor->base
                         ? oc_draft_begin(d, OC_TELLING, "%s shares no storage with %s",
                                          oc_draft_name(d, view), view->tensor->base)
                         : NULL;
    if (!draft)
        return;
    oc_view_untie(draft->arena, draft, oc_draft_value(draft, OC_VALUE_TENSOR, index)->tensor,
                  OC_MOST_PINNED_ELEMENTS);
    tidy_and_submit(d, draft);
}

void oc_steps_calls(oc_drafting *d)
{
    guint calls = d->calls->len;
    for (int i = 0; d->c->returns && d->c->returns->count > 2 && i < d->c->returns->count; i++)
        keep_output(d, i);
    for (guint t = 0; t < d->tensors->len; t++)
        untie(d, t);
    for (guint k = 0; k < calls; k++)
        end_at_call(d, k);
    for (guint k = calls; k-- > 0;)
        turn_into_input(d, OC_VALUE_CALL, k);
    g_autoptr(GPtrArray) items = oc_case_collect(d->c, OC_VALUE_ITEM);
    for (guint i = 0; i < items->len; i++)
        turn_into_input(d, OC_VALUE_ITEM, i);
    for (guint k = 0; calls > 1 && k < calls; k++)
        bypass_call(d, k);
    for (int i = 0; d->c->returns && d->c->returns->count > 1 && i < d->c->returns->count; i++)
        drop_output(d, i);
    for (int s = 0; s < d->c->count - !d->c->returns; s++)
        drop_or_inline_statement(d, s);
}

/* With one operand and with two, for a call that returns its result and for one that writes it. */
static const char *const plain_calls[2][2] = {{"aten.neg.default", "aten.add.Tensor"},
                                              {"aten.neg_.default", "aten.copy_.default"}};

bool oc_is_plain_call(const char *op)
{
    for (int i = 0; i < 4; i++)
        if (g_str_equal(op, plain_calls[i / 2][i % 2]))
            return true;
    return false;
}

/* What is written comes first. */
static void list_operands(oc_value *owner, GPtrArray *operands)
{
    for (int i = 0; i < owner->count; i++) {
        oc_value *item = owner->items[i];
        if (item->kind == OC_VALUE_LIST)
            list_operands(item, operands);
        else if (item->kind >= OC_VALUE_TENSOR)
            g_ptr_array_insert(operands, g_strcmp0(item->keyword, "out") ? -1 : 0, item);
    }
}

static void make_plain(oc_drafting *d, guint index, const char *plain, guint count)
{
    oc_case *draft = oc_draft_begin(d, OC_QUIET, "call %u is %s", index + 1, plain);
    if (!draft)
        return;
    oc_value *call = oc_draft_value(draft, OC_VALUE_CALL, index);
    g_autoptr(GPtrArray) operands = g_ptr_array_new();
    list_operands(call, operands);
    oc_value *replacement = oc_value_call(draft->arena, plain, (int)MIN(count, operands->len));
    for (int i = 0; i < replacement->count; i++) {
        replacement->items[i] = operands->pdata[i];
        replacement->items[i]->keyword = NULL;
    }
    oc_value_replace(call, replacement);
    if (operands->len < count)
        oc_case_free(draft);
    else
        tidy_and_submit(d, draft);
}

void oc_steps_plain_calls(oc_drafting *d)
{
    for (guint k = d->calls->len; d->calls->len > 1 && k-- > 0;) {
        const oc_op *op =
            oc_catalog_find(d->judge->catalog, ((oc_value *)d->calls->pdata[k])->text);
        for (guint count = 1; op && !oc_op_is_view(op) && count <= 2; count++) {
            const char *plain = plain_calls[oc_op_writes(op)][count - 1];
            if (g_str_equal(op->name, plain))
                break;
            make_plain(d, k, plain, count);
        }
    }
}
