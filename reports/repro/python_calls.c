#include "reports/repro/python.h"

#include "cases/model/resize.h"
#include "cases/notation/notation.h"

#include <inttypes.h>
#include <string.h>

char *oc_python_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    GString *out = g_string_new("\"");
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        if (letter == '"' || letter == '\\')
            g_string_append_printf(out, "\\%c", (char)letter);
        else if (letter >= ' ' && letter <= '~')
            g_string_append_c(out, (char)letter);
        else
            g_string_append_printf(out, letter <= 0xffff ? "\\u%04x" : "\\U%08x", letter);
    }
    return g_string_free(g_string_append_c(out, '"'), false);
}

/* PyTorch has overloads and arguments named "from". */
static bool is_reserved(const char *name)
{
    g_autofree char *word = g_strconcat(" ", name, " ", NULL);
    return strstr(" False None True and as assert async await break class continue def del elif "
                  "else except finally for from global if import in is lambda nonlocal not or "
                  "pass raise return try while with yield ",
                  word) != NULL;
}

bool oc_python_is_operator(const char *op)
{
    return g_regex_match_simple(
        "^(?!__|load_library\\.|import_module\\.)\\w+\\.\\w+(\\.(?!__)\\w+)?\\z", op, G_REGEX_RAW,
        0);
}

char *oc_python_operator(const char *op)
{
    g_auto(GStrv) names = g_strsplit(op, ".", -1);
    bool is_aten = g_str_equal(names[0], "aten");
    GString *out = g_string_new(is_aten ? "aten" : "torch.ops");
    for (char **name = names + is_aten; *name; name++) {
        if (is_reserved(*name))
            g_string_append_printf(g_string_prepend(out, "getattr("), ", \"%s\")", *name);
        else
            g_string_append_printf(out, ".%s", *name);
    }
    return g_string_free(out, false);
}

void oc_python_literal(GString *out, const oc_value *value)
{
    if (value->kind == OC_VALUE_STRING) {
        g_autofree char *text = oc_python_text(value->text);
        g_string_append(out, text);
    } else if (value->kind == OC_VALUE_COMPLEX) {
        oc_real_print(g_string_append(out, "complex("), value->real);
        oc_real_print(g_string_append(out, ", "), value->imaginary);
        g_string_append_c(out, ')');
    } else if (value->kind == OC_VALUE_INT) {
        g_string_append_printf(out, "%" PRId64, value->integer);
    } else {
        oc_value bare = *value;
        bare.keyword = NULL;
        oc_value_print(out, &bare);
    }
}

static bool find_size(const oc_case *c, const char *symbol, guint *tensor, int *dim)
{
    g_autoptr(GPtrArray) tensors = oc_case_collect(c, OC_VALUE_TENSOR);
    for (*tensor = 0; *tensor < tensors->len; ++*tensor) {
        const oc_tensor *held = ((const oc_value *)tensors->pdata[*tensor])->tensor;
        for (*dim = 0; *dim < held->layout.rank; ++*dim)
            if (held->symbol[*dim] && g_str_equal(oc_symbol_name(held->symbol[*dim]), symbol))
                return true;
    }
    return false;
}

GArray *oc_python_ints(const oc_case *c)
{
    GArray *symbols = oc_case_symbols(c);
    for (guint i = symbols->len; i-- > 0;)
        if (find_size(c, g_array_index(symbols, oc_binding, i).name, &(guint){0}, &(int){0}))
            g_array_remove_index(symbols, i);
    return symbols;
}

typedef struct {
    GString *out;
    oc_spelling how;
    GPtrArray *tensors, *calls;
} writer;

static void write_integer(const writer *w, const oc_value *value)
{
    bool is_symbol = value->symbol && w->how.symbols != OC_SYMBOLS_CONSTANT;
    guint tensor;
    int dim;
    if (is_symbol && find_size(w->how.c, oc_symbol_name(value->symbol), &tensor, &dim))
        g_string_append_printf(w->out, "x%u.size(%d)", tensor, dim);
    else if (is_symbol && w->how.symbols == OC_SYMBOLS_TRACED)
        g_string_append(w->out, oc_symbol_name(value->symbol));
    else
        oc_python_literal(w->out, value);
}

static void write_value(const writer *w, const oc_value *value);

static void write_items(const writer *w, const oc_value *owner)
{
    for (int i = 0; i < owner->count; i++) {
        const char *keyword = owner->items[i]->keyword;
        bool is_spread = keyword && is_reserved(keyword);
        g_string_append(w->out, i ? ", " : "");
        if (keyword)
            g_string_append_printf(w->out, is_spread ? "**{\"%s\": " : "%s=", keyword);
        write_value(w, owner->items[i]);
        g_string_append(w->out, is_spread ? "}" : "");
    }
}

static void write_value(const writer *w, const oc_value *value)
{
    guint position = 0;
    value = oc_case_resolve(w->how.c, value);
    if (value->kind == OC_VALUE_TENSOR || value->kind == OC_VALUE_CALL) {
        bool is_tensor = value->kind == OC_VALUE_TENSOR;
        g_ptr_array_find(is_tensor ? w->tensors : w->calls, value, &position);
        g_string_append_printf(w->out, "%c%u", is_tensor ? 'x' : 'y', position);
    } else if (value->kind == OC_VALUE_ITEM) {
        write_value(w, value->items[0]);
        g_string_append_printf(w->out, "[%" PRId64 "]", value->integer);
    } else if (value->kind == OC_VALUE_LIST) {
        g_string_append_c(w->out, '[');
        write_items(w, value);
        g_string_append_c(w->out, ']');
    } else if (value->kind == OC_VALUE_INT) {
        write_integer(w, value);
    } else {
        oc_python_literal(w->out, value);
    }
}

static bool holds_tensors(const oc_case *c, const oc_value *owner)
{
    for (int i = 0; i < owner->count; i++) {
        const oc_value *item = oc_case_resolve(c, owner->items[i]);
        if (item->kind >= OC_VALUE_TENSOR || holds_tensors(c, item))
            return true;
    }
    return false;
}

/* A factory that names no device makes its tensor on that of the run. */
static void write_arguments(const writer *w, const oc_value *call)
{
    g_autofree oc_value **items = g_new(oc_value *, call->count + 1);
    oc_value placed = {OC_VALUE_LIST, .items = items};
    bool needs_device = !g_str_equal(w->how.device, "cpu") &&
                        g_str_has_prefix(call->text, "aten.") && !holds_tensors(w->how.c, call);
    for (int i = 0; i < call->count; i++) {
        bool is_device = g_strcmp0(call->items[i]->keyword, "device") == 0;
        needs_device &= !is_device || call->items[i]->kind == OC_VALUE_NONE;
        if (!is_device || !needs_device)
            items[placed.count++] = call->items[i];
    }
    g_autofree char *name = g_strconcat(w->how.device, ":0", NULL);
    oc_value device = {OC_VALUE_STRING, .keyword = "device", .text = name};
    if (needs_device)
        items[placed.count++] = &device;
    write_items(w, &placed);
}

static void write_signature(const writer *w, const char *name, bool takes_operator)
{
    g_autoptr(GString) listed = g_string_new(NULL);
    g_autoptr(GArray) ints = oc_python_ints(w->how.c);
    g_autofree char *op = oc_python_operator(((const oc_value *)w->calls->pdata[0])->text);
    for (guint i = 0; i < w->tensors->len; i++)
        g_string_append_printf(listed, ", x%u", i);
    for (guint i = 0; w->how.symbols == OC_SYMBOLS_TRACED && i < ints->len; i++)
        g_string_append_printf(listed, ", %s", g_array_index(ints, oc_binding, i).name);
    if (takes_operator)
        g_string_append_printf(listed, ", call=%s", op);
    g_string_append_printf(w->out, "def %s(%s):", name, listed->str + MIN(listed->len, 2));
}

char *oc_python_function(oc_spelling how, const char *name, int calls, bool takes_operator)
{
    g_autoptr(GPtrArray) tensors = oc_case_collect(how.c, OC_VALUE_TENSOR);
    g_autoptr(GPtrArray) every_call = oc_case_collect(how.c, OC_VALUE_CALL);
    writer w = {g_string_new(NULL), how, tensors, every_call};
    guint count = calls ? (guint)calls : every_call->len;
    const oc_value *result =
        how.c->returns ? NULL : oc_case_resolve(how.c, how.c->statements[how.c->count - 1].value);
    bool returns_last = calls || result == every_call->pdata[count - 1];

    write_signature(&w, name, takes_operator);
    for (guint i = 0; i < count; i++) {
        const oc_value *call = every_call->pdata[i];
        g_autofree char *op = oc_python_operator(call->text);
        if (returns_last && i == count - 1)
            g_string_append(w.out, "\n    return ");
        else
            g_string_append_printf(w.out, "\n    y%u = ", i);
        g_string_append_printf(w.out, "%s(", takes_operator ? "call" : op);
        write_arguments(&w, call);
        g_string_append_c(w.out, ')');
    }
    if (returns_last)
        return g_string_free(w.out, false);
    g_string_append(w.out, "\n    return ");
    if (how.c->returns)
        write_items(&w, how.c->returns);
    else if (result)
        write_value(&w, result);
    return g_string_free(w.out, false);
}
