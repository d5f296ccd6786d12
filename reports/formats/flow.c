#include "reports/formats/flow.h"

#include "cases/model/aliasing.h"
#include "cases/notation/notation.h"
#include "oracles/findings/feedback.h"
#include "reports/formats/json.h"

#include <string.h>

enum { MOST_NODES = 60 };

typedef struct {
    const oc_case *c;
    GPtrArray *nodes; /* the inputs, and then the calls */
} graph;

static void list_sources(const graph *g, const oc_value *value, json_t *sources)
{
    guint place;
    value = oc_case_resolve(g->c, value);
    if (g_ptr_array_find(g->nodes, value, &place))
        json_array_append_new(sources, json_integer(place));
    else
        for (int i = 0; i < value->count; i++)
            list_sources(g, value->items[i], sources);
}

static json_t *describe_input(const graph *g, const oc_value *input)
{
    const oc_tensor *tensor = input->tensor;
    g_autoptr(GString) label = g_string_new(oc_dtype_describe(tensor->dtype)->name);
    oc_ints_print(label, tensor->layout.size, tensor->layout.rank);
    if (!oc_layout_has_default_strides(&tensor->layout))
        oc_ints_print(label, tensor->layout.stride, tensor->layout.rank);
    json_t *sources = json_array();
    if (tensor->base)
        list_sources(g, oc_input_owner(g->c, input), sources);
    return json_pack("{ss ss so}", "label", label->str, "role", "input", "from", sources);
}

static json_t *describe_call(const graph *g, const oc_value *call)
{
    json_t *sources = json_array();
    for (int i = 0; i < call->count; i++)
        list_sources(g, call->items[i], sources);
    g_auto(GStrv) names = g_strsplit(call->text, ".", 3);
    const char *name = names[g_strv_length(names) > 1];
    bool writes = oc_is_named_in_place(call->text + strcspn(call->text, ".")) ||
                  g_str_has_suffix(call->text, "out");
    return json_pack("{so ss so}", "label", oc_json_text(name), "role", writes ? "write" : "call",
                     "from", sources);
}

json_t *oc_flow_describe(const char *case_text)
{
    g_autoptr(oc_case) c = oc_case_parse(case_text, NULL);
    g_autoptr(GPtrArray) nodes = c ? oc_case_collect(c, OC_VALUE_TENSOR) : NULL,
                         calls = c ? oc_case_collect(c, OC_VALUE_CALL) : NULL;
    if (!c || calls->len < 2 || nodes->len + calls->len > MOST_NODES)
        return NULL;
    g_ptr_array_extend(nodes, calls, NULL, NULL);
    graph g = {c, nodes};
    json_t *described = json_array();
    for (guint i = 0; i < nodes->len; i++) {
        const oc_value *node = nodes->pdata[i];
        json_array_append_new(described, (node->tensor ? describe_input : describe_call)(&g, node));
    }
    return described;
}
