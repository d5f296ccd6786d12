#include "cases/model/expression.h"

#include <criterion/criterion.h>

#define MIN64 "-9223372036854775808"
#define MAX64 "9223372036854775807"

/* Trees are written with ' for ". */
static json_t *tree_of(const char *spelled)
{
    g_autofree char *text = g_strdelimit(g_strdup(spelled), "'", '"');
    json_t *tree = json_loads(text, JSON_DECODE_ANY, NULL);
    cr_assert(tree, "not JSON: %s", text);
    return tree;
}

static oc_expression_status evaluate(const char *spelled, int64_t *result)
{
    json_auto_t *tree = tree_of(spelled);
    g_autoptr(GArray) bindings = g_array_new(false, false, sizeof(oc_binding));
    g_array_append_vals(bindings, (oc_binding[]){{"s0", 7}, {"u1", -2}}, 2);
    return oc_expression_evaluate(tree, bindings, result);
}

static void expect_value(const char *spelled, int64_t expected)
{
    int64_t result;
    cr_expect_eq(evaluate(spelled, &result), OC_EVALUATED, "%s", spelled);
    cr_expect_eq(result, expected, "%s gives %ld", spelled, (long)result);
}

static void expect_status(const char *spelled, oc_expression_status expected)
{
    int64_t result;
    cr_expect_eq(evaluate(spelled, &result), expected, "%s", spelled);
}

Test(expression, division_and_modulo_round_down_as_in_python)
{
    expect_value("['FloorDiv','s0','u1']", -4);
    expect_value("['CeilDiv','s0','u1']", -3);
    expect_value("['PythonMod','s0','u1']", -1);
    expect_value("['Mod',-7,2]", 1);
    expect_value("['Mod'," MIN64 ",-1]", 0);
    expect_value("['ModularIndexing','s0',2,2]", 1);
}

Test(expression, fractions_are_exact_beyond_the_digits_of_a_double)
{
    expect_value("['floor',['Mul',['Rational',1,3],9007199254740995]]", 3002399751580331);
    expect_value("['Add',['Rational',1,3],['Rational',2,3]]", 1);
    expect_value("['Mul',49,['Pow','s0',-2]]", 1);
    expect_value("['StrictLessThan',9007199254740992,9007199254740993]", 1);
}

Test(expression, floats_round_as_in_python)
{
    expect_value("['RoundToInt',2.5]", 2);
    expect_value("['RoundToInt',['IntTrueDiv','s0',2]]", 4);
    expect_value("['TruncToInt',['Mul',-0.5,'s0']]", -3);
    expect_value("['FloorToInt',['Mul',-0.5,'s0']]", -4);
}

Test(expression, the_ends_of_int64_are_reached_and_not_passed)
{
    expect_value("['Add',9223372036854775800,'s0']", INT64_MAX);
    expect_value("['Pow','u1',63]", INT64_MIN);
    expect_status("['Add'," MAX64 ",1]", OC_OUT_OF_RANGE);
    expect_status("['Mul',4294967296,4294967296]", OC_OUT_OF_RANGE);
    expect_status("['Pow',2,63]", OC_OUT_OF_RANGE);
    expect_status("['Pow',2," MIN64 "]", OC_OUT_OF_RANGE);
    expect_status("['Abs'," MIN64 "]", OC_OUT_OF_RANGE);
    expect_status("['FloorDiv'," MIN64 ",-1]", OC_OUT_OF_RANGE);
    expect_status("['FloorToInt',1e30]", OC_OUT_OF_RANGE);
    expect_status("['Min',0,['Add'," MAX64 ",1]]", OC_OUT_OF_RANGE);
}

Test(expression, a_zero_divisor_or_a_result_that_is_no_integer_is_out_of_range)
{
    expect_status("['FloorDiv','s0',0]", OC_OUT_OF_RANGE);
    expect_status("['Mod','s0',0]", OC_OUT_OF_RANGE);
    expect_status("['Pow',0,-1]", OC_OUT_OF_RANGE);
    expect_status("['LessThan',['FloatTrueDiv',1.0,0.0],1]", OC_OUT_OF_RANGE);
    expect_status("['Rational',1,2]", OC_OUT_OF_RANGE);
    expect_status("0.5", OC_OUT_OF_RANGE);
}

Test(expression, a_float_that_is_not_finite_decides_no_relation)
{
    expect_status("['Equality',['FloatPow',-1.0,0.5],3]", OC_OUT_OF_RANGE);
    expect_status("['LessThan',['FloatPow',0.0,-1.0],3]", OC_OUT_OF_RANGE);
}

Test(expression, unknown_classes_and_malformed_trees_are_told_from_unbound_symbols)
{
    const char *unknown[] = {
        "['Gamma',3]", "['Add',1,['Huge']]", "[]",           "null",
        "[3,4]",       "['Abs',1,2]",        "['Add',1]",    "['Equality',1,1,1]",
        "{'a':1}",     "['Where',1]",        "['Piecewise']"};
    for (size_t i = 0; i < G_N_ELEMENTS(unknown); i++)
        expect_status(unknown[i], OC_UNKNOWN_EXPRESSION);
    expect_status("['Add','s0','s1']", OC_UNBOUND_SYMBOL);
}

Test(expression, booleans_evaluate_only_what_they_need)
{
    expect_value("['Or',['Equality','s0',7],['Gamma',1]]", 1);
    expect_value("['And',['BooleanFalse'],['FloorDiv',1,0]]", 0);
    expect_value("['Where',['BooleanTrue'],'s0','s9']", 7);
    expect_value("['Piecewise',['ExprCondPair','s9',['Not',1]],['ExprCondPair',3,1]]", 3);
    expect_status("['And',['BooleanTrue'],['Gamma',1]]", OC_UNKNOWN_EXPRESSION);
}

Test(expression, constants_are_listed_in_written_order)
{
    json_auto_t *tree = tree_of("['LessThan',['Mul',24,'s0',0.5],20480]");
    g_autoptr(GArray) constants = g_array_new(false, false, sizeof(int64_t));
    oc_expression_list_constants(tree, constants);
    cr_assert_eq(constants->len, 2);
    cr_expect_arr_eq(constants->data, ((int64_t[]){24, 20480}), 2 * sizeof(int64_t));
}
