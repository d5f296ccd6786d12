"""Guesses how a public function takes the arguments of an operator's call."""

from __future__ import annotations

import inspect
import itertools
import keyword
import re
from typing import Any, Iterator, NamedTuple

import torch

from ..forms import is_out
from .names import Function

_REQUIRED = inspect.Parameter.empty
_MOST_COMBINATIONS, _MOST_GUESSES = 3000, 150


class Argument(NamedTuple):
    encoded: Any  # as in a request
    value: Any


class Parameter(NamedTuple):
    name: str
    type: str
    default: Any
    is_keyword_only: bool


class Guess(NamedTuple):
    args: list[Argument]
    kwargs: dict[str, Argument]


def _literal(value: Any) -> Argument:
    return Argument(value, value)


def _signatures(function: Function, operator: Any) -> Iterator[list[Parameter]]:
    if inspect.isfunction(function.call):
        listed = inspect.signature(function.call).parameters.values()
        if all(p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD) for p in listed):
            yield [
                Parameter(p.name, str(p.annotation), p.default, p.kind is p.KEYWORD_ONLY)
                for p in listed
                if p.name != "out"
            ]
    for overload in sorted(function.overloads, key=lambda op: op is not operator):
        if overload is operator or not any(map(is_out, overload._schema.arguments)):
            yield [
                Parameter(
                    p.name,
                    str(p.type),
                    p.default_value if p.has_default_value() else _REQUIRED,
                    p.kwarg_only,
                )
                for p in overload._schema.arguments
                if not is_out(p)
            ]


def _suits(parameter: Parameter, value: Any) -> bool:
    is_tensor = isinstance(value, torch.Tensor)
    if "Tensor" in parameter.type or is_tensor:
        return is_tensor and ("Tensor" in parameter.type or "empty" in parameter.type)
    if isinstance(value, bool) or "bool" in parameter.type:
        return False
    leaf = value[0] if isinstance(value, list) and value else value
    return type(leaf).__name__ in parameter.type or "empty" in parameter.type


def _words_for(function: Function) -> list[str]:
    """An operator takes a number where its function takes a word, such as a mode."""
    constants = getattr(getattr(function.call, "__code__", None), "co_consts", ())
    flat = [item for c in constants for item in (c if isinstance(c, (tuple, frozenset)) else [c])]
    words = {word for word in flat if isinstance(word, str) and re.fullmatch("[a-z-]+", word)}
    return sorted(words | {"none", "mean", "sum"})


def _choices(
    function: Function, parameter: Parameter, own: Argument | None, spare: list[Argument]
) -> list[Argument | None]:
    """None leaves the parameter out."""
    choices: list[Argument | None] = [] if parameter.default is _REQUIRED else [None]
    if isinstance(parameter.default, str) and not (own and isinstance(own.value, str)):
        return [None, *(_literal(w) for w in _words_for(function) if w != parameter.default)]
    if own:
        is_needless = own.value is None and parameter.default is None
        return [None if is_needless else own]
    if "bool" in parameter.type:
        return choices + [
            _literal(truth) for truth in (True, False) if truth is not parameter.default
        ]
    choices += [argument for argument in spare if _suits(parameter, argument.value)]
    return choices or [_literal(None), _literal(1)]


def _arrange(parameters: list[Parameter], chosen: Any, names_optional: bool) -> Guess:
    guess, is_positional = Guess([], {}), True
    for parameter, argument in zip(parameters, chosen):
        is_named = names_optional and parameter.default is not _REQUIRED
        is_positional &= not (argument is None or parameter.is_keyword_only or is_named)
        if argument and is_positional:
            guess.args.append(argument)
        elif argument:
            guess.kwargs[parameter.name] = argument
    return guess


def guesses(function: Function, operator: Any, given: dict[str, Argument]) -> Iterator[Guess]:
    """Those that depart least from the names of the arguments come first."""
    schema = operator._schema.arguments
    outs = [given[p.name] for p in schema if is_out(p)]
    out = {"out": outs[0]} if outs else {}
    if len(outs) > 1:
        out = {"out": Argument({"tuple": [x.encoded for x in outs]}, tuple(x.value for x in outs))}
    inputs = {p.name: given[p.name] for p in schema if p.name in given and not is_out(p)}
    for parameters in _signatures(function, operator):
        named = dict(inputs)
        for old, new in (("self", "input"), ("input", "self")):
            if old in named and all(p.name != old for p in parameters):
                named.setdefault(new, named.pop(old))
        spare = [x for name, x in named.items() if all(p.name != name for p in parameters)]
        spare = [x for x in spare if x.value is not None]
        options = [_choices(function, p, named.get(p.name), spare) for p in parameters]
        places = itertools.product(*(range(len(listed)) for listed in options))
        ranked = sorted(
            itertools.islice(places, _MOST_COMBINATIONS), key=lambda p: sum(map(bool, p))
        )
        for place in ranked[:_MOST_GUESSES]:
            chosen = [listed[i] for listed, i in zip(options, place)]
            for names_optional in (True, False) if place is ranked[0] else (True,):
                guess = _arrange(parameters, chosen, names_optional)
                if not any(map(keyword.iskeyword, guess.kwargs)):
                    yield Guess(guess.args, {**guess.kwargs, **out})


def conversion(given: dict[str, Argument]) -> Guess:
    """Tensor.to has overloads that take None for a dtype, which nobody writes."""
    named = {name: x for name, x in given.items() if name in ("dtype", "memory_format")}
    kept = {name: x for name, x in named.items() if x.value is not None}
    return Guess([given["self"]], {**kept, "copy": _literal(True)})


def subscript(operator: Any, given: dict[str, Argument]) -> Guess | None:
    """For the operators that Python spells with brackets."""
    whole = Argument({"slice": [None] * 3}, slice(None))
    if str(operator) == "aten.slice.Tensor":
        bounds = [given.get(name, _literal(None)) for name in ("start", "end", "step")]
        cut = Argument({"slice": [x.encoded for x in bounds]}, slice(*(x.value for x in bounds)))
        dim = given.get("dim", _literal(0)).value % max(given["self"].value.dim(), 1)
        items = [whole] * dim + [cut]
    elif str(operator) == "aten.index.Tensor":
        items = [whole if x is None else Argument(e, x) for e, x in zip(*given["indices"])]
    else:
        return None
    index = Argument({"tuple": [x.encoded for x in items]}, tuple(x.value for x in items))
    return Guess([given["self"], index], {})
