/* Writes a model in the rule language. The first place of a knob has its domain, and the others
 * refer to that place. */
#include "cases/learn/learn.h"
#include "cases/model/elements.h"
#include "cases/notation/notation.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_ROWS = 12, MOST_LISTED = 1024, ITEMS_A_LINE = 10 };

typedef struct {
    const oc_model *model;
    GString *out;
    int parameter; /* of the clause being written */
    bool draws;    /* within it, knobs with several places go by the names of draws */
    bool is_spellable;
} writer;

static void write_literal(writer *w, const oc_value *value)
{
    oc_dtype dtype;
    if (value->kind == OC_VALUE_CONSTANT) {
        bool is_dtype = oc_dtype_from_torch_name(value->text, &dtype);
        g_string_append(w->out, is_dtype ? oc_dtype_describe(dtype)->name : value->text);
    } else if (value->kind == OC_VALUE_COMPLEX) {
        g_string_append(w->out, "complexes()");
    } else {
        /* The language has no escapes. */
        for (const char *at = value->text; at && *at; at++)
            w->is_spellable &= g_ascii_isprint(*at) && *at != '\'' && *at != '\\';
        oc_value_print(w->out, value);
    }
}

static void write_name(writer *w, const oc_leaf *leaf)
{
    g_string_append(w->out, w->model->op->parameters[leaf->parameter].name);
    if (leaf->item != OC_WHOLE)
        g_string_append_printf(w->out, "[%d]", leaf->item);
}

static void write_place(writer *w, const oc_knob *knob, oc_place_in_call place)
{
    const oc_leaf *leaf = &w->model->leaves[place.leaf];
    write_name(w, leaf);
    if (knob->kind == OC_KNOB_DTYPE) {
        g_string_append(w->out, ".dtype");
        return;
    }
    bool has_batch = oc_model_find_knob(w->model, OC_KNOB_BATCH, place.leaf, 0);
    g_string_append_printf(w->out, ".size[%d]",
                           place.dim - (has_batch ? leaf->value->tensor->layout.rank : 0));
}

static void write_domain(writer *w, const oc_knob *knob)
{
    int64_t least = INT64_MAX;
    for (int i = 0; i < knob->setting_count; i++)
        least = MIN(least, knob->settings[i]->integer);
    if (knob->step > 1)
        g_string_append_printf(w->out, "at_least(%" PRId64 ", %" PRId64 ")", least, knob->step);
    else if (knob->step && least > 1)
        g_string_append_printf(w->out, "at_least(%" PRId64 ")", least);
    else if (knob->step)
        g_string_append(w->out, least ? "positive" : "extent");
    for (int i = 0; !knob->step && i < knob->setting_count; i++) {
        g_string_append(w->out, i ? " | " : "");
        if (knob->kind == OC_KNOB_DTYPE)
            g_string_append(w->out, oc_dtype_describe((oc_dtype)knob->settings[i]->integer)->name);
        else
            write_literal(w, knob->settings[i]);
    }
}

static bool starts_here(const writer *w, const oc_knob *knob)
{
    return w->model->leaves[knob->places[0].leaf].parameter == w->parameter;
}

/* A clause cannot name its own parameter, so places that it ties need a draw and a `require`. */
static bool is_tied_within(const writer *w, const oc_knob *knob)
{
    return knob->setting_count > 1 && knob->place_count > 1 && starts_here(w, knob) &&
           w->model->leaves[knob->places[1].leaf].parameter == w->parameter;
}

static void write_knob(writer *w, const oc_knob *knob)
{
    if (w->draws && is_tied_within(w, knob))
        g_string_append_printf(w->out, "tied_%d", (int)(knob - w->model->knobs));
    else if (starts_here(w, knob))
        write_domain(w, knob);
    else
        write_place(w, knob, knob->places[0]);
}

static void write_batch(writer *w, const oc_knob *batch)
{
    const oc_leaf *first = &w->model->leaves[batch->places[0].leaf];
    const oc_knob *size = oc_model_find_knob(w->model, OC_KNOB_SIZE, batch->places[0].leaf, 0);
    if (starts_here(w, batch)) {
        g_string_append(w->out, "list_of(");
        if (size)
            write_domain(w, size);
        else
            g_string_append_printf(w->out, "%" PRId64, first->value->tensor->layout.size[0]);
        g_string_append(w->out, ", ");
        write_domain(w, batch);
        g_string_append(w->out, ") + ");
        return;
    }
    int others = first->value->tensor->layout.rank - 1;
    write_name(w, first);
    g_string_append_printf(w->out, others ? ".size[:-%d] + " : ".size + ", others);
}

static void write_tensor(writer *w, int index)
{
    const oc_leaf *leaf = &w->model->leaves[index];
    const oc_tensor *tensor = leaf->value->tensor;
    const oc_knob *dtype = oc_model_find_knob(w->model, OC_KNOB_DTYPE, index, OC_WHOLE);
    const oc_knob *batch = oc_model_find_knob(w->model, OC_KNOB_BATCH, index, 0);
    g_string_append(w->out, "tensor(");
    if (dtype)
        write_knob(w, dtype);
    g_string_append_printf(w->out, "%s, ", dtype ? "" : oc_dtype_describe(tensor->dtype)->name);
    if (batch)
        write_batch(w, batch);
    g_string_append_c(w->out, '[');
    for (int first = batch != NULL, d = first; d < tensor->layout.rank; d++) {
        const oc_knob *size = oc_model_find_knob(w->model, OC_KNOB_SIZE, index, d);
        g_string_append(w->out, d > first ? ", " : "");
        if (size)
            write_knob(w, size);
        else
            g_string_append_printf(w->out, "%" PRId64, tensor->layout.size[d]);
    }
    g_string_append(w->out, leaf->must_be_contiguous ? "], layout='contiguous')" : "])");
}

static void write_leaf(writer *w, int index)
{
    const oc_value *value = w->model->leaves[index].value;
    const oc_knob *size = oc_model_find_knob(w->model, OC_KNOB_SIZE, index, OC_WHOLE);
    const oc_knob *literal = oc_model_find_knob(w->model, OC_KNOB_LITERAL, index, OC_WHOLE);
    if (value->tensor) {
        g_string_append(w->out, literal ? "None | " : "");
        write_tensor(w, index);
    } else if (size || literal) {
        write_knob(w, size ? size : literal);
    } else if (w->model->op->parameters[w->parameter].type == OC_TYPE_TENSOR &&
               value->kind != OC_VALUE_NONE) {
        g_string_append(w->out, "wrapped(");
        write_literal(w, value);
        g_string_append_c(w->out, ')');
    } else {
        write_literal(w, value);
    }
}

static void write_argument(writer *w)
{
    bool is_list = w->model->bound[w->parameter]->kind == OC_VALUE_LIST;
    g_string_append(w->out, is_list ? "[" : "");
    for (int i = 0; i < w->model->leaf_count; i++)
        if (w->model->leaves[i].parameter == w->parameter) {
            g_string_append(w->out, w->model->leaves[i].item > 0 ? ", " : "");
            write_leaf(w, i);
        }
    g_string_append(w->out, is_list ? "]" : "");
}

static void write_ties(writer *w, const oc_knob *knob)
{
    for (int i = 1; i < knob->place_count; i++) {
        if (w->model->leaves[knob->places[i].leaf].parameter != w->parameter)
            continue;
        g_string_append(w->out, "  require ");
        write_place(w, knob, knob->places[i]);
        g_string_append(w->out, " == ");
        write_place(w, knob, knob->places[0]);
        g_string_append_c(w->out, '\n');
    }
}

static void write_clause(writer *w)
{
    g_autoptr(GPtrArray) tied = g_ptr_array_new();
    for (int i = 0; i < w->model->knob_count; i++)
        if (is_tied_within(w, &w->model->knobs[i]))
            g_ptr_array_add(tied, (oc_knob *)&w->model->knobs[i]);
    g_string_append_printf(w->out, "  %s in %s", w->model->op->parameters[w->parameter].name,
                           tied->len ? "usually(" : "");
    write_argument(w);
    if (tied->len) {
        g_string_append(w->out, ",\n    ");
        for (guint i = 0; i < tied->len; i++)
            g_string_append_c(w->out, '[');
        w->draws = true;
        write_argument(w);
        for (guint i = 0; i < tied->len; i++) {
            g_string_append(w->out, "\n     for ");
            write_knob(w, tied->pdata[i]);
            g_string_append(w->out, " in [draw(");
            write_domain(w, tied->pdata[i]);
            g_string_append(w->out, ")]][0]");
        }
        w->draws = false;
    }
    g_string_append(w->out, tied->len ? ")\n" : "\n");
    for (guint i = 0; i < tied->len; i++)
        write_ties(w, tied->pdata[i]);
}

static void write_elements(writer *w, const oc_tensor *tensor, int64_t first, int64_t count)
{
    g_string_append_c(w->out, '[');
    for (int64_t i = 0; i < count; i++) {
        oc_value element = oc_tensor_element(tensor, 0, first + i);
        g_string_append(w->out, i == 0 ? "" : i % ITEMS_A_LINE ? ", " : ",\n    ");
        write_literal(w, &element);
    }
    g_string_append_c(w->out, ']');
}

static void write_reals(writer *w, double least, double most)
{
    if (least > most) {
        g_string_append(w->out, "unknown");
        return;
    }
    oc_real_print(g_string_append(w->out, "reals("), least);
    oc_real_print(g_string_append(w->out, ", "), most);
    g_string_append_c(w->out, ')');
}

/* Each column may range as in the example, and whole rows of that are drawn. */
static void write_rows(writer *w, const oc_leaf *leaf, const char *name)
{
    const oc_tensor *tensor = leaf->value->tensor;
    int64_t width = tensor->layout.size[tensor->layout.rank - 1];
    g_autofree char *rows =
        g_strdup_printf("for _ in range(%s.numel // %" PRId64 ")], [])", name, width);
    g_string_append_printf(w->out, "None if %s == None else usually(\n    sum([[", name);
    for (int64_t column = 0; column < width; column++) {
        oc_extent seen = oc_tensor_measure(tensor, column, width);
        g_string_append(w->out, column ? ",\n          " : "");
        write_reals(w, seen.least, seen.most);
    }
    g_string_append_printf(w->out, "] %s,\n    sum([draw(one_of([", rows);
    for (int64_t row = 0; row < MIN(oc_layout_numel(&tensor->layout) / width, MOST_ROWS); row++) {
        g_string_append(w->out, row ? ",\n          " : "\n          ");
        write_elements(w, tensor, row * width, width);
    }
    g_string_append_printf(w->out, "])) %s)", rows);
}

static void write_values(writer *w, const oc_leaf *leaf)
{
    const oc_tensor *tensor = leaf->value->tensor;
    const char *own = w->model->op->parameters[leaf->parameter].name;
    g_autofree char *name =
        leaf->item == OC_WHOLE ? g_strdup(own) : g_strdup_printf("%s_%d", own, leaf->item);
    if (leaf->item != OC_WHOLE)
        g_string_append_printf(w->out, "  let %s = %s[%d]\n", name, own, leaf->item);
    g_string_append_printf(w->out, "  values %s in ", name);
    if (leaf->holds == OC_HOLDS_INDICES) {
        g_string_append(w->out, "0..");
        write_place(w, leaf->bound, leaf->bound->places[0]);
        g_string_append(w->out, " - 1");
    } else if (leaf->holds == OC_HOLDS_ROWS) {
        write_rows(w, leaf, name);
    } else if (leaf->holds == OC_HOLDS_EXAMPLE) {
        w->is_spellable &= oc_layout_numel(&tensor->layout) <= MOST_LISTED;
        write_elements(w, tensor, 0, MIN(oc_layout_numel(&tensor->layout), MOST_LISTED));
    } else if (oc_dtype_describe(tensor->dtype)->class == OC_CLASS_INT) {
        g_string_append_printf(w->out, "%.0f..%.0f", MAX(leaf->least, -0x1p62),
                               MIN(leaf->most, 0x1p62));
    } else {
        g_string_append(w->out, "usually(unknown, ");
        write_reals(w, leaf->least, leaf->most);
        g_string_append_c(w->out, ')');
    }
    g_string_append_c(w->out, '\n');
}

char *oc_model_print_rule(const oc_model *model)
{
    const oc_op *op = model->op;
    g_autoptr(GString) out = g_string_new(NULL);
    g_string_append_printf(out, "rule %s\n", op->name);
    writer w = {model, out, .is_spellable = true};
    /* Integers may follow the dims of tensors. */
    for (int tensors = 1; tensors >= 0; tensors--)
        for (w.parameter = 0; w.parameter < op->parameter_count; w.parameter++) {
            oc_type type = op->parameters[w.parameter].type;
            bool is_placement =
                type == OC_TYPE_DEVICE || type == OC_TYPE_LAYOUT || type == OC_TYPE_OTHER;
            if ((type == OC_TYPE_TENSOR) == tensors && !is_placement)
                write_clause(&w);
        }
    for (int i = 0; i < model->leaf_count; i++)
        if (model->leaves[i].holds != OC_HOLDS_ANYTHING)
            write_values(&w, &model->leaves[i]);
    return w.is_spellable ? g_string_free(g_steal_pointer(&out), false) : NULL;
}
