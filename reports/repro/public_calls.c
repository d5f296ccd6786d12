#include "reports/repro/public.h"

#include "cases/notation/notation.h"
#include "reports/repro/python.h"

#include <string.h>

#define METHOD "torch.Tensor."

static void find_references(const json_t *tree, const char *kind, GArray *found)
{
    const char *key;
    size_t index;
    json_t *item;
    json_array_foreach (tree, index, item)
        find_references(item, kind, found);
    json_object_foreach ((json_t *)tree, key, item) {
        guint number = (guint)json_integer_value(item);
        if (g_str_equal(key, kind) && json_is_integer(item))
            g_array_append_val(found, number);
        else
            find_references(item, kind, found);
    }
}

static bool has(const GArray *numbers, guint number, guint *place)
{
    for (*place = 0; *place < numbers->len; ++*place)
        if (g_array_index(numbers, guint, *place) == number)
            return true;
    return false;
}

GArray *oc_demo_list_inputs(const oc_case *c, const json_t *calls)
{
    g_autoptr(GPtrArray) tensors = oc_case_collect(c, OC_VALUE_TENSOR);
    g_autoptr(GArray) named = g_array_new(false, false, sizeof(guint));
    find_references(calls, "input", named);
    bool has_views = false;
    for (guint i = 0; i < tensors->len; i++)
        has_views |= ((const oc_value *)tensors->pdata[i])->tensor->base != NULL;
    GArray *used = g_array_new(false, false, sizeof(guint));
    for (guint i = 0, place; i < tensors->len; i++)
        if (has_views || has(named, i, &place))
            g_array_append_val(used, i);
    return used;
}

const oc_tensor *oc_public_input(const oc_public_case *of, guint place)
{
    g_autoptr(GPtrArray) tensors = oc_case_collect(of->c, OC_VALUE_TENSOR);
    return ((const oc_value *)tensors->pdata[g_array_index(of->used, guint, place)])->tensor;
}

typedef struct {
    const oc_public_case *of;
    GString *out;
    GPtrArray *results; /* how each call so far is referred to */
    bool is_sound;
} writer;

static bool is_word(const char *text)
{
    return text && g_regex_match_simple("^[A-Za-z]\\w*\\z", text, G_REGEX_RAW, 0);
}

static void write_value(writer *w, const json_t *value);

static void write_items(writer *w, const json_t *items, size_t first)
{
    for (size_t i = first; i < json_array_size(items); i++) {
        g_string_append(w->out, i > first ? ", " : "");
        write_value(w, json_array_get(items, i));
    }
}

static void write_symbol(writer *w, const char *name)
{
    for (guint place = 0; place < w->of->used->len; place++) {
        const oc_tensor *input = oc_public_input(w->of, place);
        for (int d = 0; d < input->layout.rank; d++)
            if (input->symbol[d] && g_strcmp0(oc_symbol_name(input->symbol[d]), name) == 0) {
                g_string_append_printf(w->out, "x%u.size(%d)", place, d);
                return;
            }
    }
    w->is_sound &= is_word(name);
    g_string_append(w->out, name ? name : "");
}

static void write_slice(writer *w, const json_t *bounds)
{
    for (size_t i = 0; i < 3; i++) {
        const json_t *bound = json_array_get(bounds, i);
        g_string_append(w->out, i == 1 || (i == 2 && !json_is_null(bound)) ? ":" : "");
        if (!json_is_null(bound))
            write_value(w, bound);
    }
}

/* The one key of an object says what it stands for, as in probe/program.py. */
static void write_reference(writer *w, const char *kind, const json_t *content)
{
    const char *text = json_string_value(content);
    guint number = (guint)json_integer_value(content), place;
    if (g_str_equal(kind, "input") && has(w->of->used, number, &place)) {
        g_string_append_printf(w->out, "x%u", place);
    } else if (g_str_equal(kind, "result") && number < w->results->len) {
        g_string_append(w->out, w->results->pdata[number]);
    } else if (g_str_equal(kind, "item")) {
        write_value(w, json_array_get(content, 0));
        g_string_append_printf(w->out, "[%d]", (int)json_integer_value(json_array_get(content, 1)));
    } else if (g_str_equal(kind, "symbol")) {
        write_symbol(w, text);
    } else if (g_str_equal(kind, "slice")) {
        write_slice(w, content);
    } else if (g_str_equal(kind, "tuple") || g_str_equal(kind, "complex")) {
        g_string_append(w->out, *kind == 'c' ? "complex(" : "(");
        write_items(w, content, 0);
        g_string_append(w->out, json_array_size(content) == 1 ? ",)" : ")");
    } else {
        bool is_negative = text && *text == '-';
        w->is_sound &= is_word(text ? text + is_negative : NULL);
        g_string_append_printf(w->out, "%storch.%s", is_negative ? "-" : "",
                               text ? text + is_negative : "");
    }
}

static void write_value(writer *w, const json_t *value)
{
    void *entry = json_object_iter((json_t *)value);
    if (entry) {
        write_reference(w, json_object_iter_key(entry), json_object_iter_value(entry));
    } else if (json_is_array(value)) {
        g_string_append_c(w->out, '[');
        write_items(w, value, 0);
        g_string_append_c(w->out, ']');
    } else if (json_is_string(value)) {
        g_autofree char *quoted = oc_python_text(json_string_value(value));
        g_string_append(w->out, quoted);
    } else if (json_is_integer(value)) {
        g_string_append_printf(w->out, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    } else if (json_is_real(value)) {
        oc_real_print(w->out, json_real_value(value));
    } else {
        g_string_append(w->out, json_is_true(value)    ? "True"
                                : json_is_false(value) ? "False"
                                                       : "None");
    }
}

/* A stored name must not reach the modules that torch imports, or functions that touch files. */
static bool is_function_of_torch(const char *name)
{
    if (g_str_has_prefix(name, "torch.ops."))
        return oc_python_is_operator(name + strlen("torch.ops."));
    return g_regex_match_simple(
        "^torch\\.(nn\\.functional\\.|linalg\\.|fft\\.|special\\.|Tensor\\.)?"
        "(?!load\\z|save\\z|from_file|_*import|_*load_)(_?[A-Za-z]\\w*|__getitem__)\\z",
        name, G_REGEX_RAW, 0);
}

static char *spell_call(writer *w, const json_t *call)
{
    const char *name = json_string_value(json_object_get(call, "name")), *keyword;
    const json_t *args = json_object_get(call, "args");
    json_t *value;
    w->is_sound &= name && is_function_of_torch(name);
    g_string_truncate(w->out, 0);
    bool is_method = w->is_sound && g_str_has_prefix(name, METHOD);
    if (is_method)
        write_value(w, json_array_get(args, 0));
    if (is_method && g_str_has_suffix(name, "__")) {
        g_string_append_c(w->out, '[');
        write_items(w, json_object_get(json_array_get(args, 1), "tuple"), 0);
        return g_strconcat(w->out->str, "]", NULL);
    }
    g_string_append_printf(w->out, "%s(", is_method ? strrchr(name, '.') : w->is_sound ? name : "");
    write_items(w, args, is_method);
    json_object_foreach (json_object_get(call, "kwargs"), keyword, value) {
        w->is_sound &= is_word(keyword);
        g_string_append_printf(w->out, "%s%s=", g_str_has_suffix(w->out->str, "(") ? "" : ", ",
                               keyword);
        write_value(w, value);
    }
    return g_strconcat(w->out->str, ")", NULL);
}

char *oc_public_calls(const oc_public_case *of, GPtrArray *lines)
{
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func(g_free);
    writer w = {of, out, results, true};
    const json_t *calls = json_object_get(of->calls, "calls"),
                 *returns = json_object_get(of->calls, "returns");
    g_autoptr(GArray) read = g_array_new(false, false, sizeof(guint));
    find_references(of->calls, "result", read);
    const json_t *returned = json_object_get(returns, "result");
    for (guint i = 0, place; i < json_array_size(calls); i++) {
        g_autofree char *call = spell_call(&w, json_array_get(calls, i));
        bool is_last =
            returned && json_integer_value(returned) == i && i + 1 == json_array_size(calls);
        if (!is_last)
            g_ptr_array_add(lines, has(read, i, &place) ? g_strdup_printf("y%u = %s", i, call)
                                                        : g_strdup(call));
        g_ptr_array_add(results, is_last ? g_strdup(call) : g_strdup_printf("y%u", i));
    }
    g_string_truncate(out, 0);
    write_value(&w, returns);
    return w.is_sound && results->len > 0 ? g_strdup(out->str) : NULL;
}

char *oc_demo_calls(const oc_demo *demo)
{
    g_autoptr(oc_case) c = oc_case_parse(demo->case_text, NULL);
    g_autoptr(GArray) used = c ? oc_demo_list_inputs(c, demo->calls) : NULL;
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    char *result =
        c ? oc_public_calls(&(oc_public_case){c, demo->calls, demo->device, used}, lines) : NULL;
    if (!result)
        return NULL;
    g_ptr_array_add(lines, result);
    g_ptr_array_add(lines, NULL);
    return g_strjoinv("; ", (char **)lines->pdata);
}
