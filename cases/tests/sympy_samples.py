"""Prints seeded random expressions as the probe encodes them, each with its value by sympy."""

import json
import operator
import random
import sys
from pathlib import Path

import sympy
from torch.utils._sympy import functions as torch_functions

sys.path.insert(0, str(Path(__file__).parents[2] / "oracles"))
from probe.shapes import ShapeReporter

SYMBOLS = [sympy.Symbol(name, integer=True) for name in ("s0", "s1", "u0")]
RELATIONS = [sympy.Eq, sympy.Ne, sympy.Lt, sympy.Le, sympy.Gt, sympy.Ge]
# A zero divisor, or an argument outside the domain of one of PyTorch's classes.
REFUSALS = (ArithmeticError, AssertionError, KeyError, TypeError, ValueError, sympy.PolynomialError)
rng = random.Random(0)


def of_torch(*names):
    return [getattr(torch_functions, name) for name in names]


BINARY = [operator.add, operator.sub, operator.mul, sympy.Mod, sympy.Min, sympy.Max]
BINARY += of_torch("FloorDiv", "CeilDiv", "Mod", "PythonMod", "Min", "Max")
TO_INTEGER = of_torch("FloorToInt", "CeilToInt", "TruncToInt", "RoundToInt")


def real(depth):
    a, b = integer(depth), integer(depth)
    if rng.random() < 0.5:
        return torch_functions.IntTrueDiv(a, b)
    return torch_functions.FloatTrueDiv(torch_functions.ToFloat(a), rng.choice([0.25, -2.0, 8.0]))


def integer(depth):
    if depth == 0:
        return rng.choice(SYMBOLS) if rng.random() < 0.7 else sympy.Integer(rng.randint(-9, 30))

    def part():
        return integer(rng.randrange(depth))

    forms = [
        lambda: rng.choice([sympy.floor, sympy.ceiling])(part() / part()),
        lambda: rng.choice([sympy.floor, sympy.ceiling])(part() / rng.randint(2, 9)),
        lambda: rng.choice([sympy.Abs, torch_functions.Identity])(part()),
        lambda: part() ** rng.randint(2, 3),
        lambda: torch_functions.PowByNatural(2, abs(integer(0))),
        lambda: torch_functions.ModularIndexing(part(), integer(0), integer(0)),
        lambda: rng.choice(TO_INTEGER)(real(depth - 1)),
        lambda: torch_functions.Where(truth(depth - 1), part(), part()),
        lambda: sympy.Piecewise((part(), truth(0)), (part(), True)),
    ]
    return rng.choice(BINARY)(part(), part()) if rng.random() < 0.6 else rng.choice(forms)()


def truth(depth):
    if depth > 0 and rng.random() < 0.5:
        joined = rng.choice([sympy.And, sympy.Or])(truth(depth - 1), truth(depth - 1))
        return sympy.Not(joined) if rng.random() < 0.3 else joined
    return rng.choice(RELATIONS)(integer(depth), integer(depth))


def value_of(expression, values):
    """Bottom up, so that sympy evaluates each class on numbers and rewrites nothing."""
    if expression.is_Symbol:
        return sympy.Integer(values[expression.name])
    parts = [value_of(part, values) for part in expression.args]
    if isinstance(expression, torch_functions.Identity):
        return parts[0]
    value = expression.func(*parts) if parts else expression
    if value.has(sympy.zoo, sympy.nan) or (value.is_Integer and abs(value) > 2**53):
        raise ArithmeticError
    return value


def main(count):
    reporter = ShapeReporter(None)
    reporter.renames = {symbol: symbol for symbol in SYMBOLS}
    while count:
        values = {symbol.name: rng.randint(-12, 40) for symbol in SYMBOLS}
        try:
            expression = truth(2) if rng.random() < 0.25 else integer(3)
            value = value_of(expression, values)
            value = int(value if value.is_Integer else {sympy.true: 1, sympy.false: 0}[value])
        except REFUSALS:
            continue
        print(json.dumps({"tree": reporter.tree(expression), "at": values, "value": value}))
        count -= 1


main(int(sys.argv[1]))
