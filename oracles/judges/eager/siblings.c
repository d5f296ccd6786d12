#include "oracles/judges/eager/siblings.h"

#include "oracles/judges/metadata.h"
#include "oracles/lanes/respelling.h"

#include <string.h>

/* How the parameters of a form may differ from those of the operator. */
typedef enum { SAME, WITH_OUT, IN_LISTS, OUT_OF_LISTS, AS_TENSORS } change;

static int count_outs(const oc_op *op)
{
    int count = 0;
    for (int p = 0; p < op->parameter_count; p++)
        count += oc_parameter_is_out(&op->parameters[p]);
    return count;
}

static bool parameters_match(const oc_parameter *own, const oc_parameter *other, change how)
{
    if (how == AS_TENSORS && own->type == OC_TYPE_SCALAR && other->type == OC_TYPE_TENSOR)
        return !own->is_list && !other->is_list && g_str_equal(own->name, other->name);
    if (own->type != other->type || (own->is_optional && !other->is_optional))
        return false;
    if (how == IN_LISTS)
        return !own->is_list && other->is_list == (own->type == OC_TYPE_TENSOR);
    if (how == OUT_OF_LISTS)
        return !other->is_list;
    return own->is_list == other->is_list && g_str_equal(own->name, other->name);
}

static bool is_form(const oc_op *op, const oc_op *other, change how)
{
    int count = op->parameter_count - count_outs(op);
    if (other == op || count_outs(other) != (how == WITH_OUT ? op->return_count : 0) ||
        other->parameter_count - count_outs(other) != count)
        return false;
    for (int p = 0; p < count; p++)
        if (!parameters_match(&op->parameters[p], &other->parameters[p], how))
            return false;
    return true;
}

typedef struct {
    const oc_catalog *catalog;
    const oc_op *op;
    const char *space;
    GPtrArray *respellings;
} search;

/* Takes over `name`. */
static void add_form(const search *s, const char *function, char *name, change how)
{
    g_autofree char *prefix = g_strconcat(s->space, ".", name, ".", NULL);
    g_autoptr(GPtrArray) overloads = oc_catalog_overloads(s->catalog, prefix);
    g_free(name);
    for (guint i = 0; i < overloads->len; i++) {
        const oc_op *other = oc_catalog_find(s->catalog, overloads->pdata[i]);
        if (is_form(s->op, other, how)) {
            g_ptr_array_add(s->respellings,
                            (char *)oc_respelling_new("'%s', '%s'", function, other->name));
            return;
        }
    }
}

static char *without_suffix(const char *name, const char *suffix)
{
    return g_strndup(name, strlen(name) - strlen(suffix));
}

static bool returns_only_tensors(const oc_op *op, const oc_observation *real)
{
    for (int i = 0; i < op->return_count; i++)
        if (op->returns[i].is_list || i >= real->output_count || !real->outputs[i].dtype)
            return false;
    return op->return_count > 0;
}

static bool fits_first_input(const oc_op *op, const oc_observation *real)
{
    return op->return_count == 1 && real->before.count > 0 && !op->parameters[0].is_list &&
           op->parameters[0].type == OC_TYPE_TENSOR &&
           g_str_equal(real->before.items[0].dtype, real->outputs[0].dtype) &&
           oc_metadata_same_size(&real->before.items[0], &real->outputs[0]);
}

static void add_forms_of_functional(const search *s, const char *name, const oc_observation *real)
{
    if (oc_op_is_view(s->op))
        add_form(s, "as_sibling", g_strconcat(name, "_copy", NULL), SAME);
    else if (g_str_has_suffix(name, "_copy"))
        add_form(s, "as_sibling", without_suffix(name, "_copy"), SAME);
    if (!returns_only_tensors(s->op, real) || oc_op_is_view(s->op) || real->before.count == 0)
        return;
    if (fits_first_input(s->op, real))
        add_form(s, "as_in_place", g_strconcat(name, "_", NULL), SAME);
    if (real->gradients.count == 0 && !oc_observation_fact(real, "backward"))
        add_form(s, "as_out", g_strdup(name), WITH_OUT);
    bool have_one_size = true;
    for (int i = 1; i < real->before.count; i++)
        have_one_size &= oc_metadata_same_size(real->before.items, &real->before.items[i]);
    if (oc_op_has_tag(s->op, "pointwise") && have_one_size)
        add_form(s, "as_foreach", g_strconcat("_foreach_", name, NULL), IN_LISTS);
    add_form(s, "with_scalars_as_tensors", g_strdup(name), AS_TENSORS);
}

void oc_siblings_list(const oc_catalog *catalog, const oc_op *op, const oc_observation *real,
                      GPtrArray *respellings)
{
    g_auto(GStrv) parts = g_strsplit(op->name, ".", 3);
    const char *name = parts[1];
    search s = {catalog, op, parts[0], respellings};
    if (g_str_has_prefix(name, "_foreach_")) {
        if (count_outs(op) == 0)
            add_form(&s, "as_loop", g_strdup(name + strlen("_foreach_")), OUT_OF_LISTS);
    } else if (!oc_op_writes(op)) {
        add_forms_of_functional(&s, name, real);
    } else if (returns_only_tensors(op, real) && count_outs(op) == op->return_count) {
        add_form(&s, "as_functional", g_strdup(name), SAME);
    } else if (op->return_count == 1 && g_str_has_suffix(name, "_") &&
               op->parameters[0].is_written) {
        add_form(&s, "as_functional", without_suffix(name, "_"), SAME);
    }
}
