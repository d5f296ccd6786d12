#include "cases/model/catalog.h"

#include "cases/base/spelling.h"
#include "cases/notation/notation.h"

#include <string.h>

enum { NAMESPACE_TYPOS = 2 };

/* One number stands for a whole int[N], so N is allocated. */
enum { LONGEST_FIXED_LIST = 1024 };

struct oc_catalog {
    oc_arena *arena;
    GPtrArray *ops;
    GHashTable *by_name;
};

static const struct {
    const char *kind;
    oc_type type;
} types[] = {
    {"TensorType", OC_TYPE_TENSOR},    {"IntType", OC_TYPE_INT},
    {"SymIntType", OC_TYPE_INT},       {"FloatType", OC_TYPE_FLOAT},
    {"BoolType", OC_TYPE_BOOL},        {"SymBoolType", OC_TYPE_BOOL},
    {"NumberType", OC_TYPE_SCALAR},    {"StringType", OC_TYPE_STRING},
    {"ScalarTypeType", OC_TYPE_DTYPE}, {"LayoutType", OC_TYPE_LAYOUT},
    {"DeviceObjType", OC_TYPE_DEVICE}, {"MemoryFormatType", OC_TYPE_MEMORY_FORMAT},
};

static void read_type(oc_parameter *parameter, const json_t *kinds)
{
    parameter->type = OC_TYPE_OTHER;
    for (size_t i = 0; i < json_array_size(kinds); i++) {
        const char *kind = json_string_value(json_array_get(kinds, i));
        if (g_strcmp0(kind, "OptionalType") == 0) {
            *(parameter->is_list ? &parameter->has_optional_items : &parameter->is_optional) = true;
        } else if (g_strcmp0(kind, "ListType") == 0) {
            if (parameter->is_list)
                return;
            parameter->is_list = true;
        }
        parameter->takes_symbols = g_strcmp0(kind, "SymIntType") == 0;
        for (size_t t = 0; t < G_N_ELEMENTS(types); t++)
            if (g_strcmp0(kind, types[t].kind) == 0)
                parameter->type = types[t].type;
    }
}

static const char *text_field(oc_arena *arena, const json_t *object, const char *key)
{
    return oc_arena_text(arena, json_string_value(json_object_get(object, key)));
}

static oc_parameter *read_parameters(oc_arena *arena, const json_t *described, int *count)
{
    *count = (int)json_array_size(described);
    oc_parameter *parameters = oc_arena_array(arena, oc_parameter, *count);
    for (int i = 0; i < *count; i++) {
        const json_t *item = json_array_get(described, (size_t)i);
        oc_parameter *parameter = &parameters[i];
        const char *name = text_field(arena, item, "name");
        parameter->name = name ? name : "";
        read_type(parameter, json_object_get(item, "type"));
        json_int_t length = json_integer_value(json_object_get(item, "length"));
        parameter->length = length > 0 && length <= LONGEST_FIXED_LIST ? (int)length : 0;
        parameter->is_keyword_only = json_is_true(json_object_get(item, "keyword_only"));
        parameter->is_written = json_is_true(json_object_get(item, "written"));
        parameter->aliases = text_field(arena, item, "aliases");
        const char *spelled = json_string_value(json_object_get(item, "default"));
        if (spelled) {
            /* A default that the notation cannot spell is only ever left out. */
            const oc_value *value = oc_value_parse(arena, spelled, NULL);
            parameter->default_value = value ? value : oc_value_new(arena, OC_VALUE_NONE);
        }
    }
    return parameters;
}

static const char **read_names(oc_arena *arena, const json_t *names)
{
    const char **read = oc_arena_array(arena, const char *, json_array_size(names) + 1);
    for (size_t i = 0; i < json_array_size(names); i++)
        read[i] = oc_arena_text(arena, json_string_value(json_array_get(names, i)));
    return read;
}

static oc_op *read_op(oc_arena *arena, const json_t *item)
{
    oc_op *op = oc_arena_array(arena, oc_op, 1);
    op->name = text_field(arena, item, "name");
    op->schema = text_field(arena, item, "schema");
    op->tags = read_names(arena, json_object_get(item, "tags"));
    op->parameters =
        read_parameters(arena, json_object_get(item, "parameters"), &op->parameter_count);
    op->returns = read_parameters(arena, json_object_get(item, "returns"), &op->return_count);
    const char **kernels = read_names(arena, json_object_get(item, "kernels"));
    op->is_composite = g_strv_contains(kernels, "CompositeImplicitAutograd");
    op->has_lowering = json_is_true(json_object_get(item, "lowered"));
    op->is_decomposed = json_is_true(json_object_get(item, "decomposed"));
    return op->name && strchr(op->name, '.') && op->schema ? op : NULL;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(const oc_op *const *)a)->name, (*(const oc_op *const *)b)->name);
}

oc_catalog *oc_catalog_parse(const json_t *described, GError **error)
{
    g_autoptr(oc_catalog) catalog = g_new(oc_catalog, 1);
    catalog->arena = oc_arena_new();
    catalog->ops = g_ptr_array_new();
    catalog->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    bool sound = json_is_array(described);
    for (size_t i = 0; sound && i < json_array_size(described); i++) {
        oc_op *op = read_op(catalog->arena, json_array_get(described, i));
        sound = op != NULL;
        if (sound && !oc_catalog_find(catalog, op->name)) {
            g_hash_table_insert(catalog->by_name, (char *)op->name, op);
            g_ptr_array_add(catalog->ops, op);
        }
    }
    if (!sound) {
        oc_fail(error, OC_ERROR_ENVIRONMENT, "the probe sent a malformed list of operators");
        return NULL;
    }
    g_ptr_array_sort(catalog->ops, compare_names);
    return g_steal_pointer(&catalog);
}

void oc_catalog_free(oc_catalog *catalog)
{
    if (!catalog)
        return;
    g_hash_table_unref(catalog->by_name);
    g_ptr_array_unref(catalog->ops);
    oc_arena_free(catalog->arena);
    g_free(catalog);
}

const GPtrArray *oc_catalog_ops(const oc_catalog *catalog)
{
    return catalog->ops;
}

const oc_op *oc_catalog_find(const oc_catalog *catalog, const char *name)
{
    return g_hash_table_lookup(catalog->by_name, name);
}

/* Those that begin with the first `length` bytes of `prefix`. */
static GPtrArray *list_names(const oc_catalog *catalog, const char *prefix, size_t length)
{
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < catalog->ops->len; i++) {
        const oc_op *op = catalog->ops->pdata[i];
        if (strncmp(op->name, prefix, length) == 0)
            g_ptr_array_add(names, (char *)op->name);
    }
    return names;
}

GPtrArray *oc_catalog_overloads(const oc_catalog *catalog, const char *name)
{
    return list_names(catalog, name, (size_t)(strrchr(name, '.') - name) + 1);
}

char *oc_catalog_suggest(const oc_catalog *catalog, const char *name)
{
    const char *dot = strchr(name, '.');
    if (!dot)
        return g_strdup_printf("; names start with a namespace, as in aten.%s", name);
    /* A wrong overload of a real operator is the commonest slip, and no distance finds those. */
    g_autoptr(GPtrArray) overloads = oc_catalog_overloads(catalog, name);
    if (overloads->len > 0 && dot != strrchr(name, '.'))
        return oc_spelling_suggest(name, overloads, G_MAXINT);

    size_t length = (size_t)(dot - name);
    g_autoptr(GPtrArray) names = list_names(catalog, "", 0);
    g_autoptr(GPtrArray) neighbours = list_names(catalog, name, length + 1);
    if (neighbours->len > 0 || strcspn(name, "*?[") < length)
        return oc_spelling_suggest(name, names, (int)strlen(name) / 2);
    g_autofree char *typo = oc_spelling_suggest(name, names, NAMESPACE_TYPOS);
    return *typo ? g_steal_pointer(&typo)
                 : g_strdup_printf("; the namespace %.*s is empty, so is a --load missing?",
                                   (int)length, name);
}

bool oc_op_has_tag(const oc_op *op, const char *tag)
{
    return g_strv_contains(op->tags, tag);
}

int oc_op_find_parameter(const oc_op *op, const char *name)
{
    for (int i = 0; i < op->parameter_count; i++)
        if (g_str_equal(op->parameters[i].name, name))
            return i;
    return -1;
}

bool oc_parameter_is_out(const oc_parameter *parameter)
{
    return parameter->is_written && parameter->is_keyword_only;
}

bool oc_op_is_view(const oc_op *op)
{
    return op->parameter_count > 0 && op->parameters[0].aliases && !op->parameters[0].is_written;
}

bool oc_op_writes(const oc_op *op)
{
    for (int p = 0; p < op->parameter_count; p++)
        if (op->parameters[p].is_written)
            return true;
    return false;
}

bool oc_op_is_derived(const oc_op *op)
{
    return oc_op_writes(op) || strstr(op->name, "._foreach_") || oc_op_has_tag(op, "view_copy");
}
