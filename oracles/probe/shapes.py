"""Describes what a ShapeEnv has recorded, as expression trees over the symbols of the case."""

from __future__ import annotations

import re
from typing import Any

import torch

from . import compat
from .channel import clean_text
from .describe import source_line

_LARGEST = 2**63 - 1


class ShapeReporter:
    def __init__(self, shape_env: Any) -> None:
        self.shape_env = shape_env
        self.renames: dict[Any, Any] = {}
        self.dynamic: set[str] = set()

    def name(self, size: Any, name: str) -> None:
        """Says that PyTorch's symbol for `size`, if it made one, is the case's `name`."""
        if self.rename(size, compat.sympy().Symbol(name, integer=True)):
            self.dynamic.add(name)

    def rename(self, size: Any, expression: Any) -> bool:
        is_symbol = isinstance(size, torch.SymInt) and size.node._expr.is_Symbol
        if is_symbol:
            self.renames.setdefault(size.node._expr, compat.sympy().sympify(expression))
        return is_symbol

    def tree(self, expression: Any, is_renamed: bool = False) -> Any:
        """An int, a name, or a list of a sympy class and its arguments."""
        if expression.is_Symbol:
            if is_renamed:
                return expression.name
            if expression in self.renames:
                return self.tree(self.renames[expression], is_renamed=True)
            return f"fresh {expression.name}"
        if expression.is_Integer:
            return int(expression) if abs(expression) <= _LARGEST else ["Huge"]
        if expression.is_Rational:
            return ["Rational", *(self.tree(part) for part in expression.as_numer_denom())]
        if expression.is_Float and abs(expression) < 1e300:
            return float(expression)
        return [type(expression).__name__, *(self.tree(arg, is_renamed) for arg in expression.args)]

    def expression(self, expression: Any) -> dict[str, Any]:
        # In the text, since substituting would let sympy simplify what PyTorch recorded.
        names = {old.name: str(new) for old, new in self.renames.items()}
        text = re.sub(r"\b[a-z]+\d+\b", lambda m: names.get(m[0], f"{m[0]}'"), str(expression))
        return {"tree": self.tree(expression), "text": clean_text(text)}

    def size(self, size: Any) -> Any:
        if not isinstance(size, torch.SymInt):
            return size
        expression = size.node.expr
        return int(expression) if expression.is_Integer else self.expression(expression)

    def _constraint(self, kind: str, expression: Any, place: Any = None) -> dict[str, Any]:
        source = source_line(*place) if place else None
        return {"kind": kind, "source": source, **self.expression(expression)}

    def constraints(self) -> list[dict[str, Any]]:
        env, sympy = self.shape_env, compat.sympy()
        found = [self._constraint("guard", g.expr, compat.guard_place(g)) for g in env.guards]
        for assertions in env.deferred_runtime_asserts.values():
            found += [self._constraint("assertion", assertion.expr) for assertion in assertions]
        for symbol, value in env.replacements.items():
            found.append(self._constraint("replacement", sympy.Eq(symbol, value, evaluate=False)))
        for symbol, bounds in env.var_to_range.items():
            for relation, bound in ((sympy.Ge, bounds.lower), (sympy.Le, bounds.upper)):
                if getattr(bound, "is_Integer", False) and abs(bound) < _LARGEST - 2:
                    found.append(self._constraint("range", relation(symbol, bound, evaluate=False)))
        return found

    def facts(self) -> dict[str, Any]:
        return {"constraints": self.constraints(), "dynamic": sorted(self.dynamic)}
