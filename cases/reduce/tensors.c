/* Steps that simplify the layouts, dtypes and values of tensors. */
#include "cases/notation/notation.h"
#include "cases/reduce/draft.h"

enum { MOST_FILLS_TRIED = 4 };

typedef struct {
    void (*edit)(oc_tensor *tensor);
    oc_voice voice;
    const char *words;
} tensor_edit;

static void make_contiguous(oc_tensor *tensor)
{
    oc_layout_set_default_strides(&tensor->layout);
}

static void clear_offset(oc_tensor *tensor)
{
    tensor->layout.offset = 0;
}

static void shorten_offset(oc_tensor *tensor)
{
    tensor->layout.offset = MIN(tensor->layout.offset, 1);
}

static void clear_lazy_bits(oc_tensor *tensor)
{
    tensor->conj = tensor->neg = false;
}

static void clear_grad(oc_tensor *tensor)
{
    tensor->grad = false;
}

static void make_plain(oc_tensor *tensor)
{
    make_contiguous(tensor);
    clear_offset(tensor);
    clear_lazy_bits(tensor);
    clear_grad(tensor);
}

static void densify(oc_tensor *tensor)
{
    if (!oc_layout_has_default_strides(&tensor->layout))
        oc_tensor_make_dense(tensor);
}

static void clear_values(oc_tensor *tensor)
{
    oc_tensor_clear_values(tensor);
    tensor->seed = OC_SEED_BY_POSITION;
}

static void edit_all(oc_drafting *d, tensor_edit how)
{
    oc_case *draft = oc_draft_begin(d, how.voice, "every tensor %s", how.words);
    if (!draft)
        return;
    g_autoptr(GPtrArray) tensors = oc_case_collect(draft, OC_VALUE_TENSOR);
    for (guint t = 0; t < tensors->len; t++)
        how.edit(oc_tensor_at(tensors, t));
    oc_draft_submit(d, draft);
}

static void edit_each(oc_drafting *d, tensor_edit how)
{
    for (guint t = 0; t < d->tensors->len; t++) {
        oc_case *draft = oc_draft_begin(d, how.voice, "%s %s",
                                        oc_draft_name(d, d->tensors->pdata[t]), how.words);
        if (draft) {
            how.edit(oc_draft_value(draft, OC_VALUE_TENSOR, t)->tensor);
            oc_draft_submit(d, draft);
        }
    }
}

void oc_steps_layouts(oc_drafting *d)
{
    static const tensor_edit edits[] = {
        {make_contiguous, OC_TELLING, "is contiguous"},
        {densify, OC_TELLING, "has no gaps or overlap"},
        {clear_offset, OC_TELLING, "has no offset"},
        {shorten_offset, OC_QUIET, "has offset 1"},
        {clear_lazy_bits, OC_TELLING, "has no conj or neg bit"},
        {clear_grad, OC_TELLING, "does not require grad"},
    };
    edit_all(d, (tensor_edit){make_plain, OC_QUIET, "is plain"});
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++)
        edit_each(d, edits[i]);
}

static bool is_simpler(oc_dtype dtype, oc_dtype than)
{
    return than != OC_F32 && than != dtype;
}

static void retype(oc_tensor *tensor, oc_dtype dtype)
{
    bool was_complex = oc_dtype_describe(tensor->dtype)->class == OC_CLASS_COMPLEX;
    if (was_complex && oc_dtype_describe(dtype)->class != OC_CLASS_COMPLEX) {
        clear_values(tensor);
        tensor->conj = false;
    }
    tensor->dtype = dtype;
}

/* With the dtype arguments that name it. */
static void retype_all(oc_drafting *d, oc_dtype from, oc_dtype to)
{
    const oc_dtype_info *old = oc_dtype_describe(from), *new = oc_dtype_describe(to);
    oc_case *draft = oc_draft_begin(d, OC_TELLING, "%s becomes %s", old->name, new->name);
    if (!draft)
        return;
    g_autoptr(GPtrArray) tensors = oc_case_collect(draft, OC_VALUE_TENSOR);
    g_autoptr(GPtrArray) constants = oc_case_collect(draft, OC_VALUE_CONSTANT);
    for (guint t = 0; t < tensors->len; t++)
        if (oc_tensor_at(tensors, t)->dtype == from)
            retype(oc_tensor_at(tensors, t), to);
    for (guint i = 0; i < constants->len; i++) {
        oc_value *constant = constants->pdata[i];
        if (g_str_equal(constant->text, old->torch_name))
            constant->text = new->torch_name;
    }
    oc_draft_submit(d, draft);
}

static void retype_one(oc_drafting *d, guint index, oc_dtype to)
{
    oc_case *draft =
        oc_draft_begin(d, OC_TELLING, "%s is %s", oc_draft_name(d, d->tensors->pdata[index]),
                       oc_dtype_describe(to)->name);
    if (!draft)
        return;
    retype(oc_draft_value(draft, OC_VALUE_TENSOR, index)->tensor, to);
    oc_draft_submit(d, draft);
}

/* Towards f32, or else the usual dtype of the class. */
void oc_steps_dtypes(oc_drafting *d)
{
    static const oc_dtype usual[] = {[OC_CLASS_BOOL] = OC_BOOL,
                                     [OC_CLASS_INT] = OC_I64,
                                     [OC_CLASS_FLOAT] = OC_F32,
                                     [OC_CLASS_COMPLEX] = OC_C64};
    for (guint t = 0; t < d->tensors->len; t++) {
        oc_dtype dtype = oc_tensor_at(d->tensors, t)->dtype;
        const oc_dtype goals[] = {OC_F32, usual[oc_dtype_describe(dtype)->class]};
        for (size_t g = 0; g < G_N_ELEMENTS(goals); g++)
            if (is_simpler(goals[g], dtype)) {
                retype_all(d, dtype, goals[g]);
                retype_one(d, t, goals[g]);
            }
    }
}

static void fill(oc_drafting *d, guint index, const oc_value *number)
{
    g_autoptr(GString) spelled = g_string_new(NULL);
    oc_value_print(spelled, number);
    oc_case *draft = oc_draft_begin(d, OC_QUIET, "%s is filled with %s",
                                    oc_draft_name(d, d->tensors->pdata[index]), spelled->str);
    if (!draft)
        return;
    oc_tensor *tensor = oc_draft_value(draft, OC_VALUE_TENSOR, index)->tensor;
    tensor->data = NULL;
    tensor->fill = oc_value_copy(draft->arena, number);
    oc_draft_submit(d, draft);
}

/* Default values are the simplest, then zeros, then one value, then a list. */
void oc_steps_data(oc_drafting *d)
{
    edit_all(d, (tensor_edit){clear_values, OC_QUIET, "has default values"});
    edit_each(d, (tensor_edit){clear_values, OC_TELLING, "has default values"});
    for (guint t = 0; t < d->tensors->len; t++) {
        const oc_tensor *tensor = oc_tensor_at(d->tensors, t);
        if (oc_tensor_has_values(tensor))
            fill(d, t, &(oc_value){OC_VALUE_INT});
        if (!tensor->data)
            continue;
        fill(d, t, &(oc_value){OC_VALUE_INT, .integer = 1});
        for (int i = 0; i < MIN(tensor->data->count, MOST_FILLS_TRIED); i++)
            fill(d, t, tensor->data->items[i]);
    }
}
