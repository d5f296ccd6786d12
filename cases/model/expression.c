#include "cases/model/expression.h"

#include "cases/base/integer.h"

#include <math.h>

/* Older releases write s // 3 as floor(s/3), so fractions must be exact. */
typedef struct {
    int64_t numerator, denominator; /* the denominator is positive, or 0 for a float */
    double real;
} number;

typedef struct {
    const GArray *bindings;
    oc_expression_status status;
} evaluator;

static number whole(int64_t integer)
{
    return (number){integer, 1, (double)integer};
}

static number inexact(double real)
{
    return (number){0, 0, real};
}

static number fail(evaluator *e, oc_expression_status status)
{
    if (e->status == OC_EVALUATED)
        e->status = status;
    return whole(1);
}

static int64_t checked(evaluator *e, oc_int_operator operation, int64_t a, int64_t b)
{
    int64_t result;
    return oc_int_apply(operation, a, b, &result) ? result : fail(e, OC_OUT_OF_RANGE).numerator;
}

static number fraction(evaluator *e, int64_t numerator, int64_t denominator)
{
    if (denominator == 0)
        return fail(e, OC_OUT_OF_RANGE);
    int64_t divisor =
        denominator; /* Euclid; with Python's modulo it keeps the denominator's sign */
    for (int64_t rest = checked(e, OC_INT_MODULO, numerator, divisor); rest != 0;) {
        int64_t next = checked(e, OC_INT_MODULO, divisor, rest);
        divisor = rest;
        rest = next;
    }
    numerator = checked(e, OC_INT_FLOOR_DIVIDE, numerator, divisor);
    denominator = checked(e, OC_INT_FLOOR_DIVIDE, denominator, divisor);
    return (number){numerator, denominator, (double)numerator / (double)denominator};
}

static number multiply(evaluator *e, number a, number b)
{
    if (!a.denominator || !b.denominator)
        return inexact(a.real * b.real);
    return fraction(e, checked(e, OC_INT_MULTIPLY, a.numerator, b.numerator),
                    checked(e, OC_INT_MULTIPLY, a.denominator, b.denominator));
}

static number add(evaluator *e, number a, number b)
{
    if (!a.denominator || !b.denominator)
        return inexact(a.real + b.real);
    int64_t left = checked(e, OC_INT_MULTIPLY, a.numerator, b.denominator);
    int64_t right = checked(e, OC_INT_MULTIPLY, b.numerator, a.denominator);
    return fraction(e, checked(e, OC_INT_ADD, left, right),
                    checked(e, OC_INT_MULTIPLY, a.denominator, b.denominator));
}

static number negate(evaluator *e, number a)
{
    return multiply(e, a, whole(-1));
}

static number divide(evaluator *e, number a, number b)
{
    if (!a.denominator || !b.denominator)
        return inexact(a.real / b.real);
    if (a.denominator == 1 && b.denominator == 1)
        return fraction(e, a.numerator, b.numerator);
    return multiply(e, a, fraction(e, b.denominator, b.numerator));
}

static int compare(evaluator *e, number a, number b)
{
    if (!isfinite(a.real) || !isfinite(b.real))
        fail(e, OC_OUT_OF_RANGE);
    if (!a.denominator || !b.denominator)
        return (a.real > b.real) - (a.real < b.real);
    int64_t left = checked(e, OC_INT_MULTIPLY, a.numerator, b.denominator);
    int64_t right = checked(e, OC_INT_MULTIPLY, b.numerator, a.denominator);
    return (left > right) - (left < right);
}

static number round_down(evaluator *e, number a)
{
    if (a.denominator)
        return whole(checked(e, OC_INT_FLOOR_DIVIDE, a.numerator, a.denominator));
    return fabs(a.real) < 0x1p62 ? whole((int64_t)floor(a.real)) : fail(e, OC_OUT_OF_RANGE);
}

static number round_up(evaluator *e, number a)
{
    return negate(e, round_down(e, negate(e, a)));
}

static number truncate_number(evaluator *e, number a)
{
    return a.real < 0 ? round_up(e, a) : round_down(e, a);
}

static number round_to_even(evaluator *e, number a)
{
    return round_down(e, inexact(nearbyint(a.real)));
}

static number absolute(evaluator *e, number a)
{
    return a.real < 0 ? negate(e, a) : a;
}

static number floor_divide(evaluator *e, number a, number b)
{
    return round_down(e, divide(e, a, b));
}

static number ceil_divide(evaluator *e, number a, number b)
{
    return round_up(e, divide(e, a, b));
}

static number modulo(evaluator *e, number a, number b)
{
    if (a.denominator == 1 && b.denominator == 1)
        return whole(checked(e, OC_INT_MODULO, a.numerator, b.numerator));
    return add(e, a, negate(e, multiply(e, floor_divide(e, a, b), b)));
}

static number power(evaluator *e, number a, number b)
{
    if (!a.denominator || b.denominator != 1)
        return inexact(pow(a.real, b.real));
    if (b.numerator < 0)
        return divide(e, whole(1), power(e, a, negate(e, b)));
    return fraction(e, checked(e, OC_INT_POWER, a.numerator, b.numerator),
                    checked(e, OC_INT_POWER, a.denominator, b.numerator));
}

static number least(evaluator *e, number a, number b)
{
    return compare(e, a, b) <= 0 ? a : b;
}

static number greatest(evaluator *e, number a, number b)
{
    return compare(e, a, b) >= 0 ? a : b;
}

static number to_float(evaluator *e G_GNUC_UNUSED, number a)
{
    return inexact(a.real);
}

static number divide_floats(evaluator *e, number a, number b)
{
    return b.real == 0 ? fail(e, OC_OUT_OF_RANGE) : inexact(a.real / b.real);
}

static number identity(evaluator *e G_GNUC_UNUSED, number a)
{
    return a;
}

static number invert(evaluator *e G_GNUC_UNUSED, number a)
{
    return whole(a.real == 0);
}

enum { LESS = 1, EQUAL = 2, GREATER = 4 };

/* A row has a function of one argument, one that folds two or more, or the orders that make a
 * relation true. */
static const struct operation {
    const char *name;
    number (*unary)(evaluator *, number);
    number (*binary)(evaluator *, number, number);
    int orders;
} operations[] = {
    {"Add", .binary = add},
    {"Mul", .binary = multiply},
    {"Rational", .binary = divide},
    {"FloorDiv", .binary = floor_divide},
    {"CleanDiv", .binary = floor_divide},
    {"CeilDiv", .binary = ceil_divide},
    {"Mod", .binary = modulo},
    {"PythonMod", .binary = modulo},
    {"Pow", .binary = power},
    {"PowByNatural", .binary = power},
    {"FloatPow", .binary = power},
    {"Min", .binary = least},
    {"Max", .binary = greatest},
    {"TrueDiv", .binary = divide_floats},
    {"IntTrueDiv", .binary = divide_floats},
    {"FloatTrueDiv", .binary = divide_floats},
    {"floor", round_down},
    {"FloorToInt", round_down},
    {"ceiling", round_up},
    {"CeilToInt", round_up},
    {"TruncToInt", truncate_number},
    {"RoundToInt", round_to_even},
    {"ToFloat", to_float},
    {"Abs", absolute},
    {"Identity", identity},
    {"Not", invert},
    {"Equality", .orders = EQUAL},
    {"Unequality", .orders = LESS | GREATER},
    {"StrictLessThan", .orders = LESS},
    {"LessThan", .orders = LESS | EQUAL},
    {"StrictGreaterThan", .orders = GREATER},
    {"GreaterThan", .orders = GREATER | EQUAL},
};

static number evaluate(evaluator *e, const json_t *tree);

static number argument(evaluator *e, const json_t *tree, size_t position)
{
    return evaluate(e, json_array_get(tree, position + 1));
}

static number apply(evaluator *e, const struct operation *operation, const json_t *tree)
{
    size_t count = json_array_size(tree) - 1;
    if (operation->unary ? count != 1 : count < 2 || (operation->orders && count > 2))
        return fail(e, OC_UNKNOWN_EXPRESSION);
    number result = argument(e, tree, 0);
    if (operation->unary)
        return operation->unary(e, result);
    if (operation->orders)
        return whole((operation->orders & (1 << (compare(e, result, argument(e, tree, 1)) + 1))) !=
                     0);
    for (size_t i = 1; i < count; i++)
        result = operation->binary(e, result, argument(e, tree, i));
    return result;
}

/* These evaluate only the arguments that they need, as Python does. */
static number apply_lazily(evaluator *e, const json_t *tree)
{
    size_t count = json_array_size(tree) - 1;
    bool is_or = oc_expression_is(tree, "Or") || oc_expression_is(tree, "BooleanFalse");
    if (is_or || oc_expression_is(tree, "And") || oc_expression_is(tree, "BooleanTrue")) {
        for (size_t i = 0; i < count; i++)
            if ((argument(e, tree, i).real != 0) == is_or)
                return whole(is_or);
        return whole(!is_or);
    }
    if (oc_expression_is(tree, "Where"))
        return argument(e, tree, argument(e, tree, 0).real != 0 ? 1 : 2);
    if (oc_expression_is(tree, "ModularIndexing"))
        return modulo(e, floor_divide(e, argument(e, tree, 0), argument(e, tree, 1)),
                      argument(e, tree, 2));
    for (size_t i = 0; oc_expression_is(tree, "Piecewise") && i < count; i++) {
        const json_t *piece = json_array_get(tree, i + 1);
        if (argument(e, piece, 1).real != 0)
            return argument(e, piece, 0);
    }
    return fail(e, OC_UNKNOWN_EXPRESSION);
}

static number evaluate(evaluator *e, const json_t *tree)
{
    if (json_is_number(tree))
        return json_is_integer(tree) ? whole(json_integer_value(tree))
                                     : inexact(json_real_value(tree));
    if (json_is_string(tree)) {
        for (guint i = 0; i < e->bindings->len; i++) {
            const oc_binding *binding = &g_array_index(e->bindings, oc_binding, i);
            if (g_str_equal(binding->name, json_string_value(tree)))
                return whole(binding->value);
        }
        return fail(e, OC_UNBOUND_SYMBOL);
    }
    if (json_array_size(tree) == 0)
        return fail(e, OC_UNKNOWN_EXPRESSION);
    for (size_t i = 0; i < G_N_ELEMENTS(operations); i++)
        if (oc_expression_is(tree, operations[i].name))
            return apply(e, &operations[i], tree);
    return apply_lazily(e, tree);
}

oc_expression_status oc_expression_evaluate(const json_t *tree, const GArray *bindings,
                                            int64_t *result)
{
    evaluator e = {bindings, OC_EVALUATED};
    number value = evaluate(&e, tree);
    *result = round_down(&e, value).numerator;
    if (value.denominator > 1 || (!value.denominator && value.real != (double)*result))
        fail(&e, OC_OUT_OF_RANGE);
    return e.status;
}

void oc_expression_list_constants(const json_t *tree, GArray *constants)
{
    if (json_is_integer(tree)) {
        int64_t constant = json_integer_value(tree);
        g_array_append_val(constants, constant);
    }
    for (size_t i = 1; i < json_array_size(tree); i++)
        oc_expression_list_constants(json_array_get(tree, i), constants);
}

bool oc_expression_is(const json_t *tree, const char *class_name)
{
    return g_strcmp0(json_string_value(json_array_get(tree, 0)), class_name) == 0;
}
