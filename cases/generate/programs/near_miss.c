#include "cases/generate/programs/near_miss.h"

#include "cases/generate/scale.h"
#include "cases/generate/strides.h"
#include "cases/model/call.h"
#include "cases/model/limits.h"
#include "cases/model/resize.h"
#include "cases/notation/notation.h"
#include "cases/rules/ruling.h"

#include <string.h>

enum { ATTEMPTS = 6, MOST_ELEMENTS = 1024, MOST_DIM = 3 };

typedef struct {
    const oc_catalog *catalog;
    oc_case *c;
    oc_rng *rng;
} draft;

/* One parameter of one call. */
typedef struct {
    oc_value *call;
    const oc_parameter *parameter;
    oc_value *value; /* NULL where the default applies */
} argument;

typedef bool argument_test(const oc_parameter *parameter, const oc_value *value);

/* Draws among the arguments that pass the test, and spells out a default. A pattern that names no
 * `alpha` may match a call that has one. */
static oc_value *pick_argument(const draft *d, argument_test *test)
{
    g_autoptr(GPtrArray) calls = oc_case_collect(d->c, OC_VALUE_CALL);
    argument chosen = {0};
    for (guint i = 0, seen = 0; i < calls->len; i++) {
        oc_value *call = calls->pdata[i];
        const oc_op *op = oc_catalog_find(d->catalog, call->text);
        oc_value **bound = oc_arena_array(d->c->arena, oc_value *, op->parameter_count);
        oc_call_bind(op, call, bound, NULL);
        for (int p = 0; p < op->parameter_count; p++)
            if (test(&op->parameters[p], bound[p] ? bound[p] : op->parameters[p].default_value) &&
                oc_rng_below(d->rng, (int)++seen) == 0)
                chosen = (argument){call, &op->parameters[p], bound[p]};
    }
    if (chosen.value || !chosen.call)
        return chosen.value;
    oc_value *added = oc_value_copy(d->c->arena, chosen.parameter->default_value);
    added->keyword = oc_arena_text(d->c->arena, chosen.parameter->name);
    oc_value **items = oc_arena_array(d->c->arena, oc_value *, chosen.call->count + 1);
    for (int i = 0; i < chosen.call->count; i++)
        items[i] = chosen.call->items[i];
    items[chosen.call->count++] = added;
    chosen.call->items = items;
    return added;
}

static oc_value *pick_input(const draft *d)
{
    g_autoptr(GPtrArray) inputs = oc_case_collect(d->c, OC_VALUE_TENSOR);
    return inputs->len ? inputs->pdata[oc_rng_below(d->rng, (int)inputs->len)] : NULL;
}

static bool has_integers(const oc_value *value)
{
    return value->kind == OC_VALUE_INT ||
           (value->kind == OC_VALUE_LIST && value->count && value->items[0]->kind == OC_VALUE_INT);
}

static bool is_dim(const oc_parameter *parameter, const oc_value *value)
{
    return oc_parameter_names_dims(parameter) && has_integers(value);
}

static void change_dim(const draft *d)
{
    oc_value *dims = pick_argument(d, is_dim);
    if (!dims)
        return;
    int place = oc_rng_below(d->rng, MAX(dims->count, 1));
    oc_value *dim = dims->count ? dims->items[place] : dims;
    int64_t other = oc_rng_between(d->rng, -2, MOST_DIM);
    /* A list that has the new dim already, as a permutation does, gets the two swapped. */
    for (int i = 0; i < dims->count; i++)
        if (dims->items[i]->integer == other)
            dims->items[i]->integer = dim->integer;
    dim->integer = other;
}

static bool is_scalar(const oc_parameter *parameter, const oc_value *value)
{
    bool is_flag = value->kind == OC_VALUE_BOOL && !parameter->is_keyword_only;
    return is_flag || value->kind == OC_VALUE_FLOAT ||
           (has_integers(value) && !oc_parameter_names_dims(parameter));
}

static void change_scalar(const draft *d)
{
    static const double reals[] = {0, 1, -1, 0.5, -0.5, 2, -2, 3};
    static const int steps[] = {-2, -1, -1, 1, 1, 2};
    oc_value *value = pick_argument(d, is_scalar);
    if (value && value->count)
        value = value->items[oc_rng_below(d->rng, value->count)];
    if (value && value->kind == OC_VALUE_FLOAT)
        value->real = oc_rng_pick(d->rng, reals);
    else if (value && value->kind == OC_VALUE_BOOL)
        value->integer = !value->integer;
    else if (value && ABS(value->integer / 2) < G_MAXINT)
        value->integer += oc_rng_pick(d->rng, steps);
}

static bool is_float(oc_dtype dtype)
{
    return oc_dtype_describe(dtype)->class == OC_CLASS_FLOAT;
}

static bool is_float_dtype(const oc_parameter *parameter, const oc_value *value)
{
    oc_dtype dtype;
    return parameter->type == OC_TYPE_DTYPE && value->kind == OC_VALUE_CONSTANT &&
           oc_dtype_from_torch_name(value->text, &dtype) && is_float(dtype);
}

/* Of an argument, of one input, or of all inputs that had the same. */
static void change_dtype(const draft *d)
{
    static const oc_dtype dtypes[] = {OC_F32, OC_F32, OC_F64, OC_F64, OC_BF16,
                                      OC_F16, OC_I64, OC_I32, OC_BOOL};
    oc_dtype dtype = oc_rng_pick(d->rng, dtypes);
    oc_value *input = pick_input(d);
    oc_value *named =
        is_float(dtype) && oc_rng_percent(d->rng, 40) ? pick_argument(d, is_float_dtype) : NULL;
    if (named)
        named->text = oc_dtype_describe(dtype)->torch_name;
    if (named || !input)
        return;
    oc_dtype old = input->tensor->dtype;
    bool changes_all = oc_rng_percent(d->rng, 50);
    g_autoptr(GPtrArray) inputs = oc_case_collect(d->c, OC_VALUE_TENSOR);
    for (guint i = 0; i < inputs->len; i++) {
        oc_tensor *tensor = ((oc_value *)inputs->pdata[i])->tensor;
        if (tensor == input->tensor || (changes_all && tensor->dtype == old))
            tensor->dtype = dtype;
    }
}

static void change_layout(const draft *d)
{
    oc_value *input = pick_input(d);
    if (input)
        oc_strides_apply(d->rng, &input->tensor->layout,
                         (oc_strides_style)oc_rng_below(d->rng, OC_STRIDES_COUNT));
}

static void replace_size(oc_tensor *tensor, int dim, int64_t size)
{
    tensor->layout.size[dim] = size;
    tensor->fill = tensor->data && tensor->data->count ? tensor->data->items[0] : tensor->fill;
    tensor->data = NULL;
    oc_layout_set_default_strides(&tensor->layout);
}

/* One input is broadcast along a dim or loses its first, or a size changes in all that have it. */
static void change_size(const draft *d)
{
    oc_value *input = pick_input(d);
    if (!input || input->tensor->layout.rank == 0)
        return;
    oc_layout *layout = &input->tensor->layout;
    int dim = oc_rng_below(d->rng, layout->rank), roll = oc_rng_below(d->rng, 4);
    if (roll == 0) {
        memmove(layout->size, layout->size + 1, sizeof *layout->size * (size_t)--layout->rank);
        if (layout->rank > 0)
            replace_size(input->tensor, 0, layout->size[0]);
        return;
    }
    if (roll == 1) {
        replace_size(input->tensor, dim, 1);
        return;
    }
    int64_t old = layout->size[dim], size = oc_rng_between(d->rng, 1, 9);
    g_autoptr(GPtrArray) inputs = oc_case_collect(d->c, OC_VALUE_TENSOR);
    for (guint i = 0; i < inputs->len; i++) {
        oc_tensor *tensor = ((oc_value *)inputs->pdata[i])->tensor;
        for (int other = 0; other < tensor->layout.rank; other++)
            if (tensor->layout.size[other] == old && (roll == 2 || other == dim))
                replace_size(tensor, other, size);
    }
}

static void insert_statement(oc_case *c, int place, const char *name, oc_value *value)
{
    oc_case_append(c, name, value);
    oc_statement added = c->statements[c->count - 1];
    memmove(c->statements + place + 1, c->statements + place,
            sizeof added * (size_t)(c->count - 1 - place));
    c->statements[place] = added;
}

/* The place of a statement that names one tensor and is not the last, or -1. */
static int pick_named(const draft *d, bool is_written)
{
    int chosen = -1;
    for (int s = 0, seen = 0; s < d->c->count - 1; s++) {
        const oc_value *value = d->c->statements[s].value;
        const oc_op *op =
            value->kind == OC_VALUE_CALL ? oc_catalog_find(d->catalog, value->text) : NULL;
        bool suits =
            op ? op->return_count == 1 && op->returns[0].type == OC_TYPE_TENSOR &&
                     !op->returns[0].is_list && !(is_written && oc_op_is_view(op))
               : is_written && value->tensor && !oc_layout_may_overlap(&value->tensor->layout);
        if (suits && d->c->statements[s].name && oc_rng_below(d->rng, ++seen) == 0)
            chosen = s;
    }
    return chosen;
}

static oc_value *name_of(const draft *d, int place)
{
    return oc_value_text(d->c->arena, OC_VALUE_NAME, d->c->statements[place].name);
}

static void add_user(const draft *d)
{
    oc_case *c = d->c;
    int place = pick_named(d, false);
    if (place < 0 || (!c->returns && !c->statements[c->count - 1].name))
        return;
    int count = c->returns ? c->returns->count : 1;
    oc_value *returns = oc_value_list(c->arena, count + 1);
    for (int i = 0; i < count; i++)
        returns->items[i] = c->returns ? c->returns->items[i] : name_of(d, c->count - 1);
    returns->items[count] = name_of(d, place);
    c->returns = returns;
}

/* Doubling rounds nothing, and shows through a normalisation where a shift would not. */
static void add_write(const draft *d)
{
    static const char op[] = "aten.mul_.Tensor";
    int place = pick_named(d, true);
    if (place < 0 || !oc_catalog_find(d->catalog, op))
        return;
    oc_value *write = oc_value_call(d->c->arena, op, 2);
    write->items[0] = name_of(d, place);
    write->items[1] = oc_value_int(d->c->arena, 2);
    insert_statement(d->c, (int)oc_rng_between(d->rng, place + 1, d->c->count - 1), NULL, write);
}

/* The matcher compares the calls and their users, and is often told to ignore numbers. So a changed
 * number is the likeliest to match still. NULL leaves the program as it is. */
static void (*const changes[])(const draft *) = {
    change_dim,    change_dim,    change_dim,    change_dim,   change_dim,   change_dim,
    change_scalar, change_scalar, change_scalar, change_dtype, change_dtype, change_size,
    change_size,   change_layout, add_user,      add_write,    NULL};

static bool is_small(const oc_case *c)
{
    g_autoptr(GPtrArray) inputs = oc_case_collect(c, OC_VALUE_TENSOR);
    for (guint i = 0; i < inputs->len; i++)
        if (oc_layout_numel(&((const oc_value *)inputs->pdata[i])->tensor->layout) > MOST_ELEMENTS)
            return false;
    return !oc_case_has_symbols(c, 's') && !oc_case_has_symbols(c, 'u');
}

/* Reading it back checks that listed values still suit their tensors. NULL where it is no use. */
static oc_case *check(const oc_generator *generator, const char *text)
{
    g_autoptr(oc_case) c = oc_case_parse(text, NULL);
    g_autoptr(oc_ruling) ruling = c ? oc_rule_on(generator->rules, c, 0, "cpu") : NULL;
    return ruling && !oc_ruling_refuses(ruling) && ruling->validity != OC_RULE_FAULT &&
                   !oc_returns_are_bulky(ruling->returns) &&
                   oc_limits_count_bytes(c) <= OC_BULKY_BYTES
               ? g_steal_pointer(&c)
               : NULL;
}

static oc_case *make_small(const oc_generator *generator, const oc_case *program, oc_rng *rng)
{
    oc_case *small = NULL;
    for (int attempt = 0; !small && attempt < ATTEMPTS; attempt++) {
        g_autoptr(oc_case) c = oc_case_copy(program);
        if (attempt > 0 || !is_small(c))
            oc_scale_case(c, generator->catalog, rng);
        g_autofree char *text = oc_case_print(c);
        small = check(generator, text);
    }
    return small;
}

oc_case *oc_near_miss_of(const oc_generator *generator, const oc_case *program, oc_rng *rng)
{
    g_autoptr(oc_case) small = make_small(generator, program, rng);
    g_autofree char *unchanged = small ? oc_case_print(small) : NULL;
    for (int round = 0; small && round < ATTEMPTS; round++) {
        void (*change)(const draft *) = oc_rng_pick(rng, changes);
        if (!change)
            break;
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            g_autoptr(oc_case) c = oc_case_copy(small);
            change(&(draft){generator->catalog, c, rng});
            g_autofree char *text = oc_case_print(c);
            oc_case *changed = g_str_equal(text, unchanged) ? NULL : check(generator, text);
            if (changed)
                return changed;
        }
    }
    return g_steal_pointer(&small);
}
