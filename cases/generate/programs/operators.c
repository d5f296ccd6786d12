#include "cases/generate/programs/operators.h"

#include <string.h>

enum { FEW = 12, NO_PART = OC_PART_COUNT };

static bool mentions(const char *text, const char *const *words)
{
    while (*words && !strstr(text, *words))
        words++;
    return *words != NULL;
}

#define MENTIONS(text, ...) mentions((text), (const char *const[]){__VA_ARGS__, NULL})

bool oc_op_is_discontinuous(const oc_op *op)
{
    return MENTIONS(op->name, "floor", "ceil", "round", "trunc", "fix", "frac", "sign", "sgn",
                    "mod", "remainder", "heaviside", "threshold", "shrink", "nextafter", "atan2",
                    "angle", "frexp", "_backward", ".eq_", ".ne_", ".lt_", ".le_", ".gt_", ".ge_",
                    "equal_", "less_", "greater_", "logical_", "hist", "unique", "nonzero");
}

bool oc_op_finds_places(const oc_op *op)
{
    return MENTIONS(op->name, ".argm", ".argsort") ||
           (op->return_count == 2 && !MENTIONS(op->name, "minmax", "softmax") &&
            MENTIONS(op->name, "max", "min.", "sort", "topk", "median"));
}

int oc_op_count_tensors(const oc_op *op)
{
    int tensors = 0;
    for (int p = 0; p < op->parameter_count; p++)
        tensors += op->parameters[p].type == OC_TYPE_TENSOR;
    return tensors;
}

static int part_of_write(const oc_op_rule *fitted, const char *family, bool is_pointwise)
{
    if (oc_parameter_is_out(&fitted->op->parameters[fitted->op->parameter_count - 1]))
        return is_pointwise && !fitted->is_foreach && fitted->op->return_count == 1 ? OC_PART_OUT
                                                                                    : NO_PART;
    if (fitted->is_foreach)
        return OC_PART_FOREACH_UPDATE;
    if (g_str_equal(family, "conversions"))
        return OC_PART_OVERWRITE;
    if (MENTIONS(family, "indexing", "scatter", "rearranging", "scans"))
        return OC_PART_INDEXED_UPDATE;
    return is_pointwise ? OC_PART_UPDATE : NO_PART;
}

static int part_of(const oc_op_rule *fitted)
{
    const oc_op *op = fitted->op;
    /* Tracing gives the lifting and detaching calls a meaning of their own. */
    if (op->parameter_count == 0 || op->parameters[0].type != OC_TYPE_TENSOR ||
        oc_op_has_tag(op, "nondeterministic_seeded") || oc_op_has_tag(op, "inplace_view") ||
        MENTIONS(op->name, "_backward", ".lift", ".detach", ".data.", "_inverse", "unique", "hist",
                 "quantile") ||
        (strstr(op->name, "._") && !fitted->is_foreach && !oc_op_has_tag(op, "core")))
        return NO_PART;
    g_autofree char *family = oc_rule_family(fitted->rule);
    bool is_pointwise = MENTIONS(family, "unary", "binary", "activations");
    if (oc_op_writes(op))
        return part_of_write(fitted, family, is_pointwise);
    if (oc_op_is_view(op))
        return OC_PART_VIEW;
    if (fitted->is_foreach || op->return_count == 0 || op->returns[0].type != OC_TYPE_TENSOR)
        return NO_PART;
    if (MENTIONS(op->name, "scatter", "index_put", "index_add", "index_copy", "_fill."))
        return OC_PART_SCATTER;
    static const struct {
        const char *family;
        oc_part part;
    } families[] = {{"conversions", OC_PART_COPY},     {"rearranging", OC_PART_REARRANGING},
                    {"reductions", OC_PART_REDUCTION}, {"sorting", OC_PART_REDUCTION},
                    {"indexing", OC_PART_GATHER},      {"scatter", OC_PART_GATHER},
                    {"joining", OC_PART_JOIN},         {"padding", OC_PART_LAYER},
                    {"normalization", OC_PART_LAYER},  {"pooling", OC_PART_LAYER},
                    {"matmul", OC_PART_LAYER},         {"scans", OC_PART_LAYER}};
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        if (g_str_equal(family, families[i].family))
            return (int)families[i].part;
    return is_pointwise ? OC_PART_POINTWISE : NO_PART;
}

oc_part oc_op_part(const oc_op_rule *fitted)
{
    return (oc_part)(fitted ? part_of(fitted) : NO_PART);
}

/* The compiler has code of its own for the first kind, and calls eager's kernel for most others. A
 * second operand is what can overlap the first. */
static int weight_of(const oc_op *op)
{
    if (oc_op_writes(op))
        return oc_op_count_tensors(op) == 2 ? 6 : 1;
    /* These must keep track of places: in a storage, or among the elements. */
    if (op->has_lowering &&
        (oc_op_finds_places(op) || MENTIONS(op->name, "strided.", "unfold", "slice", "select")))
        return 30;
    /* Models call these far more often than the rest. */
    if (oc_op_has_tag(op, "core") && MENTIONS(op->name, ".add.", ".mul.", ".sum.", ".mean.",
                                              ".amax.", ".where.", ".cat.", ".clone.", ".index."))
        return 40;
    if (oc_op_has_tag(op, "core"))
        return 12;
    return op->has_lowering ? 6 : op->is_composite ? 1 : 2;
}

/* Pointwise operators are many, and a compiler treats them all alike. A rare operator mostly fails
 * for reasons of its own, and that costs its whole graph. */
int oc_op_turns_in_programs(const oc_rulebook *rules, const oc_op *op)
{
    const oc_op_rule *fitted = oc_rulebook_find(rules, op->name);
    int part = oc_op_part(fitted);
    if (part == NO_PART || part == OC_PART_OUT)
        return 1;
    if (part == OC_PART_POINTWISE || part == OC_PART_UPDATE || part == OC_PART_FOREACH_UPDATE)
        return weight_of(op) > 2 ? 10 : 2;
    return weight_of(op) >= 30 ? 160 : weight_of(op) > 2 ? 64 : 6;
}

bool oc_op_is_fused(const oc_op_rule *fitted)
{
    int part = oc_op_part(fitted);
    return part == OC_PART_POINTWISE || part == OC_PART_REDUCTION || part == OC_PART_LAYER ||
           part == OC_PART_GATHER;
}

static void add_ops(GPtrArray *const *by_part, const GPtrArray *ops, const oc_rulebook *rules)
{
    for (guint i = 0; i < ops->len; i++) {
        const oc_op *op = ops->pdata[i];
        const oc_op_rule *fitted = oc_rulebook_find(rules, op->name);
        int part = oc_op_part(fitted);
        for (int k = part == NO_PART ? 0 : weight_of(op); k > 0; k--) {
            g_ptr_array_add(by_part[part], (oc_op_rule *)fitted);
            if (part == OC_PART_GATHER && oc_op_has_tag(op, "dynamic_output_shape"))
                g_ptr_array_add(by_part[OC_PART_MASKING], (oc_op_rule *)fitted);
        }
    }
}

static oc_program_ops *new_empty(void)
{
    oc_program_ops *ops = g_new(oc_program_ops, 1);
    for (int part = 0; part < OC_PART_COUNT; part++)
        ops->by_part[part] = g_ptr_array_new();
    return ops;
}

oc_program_ops *oc_program_ops_new(const oc_catalog *catalog, const oc_rulebook *rules,
                                   const GPtrArray *selected)
{
    oc_program_ops *ops = new_empty();
    g_autoptr(oc_program_ops) named = new_empty();
    add_ops(ops->by_part, oc_catalog_ops(catalog), rules);
    if (selected && selected->len <= FEW)
        add_ops(named->by_part, selected, rules);
    for (int part = 0; part < OC_PART_COUNT; part++) {
        const GPtrArray *own = named->by_part[part];
        for (guint i = 0, count = ops->by_part[part]->len; own->len > 0 && i < count; i++)
            g_ptr_array_add(ops->by_part[part], own->pdata[i % own->len]);
    }
    return ops;
}

void oc_program_ops_free(oc_program_ops *ops)
{
    for (int part = 0; ops && part < OC_PART_COUNT; part++)
        g_ptr_array_unref(ops->by_part[part]);
    g_free(ops);
}
