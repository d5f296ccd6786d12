/* Writes JSON by hand: Jansson has no NaN or infinity, and this runs several times a case. */
#include "oracles/protocol/request.h"

#include "cases/model/aliasing.h"
#include "cases/model/resize.h"
#include "cases/notation/notation.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    GString *out;
    const oc_case *c;
    GPtrArray *tensors, *calls;
} encoder;

static void encode_real(GString *out, double real)
{
    if (isnan(real))
        g_string_append(out, "NaN");
    else if (isinf(real))
        g_string_append(out, real > 0 ? "Infinity" : "-Infinity");
    else
        oc_real_print(out, real);
}

static void encode_text(GString *out, const char *text)
{
    g_string_append_c(out, '"');
    for (const unsigned char *letter = (const unsigned char *)text; *letter; letter++) {
        if (*letter < ' ' || *letter == '"' || *letter == '\\')
            g_string_append_printf(out, "\\u%04x", *letter);
        else
            g_string_append_c(out, (char)*letter);
    }
    g_string_append_c(out, '"');
}

static void encode_value(encoder *e, const oc_value *value);

static void encode_items(encoder *e, oc_value *const *items, int count)
{
    g_string_append_c(e->out, '[');
    for (int i = 0; i < count; i++) {
        if (i)
            g_string_append_c(e->out, ',');
        encode_value(e, items[i]);
    }
    g_string_append_c(e->out, ']');
}

static void encode_reference(encoder *e, const char *kind, GPtrArray *among, const oc_value *value)
{
    guint position = 0;
    g_ptr_array_find(among, value, &position);
    g_string_append_printf(e->out, "{\"%s\":%u}", kind, position);
}

static void encode_value(encoder *e, const oc_value *value)
{
    GString *out = e->out;
    value = oc_case_resolve(e->c, value);
    switch (value->kind) {
    case OC_VALUE_NONE:
    case OC_VALUE_NAME:
        g_string_append(out, "null");
        break;
    case OC_VALUE_BOOL:
        g_string_append(out, value->integer ? "true" : "false");
        break;
    case OC_VALUE_INT:
        if (value->symbol)
            g_string_append_printf(out, "{\"symbol\":\"%s\"}", oc_symbol_name(value->symbol));
        else
            g_string_append_printf(out, "%" PRId64, value->integer);
        break;
    case OC_VALUE_FLOAT:
        encode_real(out, value->real);
        break;
    case OC_VALUE_COMPLEX:
        g_string_append(out, "{\"complex\":[");
        encode_real(out, value->real);
        g_string_append_c(out, ',');
        encode_real(out, value->imaginary);
        g_string_append(out, "]}");
        break;
    case OC_VALUE_STRING:
        encode_text(out, value->text);
        break;
    case OC_VALUE_CONSTANT:
        g_string_append(out, "{\"constant\":");
        encode_text(out, value->text);
        g_string_append_c(out, '}');
        break;
    case OC_VALUE_LIST:
        encode_items(e, value->items, value->count);
        break;
    case OC_VALUE_TENSOR:
        encode_reference(e, "input", e->tensors, value);
        break;
    case OC_VALUE_CALL:
        encode_reference(e, "result", e->calls, value);
        break;
    case OC_VALUE_ITEM:
        g_string_append(out, "{\"item\":[");
        encode_value(e, value->items[0]);
        g_string_append_printf(out, ",%" PRId64 "]}", value->integer);
        break;
    }
}

static void encode_flag(GString *out, const char *name, bool is_set)
{
    if (is_set)
        g_string_append_printf(out, ",\"%s\":true", name);
}

static void encode_tensor_symbols(GString *out, const oc_tensor *tensor)
{
    g_string_append(out, ",\"symbols\":[");
    for (int d = 0; d < tensor->layout.rank; d++)
        g_string_append_printf(out, "%s\"%s\"", d ? "," : "",
                               tensor->symbol[d] ? oc_symbol_name(tensor->symbol[d]) : "");
    g_string_append(out, "],\"recipe\":[");
    oc_stride_step steps[OC_MAX_RANK];
    for (int i = 0, count = oc_tensor_stride_recipe(tensor, steps); i < count; i++) {
        g_string_append(out, i ? "," : "");
        oc_ints_print(out,
                      (int64_t[]){steps[i].dim, steps[i].inner, steps[i].factor, steps[i].padding,
                                  steps[i].remainder},
                      5);
    }
    g_string_append_c(out, ']');
    encode_flag(out, "has_default_strides", oc_layout_has_default_strides(&tensor->layout));
}

static void encode_tensor(encoder *e, const oc_value *input, int64_t position)
{
    const oc_tensor *tensor = input->tensor;
    GString *out = e->out;
    const oc_layout *layout = &tensor->layout;
    g_string_append_printf(out,
                           "{\"dtype\":\"%s\",\"offset\":%" PRId64 ",\"storage\":%" PRId64
                           ",\"seed\":%" PRId64 ",\"size\":",
                           oc_dtype_describe(tensor->dtype)->torch_name, layout->offset,
                           oc_layout_storage(layout),
                           tensor->seed == OC_SEED_BY_POSITION ? position : tensor->seed);
    oc_ints_print(out, layout->size, layout->rank);
    g_string_append(out, ",\"stride\":");
    oc_ints_print(out, layout->stride, layout->rank);
    if (tensor->base) {
        const oc_value *owner = oc_input_owner(e->c, input);
        g_string_append(out, ",\"base\":");
        encode_value(e, owner);
        encode_flag(out, "detached", oc_view_is_detached(tensor, owner->tensor));
    } else if (tensor->fill || tensor->data) {
        g_string_append(out, tensor->fill ? ",\"fill\":" : ",\"data\":");
        encode_value(e, tensor->fill ? tensor->fill : tensor->data);
    } else if (tensor->file) {
        encode_text(g_string_append(out, ",\"file\":"), tensor->file);
    }
    if (oc_tensor_has_symbols(tensor))
        encode_tensor_symbols(out, tensor);
    encode_flag(out, "grad", tensor->grad);
    encode_flag(out, "conj", tensor->conj);
    encode_flag(out, "neg", tensor->neg);
    encode_flag(out, "stays_on_cpu", tensor->stays_on_cpu);
    g_string_append_c(out, '}');
}

static void encode_call(encoder *e, const oc_value *call)
{
    int positional = 0;
    while (positional < call->count && !call->items[positional]->keyword)
        positional++;
    g_string_append_c(e->out, '[');
    encode_text(e->out, call->text);
    g_string_append_c(e->out, ',');
    encode_items(e, call->items, positional);
    g_string_append(e->out, ",{");
    for (int i = positional; i < call->count; i++) {
        if (i > positional)
            g_string_append_c(e->out, ',');
        encode_text(e->out, call->items[i]->keyword);
        g_string_append_c(e->out, ':');
        encode_value(e, call->items[i]);
    }
    g_string_append(e->out, "}]");
}

static void encode_returns(encoder *e, int call_limit)
{
    const oc_value *returns = e->c->returns;
    if (call_limit) {
        encode_value(e, e->calls->pdata[call_limit - 1]);
    } else if (!returns) {
        encode_value(e, e->c->statements[e->c->count - 1].value);
    } else if (returns->count == 1) {
        encode_value(e, returns->items[0]);
    } else {
        g_string_append(e->out, "{\"tuple\":");
        encode_value(e, returns);
        g_string_append_c(e->out, '}');
    }
}

static void encode_case(GString *out, const oc_case *c, int call_limit)
{
    g_autoptr(GPtrArray) tensors = oc_case_collect(c, OC_VALUE_TENSOR);
    g_autoptr(GPtrArray) calls = oc_case_collect(c, OC_VALUE_CALL);
    encoder e = {out, c, tensors, calls};
    g_string_append(out, "{\"tensors\":[");
    for (guint i = 0; i < tensors->len; i++) {
        if (i)
            g_string_append_c(out, ',');
        encode_tensor(&e, tensors->pdata[i], i);
    }
    g_string_append(out, "],\"calls\":[");
    for (guint i = 0; i < (call_limit ? (guint)call_limit : calls->len); i++) {
        if (i)
            g_string_append_c(out, ',');
        encode_call(&e, calls->pdata[i]);
    }
    g_string_append(out, "],\"returns\":");
    encode_returns(&e, call_limit);
    g_autoptr(GArray) symbols = oc_case_symbols(c);
    g_string_append(out, ",\"symbols\":{");
    for (guint i = 0; i < symbols->len; i++) {
        const oc_binding *symbol = &g_array_index(symbols, oc_binding, i);
        g_string_append_printf(out, "%s\"%s\":%" PRId64, i ? "," : "", symbol->name, symbol->value);
    }
    g_string_append(out, "}}");
}

static void encode_lane(GString *out, const oc_lane *lane)
{
    g_string_append_printf(out, ",\"runner\":\"%s\"", lane->runner);
    if (lane->backend)
        g_string_append_printf(out, ",\"backend\":\"%s\"", lane->backend);
    encode_flag(out, "unbacked", lane->symbol == 'u');
    encode_flag(out, "decomposes", oc_lane_has(lane, OC_LANE_DECOMPOSES));
    encode_flag(out, "compiles", oc_lane_compiles(lane));
    encode_flag(out, "builds_kernels", oc_lane_has(lane, OC_LANE_BUILDS_KERNELS));
    encode_flag(out, "differentiates", oc_lane_has(lane, OC_LANE_DIFFERENTIATES));
}

static void encode_compiler_flags(GString *out, const oc_case *c)
{
    g_autoptr(GString) flags = g_string_new(c->flags);
    g_string_replace(flags, "=True", "=true", 0);
    g_string_replace(flags, "=False", "=false", 0);
    g_string_replace(flags, "=", "\":", 0);
    g_string_replace(flags, ", ", ",\"", 0);
    g_string_append_printf(out, ",\"flags\":{\"%s}", flags->str);
}

void oc_request_encode(GString *out, const oc_request *request)
{
    g_string_append_printf(out, "{\"lane\":\"%s\",\"device\":\"%s\",\"repeat\":%d",
                           request->target.lane->name, request->target.device, request->repeat);
    encode_lane(out, request->target.lane);
    encode_flag(out, "alternate", request->is_alternate);
    encode_flag(out, "other_luck", request->has_other_luck);
    encode_flag(out, "names_answerer", request->names_answerer);
    encode_flag(out, "other_poison", request->has_other_poison);
    encode_flag(out, "traces_origin", request->traces_origin);
    encode_flag(out, "seeks_fallbacks", request->seeks_fallbacks);
    if (request->c->flags && oc_lane_has(request->target.lane, OC_LANE_BUILDS_KERNELS))
        encode_compiler_flags(out, request->c);
    if (request->steps)
        g_string_append_printf(out, ",\"steps\":%d", request->steps);
    if (request->script)
        encode_text(g_string_append(out, ",\"script\":"), request->script);
    if (request->respelling)
        g_string_append_printf(out, ",\"spelling\":%s", request->respelling);
    if (request->sought)
        g_string_append_printf(out, ",\"sought\":%s", request->sought);
    if (request->watched) {
        g_string_append(out, ",\"watched\":");
        encode_text(out, request->watched);
    }
    g_autoptr(oc_case) later =
        request->later_values ? oc_case_with_values(request->c, request->later_values, NULL) : NULL;
    if (later || request->replayed) {
        g_string_append(out, ",\"replay\":");
        encode_case(out, later ? later : request->replayed, request->calls);
    }
    g_string_append(out, ",\"case\":");
    encode_case(out, request->c, request->calls);
    g_string_append_c(out, '}');
}
