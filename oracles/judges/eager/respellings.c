#include "oracles/judges/eager/respellings.h"

#include "cases/rules/ruling.h"
#include "oracles/judges/eager/siblings.h"
#include "oracles/lanes/respelling.h"

#include <string.h>

enum {
    MOST_INPUTS_ALONE = 8,
    MOST_LOOPED = 160,
    MOST_ROWS = 9,
    MOST_REPEATED = 2048,
    FEWEST_FOR_THREADS = 48,
    GRAIN_SIZE = 32768,
};

/* What the choices below ask about the calls. */
typedef struct {
    const oc_plan *plan;
    const oc_request *claim;
    const oc_observation *real;
    GPtrArray *tensors, *list;
    const oc_op *op; /* the last */
    bool is_single, is_pointwise, writes, has_gradients;
    bool reads_storage;    /* the layout of an input is part of what the calls mean */
    bool has_fixed_layout; /* the rule allows some input only in certain layouts */
    int64_t most_elements;
} calls;

#define ADD(of, ...) g_ptr_array_add((of)->list, (char *)oc_respelling_new(__VA_ARGS__))

static oc_tensor *input_at(const GPtrArray *tensors, guint index)
{
    return ((oc_value *)tensors->pdata[index])->tensor;
}

static oc_dtype_class class_of(const oc_tensor *tensor)
{
    return oc_dtype_describe(tensor->dtype)->class;
}

static bool addresses_storage(const oc_catalog *catalog, const oc_op *op)
{
    /* The functional form of an operator such as resize_ reads the storage as that one does. */
    const char *overload = strrchr(op->name, '.');
    g_autofree char *name = g_strdup_printf("%.*s_.default", (int)(overload - op->name), op->name);
    const oc_op *in_place = oc_op_is_view(op) ? NULL : oc_catalog_find(catalog, name);
    op = in_place && oc_op_has_tag(in_place, "inplace_view") ? in_place : op;
    return oc_op_has_tag(op, "inplace_view") || oc_op_find_parameter(op, "storage_offset") >= 0 ||
           (oc_op_find_parameter(op, "size") >= 0 && oc_op_find_parameter(op, "stride") >= 0);
}

/* False where the catalog lacks an operator. */
static bool read_calls(calls *of)
{
    g_autoptr(GPtrArray) listed = oc_case_collect(of->claim->c, OC_VALUE_CALL);
    guint count = of->claim->calls ? (guint)of->claim->calls : listed->len;
    for (guint i = 0; i < count; i++) {
        if (!(of->op = oc_catalog_find(of->plan->catalog, ((oc_value *)listed->pdata[i])->text)))
            return false;
        of->writes |= oc_op_writes(of->op);
        of->reads_storage |= addresses_storage(of->plan->catalog, of->op);
    }
    of->is_single = listed->len == 1 && !of->claim->c->returns;
    of->is_pointwise = of->is_single && oc_op_has_tag(of->op, "pointwise");
    /* Whether a reshape is a view, and so sees a write, depends on the layout. */
    of->reads_storage |= of->writes && count > 1;
    for (guint i = 0; i < of->tensors->len; i++) {
        const oc_tensor *input = input_at(of->tensors, i);
        of->has_gradients |= input->grad;
        of->reads_storage |= input->base != NULL;
        of->most_elements = MAX(of->most_elements, oc_layout_numel(&input->layout));
    }
    return of->op != NULL;
}

/* Rules know which operators take only some layouts. */
static bool may_have_gaps(const calls *of, guint index)
{
    g_autoptr(oc_case) other = oc_case_copy(of->claim->c);
    g_autoptr(GPtrArray) tensors = oc_case_collect(other, OC_VALUE_TENSOR);
    oc_layout *layout = &input_at(tensors, index)->layout;
    oc_layout_set_default_strides(layout);
    for (int d = 0; d < layout->rank; d++)
        layout->stride[d] = layout->stride[d] * 2 + (d + 1 < layout->rank);
    g_autoptr(oc_ruling) ruling = oc_rule_on(of->plan->rules, other, of->claim->calls,
                                             oc_device_type(of->claim->target.device));
    return !oc_ruling_refuses(ruling);
}

static bool is_plain(const oc_tensor *input)
{
    return oc_layout_has_default_strides(&input->layout) && input->layout.offset == 0 &&
           !input->conj && !input->neg;
}

static void add_layouts_of_input(calls *of, guint index, bool is_free)
{
    const oc_tensor *input = input_at(of->tensors, index);
    int64_t numel = oc_layout_numel(&input->layout);
    int rank = input->layout.rank;
    bool has_order = is_free && numel > 1;
    const struct {
        const char *style;
        bool applies;
    } styles[] = {
        {"transposed", has_order && rank > 1},
        {"channels-last", has_order && rank > 3},
        {"strided", has_order},
        {"sliced", has_order && rank > 1},
        {"shifted", is_free && numel > 0},
        {"expanded", has_order && input->fill && !of->writes},
        {"conjugated", numel > 0 && class_of(input) == OC_CLASS_COMPLEX && !input->conj},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(styles); i++)
        if (styles[i].applies)
            ADD(of, "'in_layout', %u, '%s'", index, styles[i].style);
}

static void add_layouts(calls *of)
{
    guint odd = 0;
    int rank = 0;
    for (guint i = 0; i < of->tensors->len; i++) {
        odd += !is_plain(input_at(of->tensors, i));
        rank = MAX(rank, input_at(of->tensors, i)->layout.rank);
    }
    /* The plainest come first, since those say which side is wrong. */
    guint alone = MIN(of->tensors->len, MOST_INPUTS_ALONE);
    for (guint i = 0; i < alone; i++)
        if (!is_plain(input_at(of->tensors, i)))
            ADD(of, "'in_layout', %u, 'contiguous'", i);
    if (odd > of->list->len || odd > 1)
        ADD(of, "'all_in_layout', 'contiguous'");
    if (of->real->outcome != OC_RETURNED)
        return;
    for (guint i = 0; i < alone; i++) {
        bool is_free = may_have_gaps(of, i);
        of->has_fixed_layout |= !is_free;
        add_layouts_of_input(of, i, is_free);
    }
    /* Fast paths ask that all operands have one layout. */
    if (!of->has_fixed_layout && alone > 1 && rank > 1)
        ADD(of, "'all_in_layout', '%s'", rank > 3 ? "channels-last" : "transposed");
    static const char *const styles[] = {"transposed", "channels-last", "strided", "expanded"};
    for (size_t i = 0; of->real->gradients.count > 0 && !of->writes && i < G_N_ELEMENTS(styles);
         i++)
        ADD(of, "'with_gradient_in_layout', '%s'", styles[i]);
}

/* Few users ever meet the negative bit, so its defects must not stand in front of others. */
static void add_negations(calls *of)
{
    for (guint i = 0; i < MIN(of->tensors->len, MOST_INPUTS_ALONE); i++) {
        const oc_tensor *input = input_at(of->tensors, i);
        if (!oc_layout_is_empty(&input->layout) && class_of(input) >= OC_CLASS_FLOAT && !input->neg)
            ADD(of, "'in_layout', %u, 'negated'", i);
    }
}

static void add_sizes(calls *of)
{
    const oc_tensor *first = input_at(of->tensors, 0);
    int64_t numel = oc_layout_numel(&of->real->outputs[0].layout);
    if (!of->is_single || of->writes || of->has_gradients || numel == 0)
        return;
    if (of->is_pointwise) {
        if (numel > 1 && numel <= MOST_LOOPED)
            ADD(of, "'by_elements'");
        if (numel <= MOST_LOOPED)
            ADD(of, "'in_a_long_vector'");
        return;
    }
    if (class_of(first) != OC_CLASS_FLOAT || of->most_elements > MOST_REPEATED ||
        oc_op_is_view(of->op) || oc_layout_is_empty(&first->layout))
        return;
    if (first->layout.rank > 1 && first->layout.size[0] > 1 && first->layout.size[0] <= MOST_ROWS)
        ADD(of, "'by_rows'");
    for (int d = 0; d < first->layout.rank; d++)
        if (first->layout.size[d] == 1)
            ADD(of, "'among_copies', %d", d);
}

static void add_vmap(calls *of)
{
    for (int p = 0; p < of->op->parameter_count; p++)
        if (of->op->parameters[p].is_written && (p > 0 || of->op->parameters[p].is_list))
            return;
    if (of->most_elements > MOST_REPEATED || oc_op_has_tag(of->op, "dynamic_output_shape") ||
        strstr(of->op->name, "._foreach_"))
        return;
    ADD(of, "'under_vmap', 'every input', 0");
    int dim = of->has_fixed_layout ? 0 : -1;
    ADD(of, "'under_vmap', 'input 0', %d", dim);
    if (of->tensors->len > 1 && !of->writes)
        ADD(of, "'under_vmap', 'all but input 0', %d", dim);
}

/* A narrow dtype wraps a scalar around that it cannot hold, and a wide one does not. */
static bool holds_every_scalar(const calls *of, oc_dtype dtype)
{
    const oc_dtype_info *info = oc_dtype_describe(dtype);
    int64_t limit = INT64_C(1) << (8 * info->bytes - info->is_signed);
    g_autoptr(GPtrArray) scalars = oc_case_collect(of->claim->c, OC_VALUE_INT);
    bool is_held = true;
    for (guint i = 0; i < scalars->len; i++) {
        int64_t scalar = ((const oc_value *)scalars->pdata[i])->integer;
        is_held &= scalar < limit && scalar >= (info->is_signed ? -limit : 0);
    }
    return is_held;
}

static void add_wide_dtypes(calls *of)
{
    bool has_narrow_float = false, has_float = false, has_other_integer = false;
    const oc_tensor *first = input_at(of->tensors, 0);
    for (guint i = 0; i < of->tensors->len; i++) {
        const oc_tensor *input = input_at(of->tensors, i);
        has_float |= class_of(input) >= OC_CLASS_FLOAT;
        has_narrow_float |=
            class_of(input) >= OC_CLASS_FLOAT && input->dtype != OC_F64 && input->dtype != OC_C128;
        /* That is the key of a generator, which draws other bits for a wider dtype. */
        if (input->dtype == OC_U64 && has_float)
            return;
        has_other_integer |= class_of(input) == OC_CLASS_INT && input->dtype != first->dtype;
    }
    oc_dtype result;
    bool gives_floats = oc_dtype_from_name(of->real->outputs[0].dtype, &result) &&
                        oc_dtype_describe(result)->class >= OC_CLASS_FLOAT;
    if (has_narrow_float)
        ADD(of, "'in_wide_dtypes', '%s', 0", of->is_pointwise && gives_floats ? "float64" : "");
    else if (of->is_single && !has_float && class_of(first) == OC_CLASS_INT &&
             oc_dtype_describe(first->dtype)->bytes < 8 &&
             !(of->is_pointwise && has_other_integer) && holds_every_scalar(of, first->dtype))
        ADD(of, "'in_wide_dtypes', 'int64', 0");
}

static void add_kernels(calls *of)
{
    if (oc_op_is_view(of->op) || of->most_elements == 0)
        return;
    if (g_str_equal(of->claim->target.device, "cpu") &&
        of->most_elements >= (of->is_pointwise ? GRAIN_SIZE : FEWEST_FOR_THREADS))
        ADD(of, "'on_other_threads'");
    ADD(of, "'without_libraries'");
}

static bool returns_only_tensors(const oc_observation *real)
{
    for (int i = 0; i < real->output_count; i++)
        if (!real->outputs[i].element_bytes || !real->outputs[i].layout.stride)
            return false;
    return real->outcome == OC_RETURNED && real->output_count > 0;
}

GPtrArray *oc_respellings_list(const oc_plan *plan, const oc_request *claim,
                               const oc_observation *real)
{
    g_autoptr(GPtrArray) tensors = oc_case_collect(claim->c, OC_VALUE_TENSOR);
    calls of = {plan, claim, real, tensors, g_ptr_array_new()};
    /* A copy of a leaf may be written, and the leaf may not. */
    if (!read_calls(&of) || tensors->len == 0 || oc_observation_fact(real, "drew") ||
        (real->outcome != OC_RETURNED && of.writes && of.has_gradients))
        return of.list;
    if (!of.reads_storage)
        add_layouts(&of);
    if (real->outcome != OC_RETURNED)
        return of.list;
    if (of.is_single && !of.reads_storage)
        oc_siblings_list(plan->catalog, of.op, real, of.list);
    if (!of.reads_storage && returns_only_tensors(real)) {
        add_sizes(&of);
        add_vmap(&of);
        add_wide_dtypes(&of);
    }
    add_kernels(&of);
    if (!of.reads_storage)
        add_negations(&of);
    return of.list;
}

oc_request oc_respelled_request(const oc_request *claim, const char *respelling)
{
    return (oc_request){claim->c,
                        {oc_lane_yielding(OC_YIELDS_RESPELLINGS), claim->target.device},
                        .calls = claim->calls,
                        .respelling = respelling};
}

const char *oc_respelling_nudge(const char *in_wide_dtypes, int nudge)
{
    int length = (int)(strrchr(in_wide_dtypes, ',') - in_wide_dtypes);
    return oc_respelling_new("%.*s, %d", length - 1, in_wide_dtypes + 1, nudge);
}

bool oc_respelling_is_plainer(const char *respelling)
{
    static const char *const words[] = {"\"contiguous\"", "as_functional",  "as_loop",
                                        "by_elements",    "in_wide_dtypes", "without_libraries"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (strstr(respelling, words[i]))
            return true;
    return false;
}
