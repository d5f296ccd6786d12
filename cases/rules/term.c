#include "cases/rules/term.h"

const oc_term oc_none = {OC_TERM_NONE};
const oc_term oc_true = {OC_TERM_BOOL, .integer = 1};
const oc_term oc_false = {OC_TERM_BOOL, .integer = 0};
const oc_term oc_unknown = {OC_TERM_UNKNOWN};

oc_term *oc_term_new(oc_arena *arena, oc_term_kind kind, int count)
{
    oc_term *term = oc_arena_array(arena, oc_term, 1);
    term->kind = kind;
    term->count = count;
    term->items = count ? oc_arena_array(arena, const oc_term *, count) : NULL;
    return term;
}

const oc_term *oc_term_bool(bool truth)
{
    return truth ? &oc_true : &oc_false;
}

const oc_term *oc_term_int(oc_arena *arena, int64_t integer)
{
    return oc_arena_copy(arena, &(oc_term){OC_TERM_INT, .integer = integer}, sizeof(oc_term));
}

const oc_term *oc_term_real(oc_arena *arena, double real)
{
    return oc_arena_copy(arena, &(oc_term){OC_TERM_REAL, .real = real}, sizeof(oc_term));
}

const oc_term *oc_term_dtype(oc_arena *arena, oc_dtype dtype)
{
    return oc_arena_copy(arena, &(oc_term){OC_TERM_DTYPE, .integer = dtype}, sizeof(oc_term));
}

const oc_term *oc_term_tensor(oc_arena *arena, oc_tensor *tensor, int origin)
{
    return oc_arena_copy(arena, &(oc_term){OC_TERM_TENSOR, .integer = origin, .tensor = tensor},
                         sizeof(oc_term));
}

const oc_term *oc_term_ints(oc_arena *arena, const int64_t *ints, int count)
{
    oc_term *list = oc_term_new(arena, OC_TERM_LIST, count);
    for (int i = 0; i < count; i++)
        list->items[i] = oc_term_int(arena, ints[i]);
    return list;
}

const oc_term *oc_term_pair(oc_arena *arena, oc_term_kind kind, const oc_term *a, const oc_term *b)
{
    oc_term *pair = oc_term_new(arena, kind, 2);
    pair->items[0] = a;
    pair->items[1] = b;
    return pair;
}

/* The scalar kinds that values and terms share, field for field. */
static const oc_value_kind value_kinds[] = {
    [OC_TERM_NONE] = OC_VALUE_NONE,         [OC_TERM_BOOL] = OC_VALUE_BOOL,
    [OC_TERM_INT] = OC_VALUE_INT,           [OC_TERM_REAL] = OC_VALUE_FLOAT,
    [OC_TERM_COMPLEX] = OC_VALUE_COMPLEX,   [OC_TERM_TEXT] = OC_VALUE_STRING,
    [OC_TERM_CONSTANT] = OC_VALUE_CONSTANT,
};

const oc_term *oc_term_from_scalar(oc_arena *arena, const oc_value *value)
{
    oc_dtype dtype;
    if (value->kind == OC_VALUE_CONSTANT && oc_dtype_from_torch_name(value->text, &dtype))
        return oc_term_dtype(arena, dtype);
    for (size_t kind = 0; kind < G_N_ELEMENTS(value_kinds); kind++)
        if (value_kinds[kind] == value->kind) {
            oc_term term = {(oc_term_kind)kind, .integer = value->integer, .real = value->real,
                            .imaginary = value->imaginary, .text = value->text};
            return oc_arena_copy(arena, &term, sizeof term);
        }
    return &oc_unknown;
}

const oc_term *oc_term_from_literal(oc_arena *arena, const oc_value *value)
{
    if (value->tensor)
        return oc_term_tensor(arena, value->tensor, 0);
    if (value->kind != OC_VALUE_LIST)
        return oc_term_from_scalar(arena, value);
    oc_term *list = oc_term_new(arena, OC_TERM_LIST, value->count);
    for (int i = 0; i < value->count; i++)
        list->items[i] = oc_term_from_literal(arena, value->items[i]);
    return list;
}

static const oc_term *copy_once(oc_arena *arena, const oc_term *term, GHashTable *copies)
{
    if (!term || term == &oc_none || term == &oc_true || term == &oc_false || term == &oc_unknown)
        return term;
    oc_term *copy = g_hash_table_lookup(copies, term);
    if (copy)
        return copy;
    copy = oc_arena_copy(arena, term, sizeof *term);
    copy->text = oc_arena_text(arena, term->text);
    copy->tensor = oc_value_copy(arena, &(oc_value){.tensor = term->tensor})->tensor;
    copy->items = oc_arena_array(arena, const oc_term *, term->count);
    for (int i = 0; i < term->count; i++)
        copy->items[i] = copy_once(arena, term->items[i], copies);
    g_hash_table_insert(copies, (oc_term *)term, copy);
    return copy;
}

const oc_term *oc_term_copy(oc_arena *arena, const oc_term *term)
{
    g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
    return copy_once(arena, term, copies);
}

oc_value *oc_term_to_value(oc_arena *arena, const oc_term *term)
{
    if (term->kind == OC_TERM_DTYPE)
        return oc_value_text(arena, OC_VALUE_CONSTANT,
                             oc_dtype_describe((oc_dtype)term->integer)->torch_name);
    if (term->kind == OC_TERM_TENSOR)
        return oc_arena_copy(arena, &(oc_value){OC_VALUE_TENSOR, .tensor = term->tensor},
                             sizeof(oc_value));
    if (term->kind == OC_TERM_LIST) {
        oc_value *list = oc_value_list(arena, term->count);
        for (int i = 0; i < term->count; i++)
            if (!(list->items[i] = oc_term_to_value(arena, term->items[i])))
                return NULL;
        return list;
    }
    if (term->kind >= G_N_ELEMENTS(value_kinds))
        return NULL;
    oc_value value = {value_kinds[term->kind], .text = term->text, .integer = term->integer,
                      .real = term->real, .imaginary = term->imaginary};
    return oc_arena_copy(arena, &value, sizeof value);
}

int oc_term_weigh(const oc_term *term)
{
    /* Threads share the constants, which have no items and so are never written. */
    if (term->count == 0 || term->weight > 0)
        return term->weight;
    int64_t weight = term->count;
    int height = 0;
    for (int i = 0; i < term->count; i++) {
        weight += oc_term_weigh(term->items[i]);
        height = MAX(height, term->items[i]->height);
    }
    ((oc_term *)term)->height = height + 1;
    return ((oc_term *)term)->weight = (int)MIN(weight, G_MAXINT);
}

bool oc_term_is_integer(const oc_term *term)
{
    return term->kind == OC_TERM_INT || term->kind == OC_TERM_BOOL;
}

bool oc_term_is_real(const oc_term *term)
{
    return term->kind == OC_TERM_REAL || oc_term_is_integer(term);
}

bool oc_term_is_number(const oc_term *term)
{
    return term->kind == OC_TERM_COMPLEX || oc_term_is_real(term);
}

double oc_term_as_real(const oc_term *term)
{
    return oc_term_is_integer(term) ? (double)term->integer : term->real;
}

bool oc_term_get_ints(const oc_term *list, int64_t *ints)
{
    if (list->kind != OC_TERM_LIST || list->count > OC_MAX_RANK)
        return false;
    for (int i = 0; i < list->count; i++) {
        if (!oc_term_is_integer(list->items[i]))
            return false;
        ints[i] = list->items[i]->integer;
    }
    return true;
}

bool oc_term_is_text(const oc_term *term, const char *text)
{
    return term->kind == OC_TERM_TEXT && g_str_equal(term->text, text);
}

bool oc_term_equal(const oc_term *a, const oc_term *b)
{
    if (oc_term_is_integer(a) && oc_term_is_integer(b))
        return a->integer == b->integer;
    if (oc_term_is_number(a) && oc_term_is_number(b))
        return oc_term_as_real(a) == oc_term_as_real(b) && a->imaginary == b->imaginary;
    if (a->kind != b->kind || a->count != b->count || a->tensor != b->tensor ||
        a->integer != b->integer || g_strcmp0(a->text, b->text) != 0)
        return false;
    for (int i = 0; i < a->count; i++)
        if (!oc_term_equal(a->items[i], b->items[i]))
            return false;
    return true;
}

const char *oc_term_kind_name(const oc_term *term)
{
    static const char *const names[] = {"None",     "bool",  "int",  "float",  "complex", "str",
                                        "constant", "dtype", "list", "tensor", "unknown", "output"};
    return term->kind < G_N_ELEMENTS(names) ? names[term->kind] : "domain";
}
