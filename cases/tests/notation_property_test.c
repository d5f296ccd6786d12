/* Seeded properties: random cases survive print-then-parse, and damaged text is safe to parse. */
#include "cases/notation/notation.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

typedef struct {
    GRand *random;
    oc_case *c;
} maker;

static int below(maker *m, int bound)
{
    return g_rand_int_range(m->random, 0, bound);
}

static uint64_t random_bits(maker *m)
{
    uint64_t high = g_rand_int(m->random);
    return high << 32 | g_rand_int(m->random);
}

static double random_real(maker *m)
{
    static const double edges[] = {0.0, -0.0, NAN, INFINITY, -INFINITY, 5e-324, 1e16, 1e-5};
    union {
        uint64_t bits;
        double real;
    } any = {random_bits(m)};
    if (below(m, 3) == 0)
        return edges[below(m, G_N_ELEMENTS(edges))];
    return below(m, 2) ? any.real : (below(m, 2001) - 1000) * pow(10, below(m, 24) - 8);
}

static oc_value *random_complex(maker *m)
{
    oc_value *value = oc_value_new(m->c->arena, OC_VALUE_COMPLEX);
    value->real = random_real(m);
    value->imaginary = random_real(m);
    return value;
}

static oc_value *random_element(maker *m, oc_dtype dtype)
{
    if (dtype == OC_C128)
        return random_complex(m);
    if (dtype == OC_F64)
        return oc_value_float(m->c->arena, random_real(m));
    return dtype == OC_BOOL ? oc_value_bool(m->c->arena, below(m, 2))
                            : oc_value_int(m->c->arena, below(m, 128));
}

/* From u8, which is spelled as a dtype, to s2. A symbol's value follows from its number. */
static oc_symbol random_symbol(maker *m, int64_t *value)
{
    oc_symbol symbol = below(m, 3) ? 0 : below(m, 13) - 9;
    if (symbol)
        *value = ABS(symbol) % 4;
    return symbol;
}

static void randomise_attributes(maker *m, oc_tensor *tensor)
{
    oc_dtype_class class = oc_dtype_describe(tensor->dtype)->class;
    if (below(m, 4) == 0) {
        tensor->fill = random_element(m, tensor->dtype);
    } else if (below(m, 4) == 0) {
        tensor->data = oc_value_list(m->c->arena, (int)oc_layout_numel(&tensor->layout));
        for (int i = 0; i < tensor->data->count; i++)
            tensor->data->items[i] = random_element(m, tensor->dtype);
    }
    tensor->layout.offset = below(m, 3);
    tensor->seed = below(m, 3) - 1;
    tensor->grad = class >= OC_CLASS_FLOAT && below(m, 2);
    tensor->conj = class == OC_CLASS_COMPLEX && below(m, 2);
    tensor->neg = below(m, 4) == 0;
    tensor->stays_on_cpu = below(m, 4) == 0;
}

static oc_value *random_tensor(maker *m)
{
    int64_t size[3] = {below(m, 4), below(m, 4), below(m, 4)};
    int rank = below(m, 4);
    oc_value *value = oc_value_tensor(m->c->arena, below(m, OC_DTYPE_COUNT), rank, size);
    oc_layout *layout = &value->tensor->layout;
    for (int d = 0; d < rank; d++)
        value->tensor->symbol[d] = random_symbol(m, &layout->size[d]);
    oc_layout_set_default_strides(layout);
    if (rank && below(m, 2))
        layout->stride[below(m, rank)] = below(m, 9);
    randomise_attributes(m, value->tensor);
    return value;
}

static oc_value *random_string(maker *m)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int left = below(m, 8); left > 0; left--) {
        gunichar code = 1 + (gunichar)below(m, below(m, 4) ? 0x7f : 0x1ffff);
        if (g_unichar_validate(code))
            g_string_append_unichar(text, code);
    }
    return oc_value_text(m->c->arena, OC_VALUE_STRING, text->str);
}

static oc_value *random_scalar(maker *m)
{
    oc_arena *arena = m->c->arena;
    switch (below(m, 7)) {
    case 0:
        return oc_value_new(arena, OC_VALUE_NONE);
    case 1:
        return oc_value_bool(arena, below(m, 2));
    case 2:
        return oc_value_float(arena, random_real(m));
    case 3:
        return random_complex(m);
    case 4:
        return random_string(m);
    case 5:
        return oc_value_text(arena, OC_VALUE_CONSTANT,
                             oc_dtype_describe(below(m, OC_DTYPE_COUNT))->torch_name);
    default: {
        oc_value *value = oc_value_int(arena, (int64_t)random_bits(m));
        value->symbol = random_symbol(m, &value->integer);
        return value;
    }
    }
}

static oc_value *random_call(maker *m, int depth);

static oc_value *random_result(maker *m, int depth)
{
    const char *name = m->c->count ? m->c->statements[below(m, m->c->count)].name : NULL;
    if (depth == 0 || below(m, 2))
        return random_tensor(m);
    oc_value *value = name && below(m, 2) ? oc_value_text(m->c->arena, OC_VALUE_NAME, name)
                                          : random_call(m, depth - 1);
    while (below(m, 4) == 0) {
        oc_value *item = oc_value_list(m->c->arena, 1);
        item->kind = OC_VALUE_ITEM;
        item->integer = below(m, 3);
        item->items[0] = value;
        value = item;
    }
    return value;
}

static oc_value *random_argument(maker *m, int depth)
{
    if (depth == 0 || below(m, 4))
        return below(m, 2) ? random_scalar(m) : random_result(m, depth);
    oc_value *list = oc_value_list(m->c->arena, below(m, 4));
    for (int i = 0; i < list->count; i++)
        list->items[i] = random_argument(m, depth - 1);
    return list;
}

static oc_value *random_call(maker *m, int depth)
{
    static const char *const ops[] = {"aten.add.Tensor", "aten.__and__.Scalar", "inf.f32.default"};
    static const char *const keywords[] = {"dim", "from", "s0", "inf"};
    oc_value *call = oc_value_call(m->c->arena, ops[below(m, 3)], below(m, 5));
    int positional = below(m, 6);
    for (int i = 0; i < call->count; i++) {
        call->items[i] = random_argument(m, depth);
        call->items[i]->keyword = i >= positional ? keywords[i] : NULL;
    }
    return call;
}

static oc_case *random_case(GRand *random)
{
    static const char *const names[] = {"s", "info", "returned"};
    maker m = {random, oc_case_new()};
    for (int i = below(&m, 4); i < 3; i++)
        oc_case_append(m.c, below(&m, 4) ? names[i] : NULL, random_result(&m, 2));
    oc_case_append(m.c, NULL, random_call(&m, 3));
    if (below(&m, 3) == 0) {
        m.c->returns = oc_value_list(m.c->arena, 1 + below(&m, 2));
        for (int i = 0; i < m.c->returns->count; i++)
            m.c->returns->items[i] = random_result(&m, 1);
    }
    return m.c;
}

static bool same_real(double a, double b)
{
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

static bool same_value(const oc_value *a, const oc_value *b);

static bool same_tensor(const oc_tensor *a, const oc_tensor *b)
{
    if (a->layout.rank != b->layout.rank)
        return false;
    for (int d = 0; d < a->layout.rank; d++)
        if (a->layout.size[d] != b->layout.size[d] || a->layout.stride[d] != b->layout.stride[d] ||
            a->symbol[d] != b->symbol[d])
            return false;
    return a->dtype == b->dtype && a->layout.offset == b->layout.offset && a->seed == b->seed &&
           a->grad == b->grad && a->conj == b->conj && a->neg == b->neg &&
           a->stays_on_cpu == b->stays_on_cpu && same_value(a->fill, b->fill) &&
           same_value(a->data, b->data);
}

static bool same_value(const oc_value *a, const oc_value *b)
{
    if (!a || !b)
        return a == b;
    if (a->kind != b->kind || a->count != b->count)
        return false;
    for (int i = 0; i < a->count; i++)
        if (!same_value(a->items[i], b->items[i]))
            return false;
    return a->symbol == b->symbol && a->integer == b->integer && same_real(a->real, b->real) &&
           same_real(a->imaginary, b->imaginary) && g_strcmp0(a->keyword, b->keyword) == 0 &&
           g_strcmp0(a->text, b->text) == 0 && (!a->tensor || same_tensor(a->tensor, b->tensor));
}

static void assert_round_trip(const oc_case *c)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *text = oc_case_print(c);
    g_autoptr(oc_case) read = oc_case_parse(text, &error);
    cr_assert_not_null(read, "%s: %s", text, error->message);
    bool is_same = read->count == c->count && same_value(read->returns, c->returns);
    for (int i = 0; is_same && i < c->count; i++)
        is_same = g_strcmp0(read->statements[i].name, c->statements[i].name) == 0 &&
                  same_value(read->statements[i].value, c->statements[i].value);
    g_autofree char *again = oc_case_print(read);
    cr_assert(is_same && g_str_equal(text, again), "%s read back as %s", text, again);
}

Test(notation_property, printing_then_parsing_gives_the_same_case)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 3000; i++) {
        g_autoptr(oc_case) c = random_case(random);
        assert_round_trip(c);
    }
}

static void mutate(GRand *random, GString *text)
{
    static const char *const pieces[] = {"(",
                                         ")",
                                         "[",
                                         "]",
                                         "{",
                                         "}",
                                         ",",
                                         ";",
                                         ":",
                                         "=",
                                         ".",
                                         "'",
                                         "\\",
                                         "#",
                                         "-",
                                         "+",
                                         "j",
                                         "e",
                                         "_",
                                         "0",
                                         " ",
                                         "\n",
                                         "\xc2",
                                         "s0",
                                         "u8",
                                         "nan",
                                         "0x",
                                         "torch.",
                                         "return ",
                                         "9223372036854775807",
                                         "torch.device('cpu',",
                                         "torch.ops."};
    int at = g_rand_int_range(random, 0, (int)text->len + 1);
    int removed = g_rand_int_range(random, 0, 4);
    if (g_rand_int_range(random, 0, 8) == 0)
        g_string_truncate(text, (gsize)at);
    g_string_erase(text, at, MIN(removed, (int)text->len - at));
    if (g_rand_boolean(random))
        g_string_insert(text, at, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
}

Test(notation_property, damaged_text_is_a_case_or_an_error_with_a_column)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    int accepted = 0, refused = 0;
    for (int i = 0; i < 20000; i++) {
        g_autoptr(oc_case) original = random_case(random);
        g_autofree char *clean = oc_case_print(original);
        g_autoptr(GString) damaged = g_string_new(clean);
        for (int edits = 1 + i % 3; edits > 0; edits--)
            mutate(random, damaged);
        /* An exact copy has no slack to hide a read past its end from ASan. */
        g_autofree char *text = g_strdup(damaged->str);
        g_autoptr(GError) error = NULL;
        g_autoptr(oc_case) c = oc_case_parse(text, &error);
        if (c) {
            assert_round_trip(c);
            accepted++;
            continue;
        }
        char *rest;
        guint64 column = g_ascii_strtoull(error->message, &rest, 10);
        cr_assert(column >= 1 && column <= strlen(text) + 1 &&
                      g_str_has_prefix(rest, ": expected ") && g_utf8_validate(rest, -1, NULL),
                  "%s: %s", text, error->message);
        refused++;
    }
    cr_expect(accepted > 1000 && refused > 1000);
}
