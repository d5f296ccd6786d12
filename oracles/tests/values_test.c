#include "oracles/judges/values/closeness.h"

#include <criterion/criterion.h>
#include <math.h>

static oc_output tensor_over(const char *name, const void *bytes, int64_t storage_bytes)
{
    oc_dtype dtype;
    cr_assert(oc_dtype_from_name(name, &dtype));
    static int64_t none[1];
    return (oc_output){.dtype = name,
                       .element_bytes = oc_dtype_describe(dtype)->bytes,
                       .layout = {.size = none, .stride = none},
                       .storage_bytes = storage_bytes,
                       .bytes = bytes};
}

Test(elements, equal_bytes_agree_only_when_they_are_read_alike)
{
    static const float bytes[] = {1, 2, 3, 4};
    oc_output plain = tensor_over("f32", bytes, sizeof bytes);
    plain.layout = (oc_layout){.rank = 1, .size = (int64_t[]){2}, .stride = (int64_t[]){1}};
    oc_output others[] = {plain, plain, plain, plain};
    others[1].layout.stride = (int64_t[]){2};
    others[2].layout.offset = 1;
    others[3].is_neg = true;
    const int64_t differences[] = {0, 1, 2, 2};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        g_autoptr(oc_elements) a = oc_elements_read(&plain), b = oc_elements_read(&others[i]);
        cr_expect_eq(oc_elements_compare(a, b, 0).count, differences[i], "%zu", i);
        cr_expect_null(a->items);
    }
}

static void expect_elements(const oc_output *tensor, const char *expected)
{
    g_autoptr(oc_elements) elements = oc_elements_read(tensor);
    g_autoptr(GString) text = g_string_new(elements ? "" : "unreadable");
    for (int64_t i = 0; elements && i < elements->count; i++) {
        g_autofree char *number = oc_number_print(oc_elements_at(elements, i), elements->dtype);
        g_string_append_printf(text, "%s%s", i ? " " : "", number);
    }
    cr_expect_str_eq(text->str, expected, "%s: %s, not %s", tensor->dtype, text->str, expected);
}

/* The low and the high 64 bits of an element. */
static const struct {
    const char *dtype, *printed;
    uint64_t bits[2];
} encodings[] = {
    {"bool", "False", {0}},
    {"bool", "True", {2}},
    {"u8", "255", {0xff}},
    {"i8", "-128", {0x80}},
    {"u16", "65535", {0xffff}},
    {"i16", "-2", {0xfffe}},
    {"u32", "4294967295", {0xffffffff}},
    {"i32", "-2147483648", {0x80000000}},
    {"u64", "18446744073709551615", {UINT64_MAX}},
    {"i64", "-9223372036854775807", {0x8000000000000001}},
    {"f16", "65504", {0x7bff}},
    {"f16", "5.9604645e-08", {1}},
    {"f16", "-0", {0x8000}},
    {"f16", "-inf", {0xfc00}},
    {"f16", "nan", {0xfe00}},
    {"bf16", "-3.140625", {0xc049}},
    {"bf16", "inf", {0x7f80}},
    {"f32", "1.0000001", {0x3f800001}},
    {"f64", "-0.1", {0xbfb999999999999a}},
    {"f8e4m3fn", "448", {0x7e}},
    {"f8e4m3fn", "0.001953125", {1}},
    {"f8e4m3fn", "nan", {0xff}},
    {"f8e5m2", "57344", {0x7b}},
    {"f8e5m2", "inf", {0x7c}},
    {"f8e4m3fnuz", "-240", {0xff}},
    {"f8e4m3fnuz", "nan", {0x80}},
    {"f8e5m2fnuz", "57344", {0x7f}},
    {"f8e5m2fnuz", "7.6293945e-06", {1}},
    {"f8e8m0fnu", "1", {127}},
    {"f8e8m0fnu", "5.8774718e-39", {0}},
    {"f8e8m0fnu", "nan", {255}},
    {"c32", "(1-2j)", {0xc0003c00}},
    {"c64", "(1-2j)", {0xc00000003f800000}},
    {"c128", "(1-2j)", {0x3ff0000000000000, 0xc000000000000000}},
};

Test(elements, every_dtype_is_decoded)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < G_N_ELEMENTS(encodings); i++) {
        oc_output tensor = tensor_over(encodings[i].dtype, encodings[i].bits, 16);
        expect_elements(&tensor, encodings[i].printed);
        g_hash_table_add(seen, (char *)encodings[i].dtype);
    }
    cr_expect_eq(g_hash_table_size(seen), OC_DTYPE_COUNT);
}

static void expect_layout(int64_t outer, int64_t inner, int64_t offset, const char *expected)
{
    static const int16_t storage[] = {0, 1, 2, 3, 4, 5, 6, 7};
    oc_output tensor = tensor_over("i16", storage, sizeof storage);
    tensor.layout = (oc_layout){.rank = 2,
                                .size = (int64_t[]){2, 3},
                                .stride = (int64_t[]){outer, inner},
                                .offset = offset};
    expect_elements(&tensor, expected);
}

Test(elements, values_are_read_through_strides_and_never_beyond_the_storage)
{
    expect_layout(1, 2, 2, "2 4 6 3 5 7");
    expect_layout(0, 1, 0, "0 1 2 0 1 2");
    expect_layout(1, 2, 3, "unreadable");
    expect_layout(-1, 1, 0, "unreadable");
    expect_layout(3, 1, -1, "unreadable");
    expect_layout(INT64_MAX, INT64_MAX, 0, "unreadable");
}

Test(elements, lazy_bits_are_applied)
{
    oc_output tensor = tensor_over("c64", &(const float[]){1, 2}, 8);
    tensor.is_conj = true;
    expect_elements(&tensor, "(1-2j)");
    tensor.is_neg = true;
    expect_elements(&tensor, "(-1+2j)");
    tensor.is_conj = false;
    expect_elements(&tensor, "(-1-2j)");
}

#define ONE(dtype, ...) (&(oc_elements){dtype, 1, &(oc_number){__VA_ARGS__}})
#define TWO(dtype, a, b) (&(oc_elements){dtype, 2, (oc_number[]){{a}, {b}}})

static bool is_close(oc_dtype dtype, long double real, long double claimed)
{
    return oc_elements_compare(ONE(dtype, real), ONE(dtype, claimed), 0).count == 0;
}

Test(closeness, tolerances_are_those_of_torch_testing)
{
    static const struct {
        oc_dtype dtype;
        long double relative, absolute;
    } rows[] = {{OC_F16, 1e-3, 1e-5},   {OC_BF16, 1.6e-2, 1e-5}, {OC_F32, 1.3e-6, 1e-5},
                {OC_C64, 1.3e-6, 1e-5}, {OC_F64, 1e-7, 1e-7},    {OC_C128, 1e-7, 1e-7}};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        for (int value = 0; value <= 1000; value += 1000) {
            long double allowed = rows[i].absolute + value * rows[i].relative;
            cr_expect(is_close(rows[i].dtype, value, value + 0.99 * allowed), "row %zu", i);
            cr_expect_not(is_close(rows[i].dtype, value, value - 1.01 * allowed), "row %zu", i);
        }
    cr_expect_not(is_close(OC_I64, 0x1p62L, 0x1p62L + 1));
    cr_expect_not(is_close(OC_F8E5M2, 0, 0x1p-16));
}

Test(closeness, nans_and_infinities_must_sit_in_the_same_places)
{
    cr_expect(is_close(OC_F32, NAN, -NAN) && is_close(OC_F32, INFINITY, INFINITY));
    cr_expect(is_close(OC_F32, 0.0, -0.0));
    cr_expect_not(is_close(OC_F32, NAN, 0) || is_close(OC_F32, 0, NAN));
    cr_expect_not(is_close(OC_F32, INFINITY, -INFINITY) || is_close(OC_F32, INFINITY, 3e38));
    cr_expect_eq(oc_elements_compare(ONE(OC_C64, 1, 2), ONE(OC_C64, 1, -2), 0).count, 1);
}

Test(closeness, a_complex_infinity_equals_a_complex_nan_and_no_number)
{
    const oc_elements *infinite = ONE(OC_C64, -INFINITY, INFINITY);
    cr_expect_eq(oc_elements_compare(infinite, ONE(OC_C64, NAN, NAN), 0).count, 0);
    cr_expect_eq(oc_elements_compare(infinite, ONE(OC_C64, 1, 1), 0).count, 1);
    cr_expect_not(is_close(OC_F32, INFINITY, NAN));
}

Test(closeness, the_worst_element_is_the_farthest_of_those_beyond_tolerance)
{
    oc_elements real = {OC_F32, 4, (oc_number[]){{1e8}, {1}, {1}, {1}}};
    oc_elements claimed = {OC_F32, 4, (oc_number[]){{1e8 + 64}, {2}, {5}, {1}}};
    oc_difference difference = oc_elements_compare(&real, &claimed, 0);
    cr_expect(difference.count == 2 && difference.worst == 2);
    cr_expect_eq(oc_elements_compare(&real, &claimed, 1).count, 1);
}

Test(closeness, a_lane_may_be_three_times_as_far_from_float64_as_eager)
{
    const oc_elements *exact = TWO(OC_F64, 1, 1), *real = TWO(OC_F32, 1.01, 1);
    cr_expect(oc_equally_far(real, TWO(OC_F32, 1, 0.975), exact));
    cr_expect_not(oc_equally_far(real, TWO(OC_F32, 1, 0.965), exact));
    cr_expect_not(oc_equally_far(real, TWO(OC_F32, 1, NAN), exact));
    cr_expect_not(oc_equally_far(TWO(OC_I64, 2, 1), TWO(OC_I64, 2, 2), TWO(OC_I64, 1, 1)));
}

Test(closeness, an_overflow_in_eager_excuses_only_its_own_element)
{
    const oc_elements *exact = TWO(OC_F64, 6e4, 1), *real = TWO(OC_F16, INFINITY, 1);
    cr_expect(oc_equally_far(real, TWO(OC_F16, 6e4, 1), exact));
    cr_expect_not(oc_equally_far(real, TWO(OC_F16, 6e4, 2), exact));
    cr_expect_not(oc_equally_far(ONE(OC_F16, INFINITY), ONE(OC_F16, 5), ONE(OC_F64, 1e6)));
}

Test(closeness, sorting_and_magnitudes_hide_only_order_and_sign)
{
    oc_elements mixed = {OC_F32, 3, (oc_number[]){{NAN}, {2}, {-3}}};
    oc_elements_sort(&mixed);
    cr_expect(
        oc_elements_identical(&mixed, &(oc_elements){OC_F32, 3, (oc_number[]){{-3}, {2}, {NAN}}}));
    cr_expect_eq(oc_elements_scale(&mixed), 3);
    oc_elements *complex = ONE(OC_C64, -3, 4);
    oc_elements_take_magnitudes(complex);
    cr_expect(oc_elements_identical(complex, ONE(OC_C64, 5)));
}
