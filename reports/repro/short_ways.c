/* These follow probe/lanes/respelled.py, probe/layouts.py and probe/lanes/derivative.py. */
#include "reports/repro/short_ways.h"

#include "oracles/lanes/respelling.h"
#include "reports/repro/python.h"

#include <string.h>

static bool names(const char *respelling, const char *word)
{
    g_autofree char *quoted = g_strconcat("\"", word, "\"", NULL);
    return respelling && strstr(respelling, quoted);
}

static int last_number(const char *respelling)
{
    json_auto_t *items = json_loads(respelling, 0, NULL);
    for (size_t i = json_array_size(items); i-- > 0;)
        if (json_is_integer(json_array_get(items, i)))
            return (int)json_integer_value(json_array_get(items, i));
    return 0;
}

const char *oc_way_change(const char *respelling)
{
    static const char *const changes[][2] = {
        {"contiguous", "x.clone(memory_format=torch.contiguous_format)"},
        {"transposed", "x.mT.contiguous().mT"},
        {"channels-last", "x.movedim(1, -1).contiguous().movedim(-1, 1)"},
        {"strided", "torch.stack([x, torch.ones_like(x)], -1)[..., 0]"},
        {"sliced", "torch.cat([x, torch.ones_like(x[..., :1])], -1)[..., :-1]"},
        {"shifted", "torch.cat([x.new_ones(1), x.flatten()])[1:].view(x.shape)"},
        {"expanded", "x.flatten()[0].clone().expand(x.shape)"},
        {"conjugated", "x.conj().resolve_conj().conj()"},
        {"negated", "torch.complex(x, -x).conj().imag"},
        {"int64", "x.long()"},
        {"in_wide_dtypes", "x.to(torch.promote_types(x.dtype, torch.float64))"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++)
        if (names(respelling, changes[i][0]))
            return changes[i][1];
    return NULL;
}

bool oc_way_changes(const char *respelling, const oc_public_case *of, int place)
{
    if (place == OC_WHOLE || names(respelling, "with_gradient_in_layout"))
        return place == OC_WHOLE && names(respelling, "with_gradient_in_layout");
    const oc_tensor *input = oc_public_input(of, (guint)place);
    if (names(respelling, "in_layout"))
        return (int)g_array_index(of->used, guint, place) == last_number(respelling);
    if (names(respelling, "all_in_layout"))
        return input->layout.rank > (names(respelling, "channels-last") ? 2
                                     : names(respelling, "transposed")  ? 1
                                                                        : -1);
    if (names(respelling, "int64"))
        return input->dtype == oc_public_input(of, 0)->dtype;
    return names(respelling, "in_wide_dtypes") &&
           oc_dtype_describe(input->dtype)->class >=
               (names(respelling, "float64") ? OC_CLASS_INT : OC_CLASS_FLOAT);
}

static bool is_batched(const char *respelling, guint position)
{
    return names(respelling, "every input") || names(respelling, "input 0") == (position == 0);
}

/* What the respelling passes for one input, which is called X; or NULL for the input itself. */
static char *spell_argument(const oc_demo *demo, const oc_public_case *of, guint place)
{
    const char *respelling = demo->respelling;
    const oc_tensor *input = oc_public_input(of, place);
    const oc_layout *own = &input->layout, *first = &oc_public_input(of, 0)->layout;
    int dim = last_number(respelling);
    bool is_scaled =
        oc_dtype_describe(input->dtype)->class == OC_CLASS_FLOAT && !demo->has_backward;
    if (names(respelling, "under_vmap"))
        return !is_batched(respelling, g_array_index(of->used, guint, place))
                   ? NULL
                   : g_strdup_printf("torch.stack([%s], %d)",
                                     is_scaled ? "X / 2, X, X / 4" : "X.detach(), X, X.detach()",
                                     dim);
    if (names(respelling, "by_rows"))
        return own->rank == first->rank && own->rank && own->size[0] == first->size[0]
                   ? g_strdup("X[i:i + 1]")
                   : NULL;
    if (names(respelling, "among_copies"))
        return own->rank == first->rank && dim >= 0 && dim < own->rank && own->size[dim] == 1
                   ? g_strdup_printf("torch.cat([X] * 33, %d)", dim)
                   : NULL;
    if (own->rank == 0 && !g_str_equal(demo->size, "[]"))
        return NULL;
    return g_strdup_printf("X.expand(%s).flatten()%s", demo->size,
                           names(respelling, "by_elements") ? "[i:i + 1]" : ".repeat(264)");
}

char *oc_way_wrap(const oc_demo *demo, const oc_public_case *of)
{
    /* A stands for the arguments, D for their batched dims, and S for the size of the result. */
    static const char *const calls[][2] = {
        {"under_vmap", "torch.vmap(f, (D))(A)[1]"},
        {"by_rows", "torch.cat([f(A) for i in range(len(x0))])"},
        {"among_copies", "f(A)[tuple(map(slice, S))]"},
        {"by_elements", "torch.cat([f(A) for i in range(torch.Size(S).numel())]).view(S)"},
        {"in_a_long_vector", "f(A)[:torch.Size(S).numel()].view(S)"},
    };
    size_t row = 0;
    while (row < G_N_ELEMENTS(calls) && !names(demo->respelling, calls[row][0]))
        row++;
    if (row == G_N_ELEMENTS(calls) || !demo->size || of->used->len == 0)
        return NULL;
    g_autoptr(GString) arguments = g_string_new(NULL), dims = g_string_new(NULL);
    for (guint place = 0; place < of->used->len; place++) {
        g_autofree char *argument = spell_argument(demo, of, place),
                        *name = g_strdup_printf("x%u", place);
        g_string_append_printf(arguments, "%s%s", place ? ", " : "", argument ? argument : "X");
        g_string_replace(arguments, "X", name, 0);
        g_string_append_printf(dims, argument ? "%s%d" : "%sNone", place ? ", " : "",
                               last_number(demo->respelling));
    }
    g_string_append(dims, of->used->len == 1 ? "," : "");
    g_autofree char *sized = g_strconcat("(", demo->size, ")", NULL);
    GString *call = g_string_new(calls[row][1]);
    g_string_replace(call, "(S)", sized, 0);
    g_string_replace(call, " S)", sized + 1, 0);
    g_string_replace(call, "D", dims->str, 0);
    g_string_replace(call, "A", arguments->str, 0);
    return g_string_free(call, false);
}

#define LIBRARIES "torch.backends.mkldnn.enabled = torch.backends.cudnn.enabled = "
#define NNPACK "; torch.backends.nnpack.set_flags"

const char *oc_way_switch(const oc_demo *demo, oc_ways way)
{
    if (names(demo->respelling, "on_other_threads"))
        return way == OC_FIRST_WAY ? "torch.set_num_threads(1)" : "torch.set_num_threads(3)";
    if (!names(demo->respelling, "without_libraries"))
        return NULL;
    /* Only convolutions use NNPACK, and they turn to it once oneDNN is off. */
    if (strstr(demo->case_text, "conv"))
        return way == OC_FIRST_WAY ? LIBRARIES "True" NNPACK "(True)"
                                   : LIBRARIES "False" NNPACK "(False)";
    return way == OC_FIRST_WAY ? LIBRARIES "True" : LIBRARIES "False";
}

#define BACKWARD "torch.autograd.functional.vjp(g, t, create_graph=True)[1]"
#define FORWARD "torch.func.jvp(g, (t,), (torch.ones_like(t),))[1]"

const char *oc_way_derivative(const char *respelling, bool is_inner)
{
    switch (oc_respelling_family(respelling)) {
    case OC_FAMILY_BACKWARD:
        return is_inner ? NULL : BACKWARD;
    case OC_FAMILY_FORWARD:
        return is_inner ? NULL : FORWARD;
    case OC_FAMILY_REVERSE_OVER_REVERSE:
        return BACKWARD;
    case OC_FAMILY_FORWARD_OVER_REVERSE:
        return is_inner ? "torch.func.grad(g)(t)" : FORWARD;
    case OC_FAMILY_FORWARD_OVER_FORWARD:
        return FORWARD;
    default:
        return NULL;
    }
}

char *oc_way_backend(const oc_demo *demo)
{
    const oc_lane *lane = oc_lane_find(demo->lane);
    if (!lane || !lane->backend)
        return g_strdup("");
    g_autofree char *dumped = json_object_size(demo->options) ? json_dumps(demo->options, 0) : NULL,
                    *options = oc_python_text(dumped);
    return dumped ? g_strdup_printf(", backend=\"%s\", options=__import__(\"json\").loads(%s)",
                                    lane->backend, options)
                  : g_strdup_printf(", backend=\"%s\"", lane->backend);
}

char *oc_way_dynamic_shapes(const oc_public_case *of)
{
    GString *shapes = g_string_new(", dynamic_shapes=[");
    for (guint place = 0; place < of->used->len; place++) {
        const oc_tensor *input = oc_public_input(of, place);
        g_string_append(shapes, place ? ", {" : "{");
        for (int d = 0; d < input->layout.rank; d++)
            if (input->symbol[d] > 0)
                g_string_append_printf(shapes, "%s%d: torch.export.Dim.AUTO",
                                       g_str_has_suffix(shapes->str, "{") ? "" : ", ", d);
        g_string_append_c(shapes, '}');
    }
    g_string_append_c(shapes, ']');
    return g_string_free(strstr(shapes->str, "AUTO") ? shapes : g_string_truncate(shapes, 0),
                         false);
}
