"""Reads what Inductor's pattern matcher looks for, and spells each pattern as a program.

It spoils the matcher's state, so it runs in a worker that does nothing else.
"""

from __future__ import annotations

import contextlib
import importlib
import inspect
import operator
import random
import sys
from typing import Any, Callable, Iterator

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_flatten, tree_map

from .transcript import Call, Transcript, UnspellableError, spell_case

_PASSES = "torch._inductor.fx_passes."
_LONGEST_DIM = 8
_TRIES_PER_TREE = 40
_VARIANTS_PER_TREE = 3


class _Recorder(TorchDispatchMode):
    def __init__(self) -> None:
        super().__init__()
        self.transcript = Transcript()
        self.calls: list[Call] = []

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        call = self.transcript.begin(func, args, kwargs or {})
        result = func(*args, **(kwargs or {}))
        is_random = torch.Tag.nondeterministic_seeded in func.tags
        # A random call that hands back its operand is switched off, as dropout is at 0.
        if is_random and not (args and result is args[0]):
            raise UnspellableError
        if not is_random and not self.transcript.skips(func, args, result):
            self.transcript.end(call, result)
            self.calls.append(call)
        return result


def _record(function: Callable[..., Any], *args: Any) -> str | None:
    """Inference mode shows composite calls whole, as a user writes them."""
    with contextlib.suppress(Exception), torch.inference_mode():
        with _Recorder() as recorder:
            result = function(*args)
        if len(recorder.calls) > 1:
            returned = [recorder.transcript.spell(item) for item in tree_flatten(result)[0]]
            return spell_case(recorder.calls, returned)
    return None


def _shrink(example: Any, takes_numbers: bool) -> Any:
    if not isinstance(example, torch.Tensor):
        return example
    if example.dim() == 0 and example.is_floating_point():
        return 2.0 if takes_numbers else torch.tensor(2.0, dtype=example.dtype)
    order = sorted(range(example.dim()), key=lambda dim: -example.stride(dim))
    sizes = [min(example.size(dim), _LONGEST_DIM) for dim in order]
    return torch.zeros(sizes, dtype=example.dtype).permute([order.index(d) for d in sorted(order)])


def _record_search(given: dict[str, Any]) -> str | None:
    """An example without dims mostly stands for a number."""
    search, scalars = given["search_fn"], given.get("scalar_workaround") or {}
    for takes_numbers in (True, False):
        examples = iter(given["example_inputs"])
        args = [
            scalars[name] if name in scalars else next(examples, None)
            for name in inspect.signature(search).parameters
        ]
        shrunk = tree_map(lambda x, numbers=takes_numbers: _shrink(x, numbers), args)
        if text := _record(search, *shrunk):
            return text
    return None


def _members_of_passes() -> list[tuple[Any, str, Any]]:
    modules = [module for name, module in sorted(sys.modules.items()) if name.startswith(_PASSES)]
    return [(module, name, value) for module in modules for name, value in vars(module).items()]


def _intercept_replacements(matcher: Any) -> list[dict[str, Any]]:
    """Runs the passes' set-up, perhaps again, and returns the arguments of each registration."""
    registered: list[dict[str, Any]] = []

    def intercept(name: str) -> None:
        signature = inspect.signature(getattr(matcher, name))

        def note(*args: Any, **kwargs: Any) -> None:
            registered.append(dict(signature.bind(*args, **kwargs).arguments))

        for module in [matcher, *(module for module, key, _ in members if key == name)]:
            setattr(module, name, note)

    members = _members_of_passes()
    for name in {"register_replacement", "gen_register_replacement"} & set(vars(matcher)):
        intercept(name)
    for _, name, value in members:
        if name.endswith("_init") and hasattr(value, "cache_clear"):
            value.cache_clear()
    for _, name, value in members:
        if name == "lazy_init":
            # On a machine with a GPU, the default would be to make the examples there.
            takes_device = inspect.signature(value).parameters
            # A pass may refuse to register one of its trees twice.
            with contextlib.suppress(Exception):
                value(*[torch.device("cpu")] * bool(takes_device))
    return registered


def _is_functional(function: Any) -> bool:
    """A tree lists a packet with all its overloads, among them TorchScript's for numbers."""
    if not isinstance(function, torch._ops.OpOverload):
        return not isinstance(function, torch._ops.OpOverloadPacket)
    schema = function._schema
    return not schema.is_mutable and any("Tensor" in str(one.type) for one in schema.returns)


class _Tree:
    """One attempt to run a tree of calls, with a guess for each argument that it leaves open."""

    def __init__(self, matcher: Any, rng: random.Random) -> None:
        self.matcher, self.rng = matcher, rng
        self.size = [4] * rng.choice((2, 2, 2, 3))
        self.known: dict[Any, Any] = {}
        self.item = 0  # which item of a repeated pattern is being made

    def _guess(self, kind: str) -> Any:
        rng, rank = self.rng, len(self.size)
        if kind.startswith("Optional"):
            return None if rng.random() < 0.5 else self._guess(kind[len("Optional[") : -1])
        if kind == "Tensor":
            with torch.utils._python_dispatch._disable_current_modes():
                return torch.ones(self.size if rng.random() < 0.85 else self.size[1:])
        guesses: dict[str, list[Any]] = {
            "List[int]": [self.size, [-1], [2, 2], rng.sample(range(rank), rank), [2, -1]],
            "int": [0, 1, 1, 2, -1],
            "bool": [False, True],
            "number": [1, 2, 0.5],
            "float": [1.0, 0.5],
            "ScalarType": [torch.float32, torch.float64, torch.bfloat16],
            "Device": [torch.device("cpu")],
            "Layout": [torch.strided],
        }
        if kind == "List[Tensor]":
            return [self._guess("Tensor"), self._guess("Tensor")]
        return rng.choice(guesses[kind])

    def _call(self, tree: Any) -> Any:
        function = self.rng.choice([one for one in tree.fns if _is_functional(one)])
        if function is operator.getitem:
            index = tree.args[1]
            return self.run(tree.args[0])[index if isinstance(index, int) else self.item]
        # Users write the second, and the compiler turns it into the first.
        if function is torch.ops.prims.convert_element_type.default:
            function = torch.ops.aten.to.dtype
        schema = function._schema.arguments if hasattr(function, "_schema") else []
        kinds = {parameter.name: str(parameter.real_type) for parameter in schema}
        kinds = {name: kind.replace("SymInt", "int") for name, kind in kinds.items()}
        in_order = [*kinds.values()] or ["Tensor", *["int"] * len(tree.args)]
        return function(
            *[self.run(value, in_order[index]) for index, value in enumerate(tree.args)],
            **{key: self.run(value, kinds.get(key, "int")) for key, value in tree.kwargs.items()},
        )

    def _run_item(self, tree: Any, item: int) -> Any:
        self.item = item
        self.known.pop(id(tree), None)
        return self.run(tree)

    def run(self, tree: Any, kind: str = "Tensor") -> Any:
        if isinstance(tree, (list, tuple)):
            return [self.run(item, kind[len("List[") : -1]) for item in tree]
        if not isinstance(tree, self.matcher.PatternExpr):
            return tree
        if isinstance(tree, self.matcher.MultiOutputPattern):
            return [self.run(output) for output in tree.outputs if output]
        if isinstance(tree, self.matcher.ListOf):
            return [self._run_item(tree.pattern, item) for item in (0, 1)]
        key = getattr(tree, "name", id(tree))
        is_shared = hasattr(tree, "name") or getattr(tree, "users", 1) != 1
        if key not in self.known or not is_shared:
            is_call = isinstance(tree, self.matcher.CallFunction)
            self.known[key] = self._call(tree) if is_call else self._guess(kind)
        return self.known[key]


def _list_calls(matcher: Any, tree: Any) -> Iterator[Any]:
    if isinstance(tree, matcher.CallFunction):
        yield tree.fns[0]
        tree = [*tree.args, *tree.kwargs.values()]
    elif isinstance(tree, matcher.PatternExpr):
        tree = getattr(tree, "outputs", [getattr(tree, "pattern", None)])
    for item in tree if isinstance(tree, (list, tuple)) else ():
        yield from _list_calls(matcher, item)


def _find_trees(matcher: Any) -> list[Any]:
    """One for each sequence of calls. Operators of other libraries need packed operands."""
    passes = []
    for _, _, value in _members_of_passes():
        items = value.values() if type(value) is dict else value if type(value) is list else [value]
        passes += [item for item in items if isinstance(item, matcher.PatternMatcherPass)]
    trees = {}
    for entries in (entries for one in dict.fromkeys(passes) for entries in one.patterns.values()):
        for entry in entries:
            if not isinstance(entry, matcher.ReplacementPatternEntry):
                trees[tuple(map(str, _list_calls(matcher, entry.pattern)))] = entry.pattern
    plain = ("aten.", "prims.", "<")
    return [
        tree
        for calls, tree in trees.items()
        if len(calls) > 1 and all(call.startswith(plain) for call in calls)
    ]


def _record_tree(matcher: Any, tree: Any) -> list[str]:
    rng = random.Random(0)
    attempts = (_record(_Tree(matcher, rng).run, tree) for _ in range(_TRIES_PER_TREE))
    return list(dict.fromkeys(filter(None, attempts)))[:_VARIANTS_PER_TREE]


def _read() -> list[str]:
    matcher = importlib.import_module("torch._inductor.pattern_matcher")
    importlib.import_module("torch._inductor.compile_fx")
    texts = [_record_search(given) for given in _intercept_replacements(matcher)]
    texts += [text for tree in _find_trees(matcher) for text in _record_tree(matcher, tree)]
    return list(dict.fromkeys(filter(None, texts)))


def list_programs() -> dict[str, Any]:
    try:
        return {"programs": _read()}
    except Exception as error:
        return {"failure": ascii(error)}
