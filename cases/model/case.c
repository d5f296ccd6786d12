#include "cases/model/case.h"

#include <string.h>

oc_case *oc_case_new(void)
{
    oc_arena *arena = oc_arena_new();
    oc_case *c = oc_arena_array(arena, oc_case, 1);
    c->arena = arena;
    return c;
}

oc_case *oc_case_copy(const oc_case *source)
{
    oc_case *c = oc_case_new();
    for (int i = 0; i < source->count; i++)
        oc_case_append(c, source->statements[i].name,
                       oc_value_copy(c->arena, source->statements[i].value));
    c->returns = oc_value_copy(c->arena, source->returns);
    c->flags = oc_arena_text(c->arena, source->flags);
    return c;
}

void oc_case_free(oc_case *c)
{
    if (c)
        oc_arena_free(c->arena);
}

void oc_case_add_flag(oc_case *c, const char *flag)
{
    c->flags = c->flags ? oc_arena_printf(c->arena, "%s, %s", c->flags, flag)
                        : oc_arena_text(c->arena, flag);
}

char **oc_case_list_flags(const oc_case *c)
{
    return g_strsplit(c->flags ? c->flags : "", ", ", -1);
}

void oc_case_append(oc_case *c, const char *name, oc_value *value)
{
    bool is_full = (c->count & (c->count - 1)) == 0; /* capacities are powers of two */
    if (is_full) {
        oc_statement *grown = oc_arena_array(c->arena, oc_statement, MAX(c->count * 2, 1));
        if (c->count)
            memcpy(grown, c->statements, sizeof *grown * (size_t)c->count);
        c->statements = grown;
    }
    c->statements[c->count++] = (oc_statement){oc_arena_text(c->arena, name), value};
}

static void collect(oc_value *value, oc_value_kind kind, GPtrArray *found)
{
    for (int i = 0; i < value->count; i++)
        collect(value->items[i], kind, found);
    if (value->kind == kind)
        g_ptr_array_add(found, value);
}

GPtrArray *oc_case_collect(const oc_case *c, oc_value_kind kind)
{
    GPtrArray *found = g_ptr_array_new();
    for (int i = 0; i < c->count; i++)
        collect(c->statements[i].value, kind, found);
    if (c->returns)
        collect(c->returns, kind, found);
    return found;
}

const oc_value *oc_case_resolve(const oc_case *c, const oc_value *value)
{
    for (int i = c->count - 1; i >= 0 && value->kind == OC_VALUE_NAME; i--)
        if (g_strcmp0(c->statements[i].name, value->text) == 0)
            value = c->statements[i].value;
    return value;
}

oc_value *oc_value_new(oc_arena *arena, oc_value_kind kind)
{
    oc_value *value = oc_arena_array(arena, oc_value, 1);
    value->kind = kind;
    return value;
}

oc_value *oc_value_bool(oc_arena *arena, bool truth)
{
    oc_value *value = oc_value_new(arena, OC_VALUE_BOOL);
    value->integer = truth;
    return value;
}

oc_value *oc_value_int(oc_arena *arena, int64_t integer)
{
    oc_value *value = oc_value_new(arena, OC_VALUE_INT);
    value->integer = integer;
    return value;
}

oc_value *oc_value_float(oc_arena *arena, double real)
{
    oc_value *value = oc_value_new(arena, OC_VALUE_FLOAT);
    value->real = real;
    return value;
}

oc_value *oc_value_text(oc_arena *arena, oc_value_kind kind, const char *text)
{
    oc_value *value = oc_value_new(arena, kind);
    value->text = oc_arena_text(arena, text);
    return value;
}

oc_value *oc_value_list(oc_arena *arena, int count)
{
    oc_value *value = oc_value_new(arena, OC_VALUE_LIST);
    value->count = count;
    value->items = oc_arena_array(arena, oc_value *, count);
    return value;
}

oc_value *oc_value_call(oc_arena *arena, const char *op, int count)
{
    oc_value *value = oc_value_list(arena, count);
    value->kind = OC_VALUE_CALL;
    value->text = oc_arena_text(arena, op);
    return value;
}

oc_value *oc_value_tensor(oc_arena *arena, oc_dtype dtype, int rank, const int64_t *size)
{
    oc_tensor *tensor = oc_arena_array(arena, oc_tensor, 1);
    tensor->dtype = dtype;
    tensor->seed = OC_SEED_BY_POSITION;
    tensor->symbol = oc_arena_array(arena, oc_symbol, rank);
    tensor->layout.rank = rank;
    tensor->layout.size = oc_arena_copy(arena, size, sizeof *size * (size_t)rank);
    tensor->layout.stride = oc_arena_array(arena, int64_t, rank);
    oc_layout_set_default_strides(&tensor->layout);

    oc_value *value = oc_value_new(arena, OC_VALUE_TENSOR);
    value->tensor = tensor;
    return value;
}

static oc_tensor *copy_tensor(oc_arena *arena, const oc_tensor *source)
{
    size_t rank = (size_t)source->layout.rank;
    oc_tensor *tensor = oc_arena_copy(arena, source, sizeof *source);
    tensor->layout.size = oc_arena_copy(arena, source->layout.size, rank * sizeof(int64_t));
    tensor->layout.stride = oc_arena_copy(arena, source->layout.stride, rank * sizeof(int64_t));
    tensor->symbol = oc_arena_copy(arena, source->symbol, rank * sizeof(oc_symbol));
    tensor->base = oc_arena_text(arena, source->base);
    tensor->file = oc_arena_text(arena, source->file);
    tensor->fill = oc_value_copy(arena, source->fill);
    tensor->data = oc_value_copy(arena, source->data);
    return tensor;
}

oc_value *oc_value_copy(oc_arena *arena, const oc_value *source)
{
    if (!source)
        return NULL;
    oc_value *value = oc_arena_copy(arena, source, sizeof *source);
    value->keyword = oc_arena_text(arena, source->keyword);
    value->text = oc_arena_text(arena, source->text);
    if (source->tensor)
        value->tensor = copy_tensor(arena, source->tensor);
    value->items = oc_arena_array(arena, oc_value *, source->count);
    for (int i = 0; i < source->count; i++)
        value->items[i] = oc_value_copy(arena, source->items[i]);
    return value;
}

const char *oc_symbol_name(oc_symbol symbol)
{
    char name[16];
    g_snprintf(name, sizeof name, "%c%d", symbol > 0 ? 's' : 'u', ABS(symbol) - 1);
    return g_intern_string(name);
}

bool oc_tensor_has_values(const oc_tensor *tensor)
{
    return tensor->fill || tensor->data || tensor->file;
}

void oc_tensor_clear_values(oc_tensor *tensor)
{
    tensor->fill = tensor->data = NULL;
    tensor->file = NULL;
}
