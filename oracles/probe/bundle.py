"""Builds the C++ kernels of several cases in one run of the compiler.

Inductor writes a source file for each stretch between two calls of ATen. Nearly all the time of
building one goes to its headers and to the linker, so twenty cost hardly more together than one.
"""

from __future__ import annotations

import array
import contextlib
import re
from typing import Any, Callable, Iterator

from . import compat

_PLAIN = re.compile(r'\s*(#include \S+)\s*extern "C"\s+void\s+kernel\((.*)', re.DOTALL)
_FAILED = re.compile(r"In function .void bundled(\d+)\(")


class Held(BaseException):
    """A kernel was called while more are still being gathered."""


class _Bundle:
    is_held = False

    def __init__(self, build: Callable[[list[str], str], Any], header: str) -> None:
        self.build, self.header = build, header
        self.kernels: dict[int, tuple[list[str], str]] = {}
        self.entry: Any = None

    def _source(self) -> str:
        lines, cases = [self.header], []
        for number, (types, body) in self.kernels.items():
            lines.append(f"__attribute__((noinline)) static void bundled{number}({body}")
            arguments = ", ".join(f"({name})words[{i}]" for i, name in enumerate(types))
            cases.append(f"case {number}: return bundled{number}({arguments});")
        head = 'extern "C" void kernel(int64_t number, int64_t address) {'
        return "\n".join(
            [*lines, head, "auto words = (int64_t*)address;", "switch (number) {", *cases, "}}"]
        )

    def has(self, number: int) -> bool:
        """Builds the bundle, without the kernels that the compiler refuses."""
        while not self.entry and number in self.kernels:
            try:
                self.entry = self.build(["int64_t", "int64_t"], self._source())
            except RuntimeError as error:
                refused = {int(found) for found in _FAILED.findall(str(error))}
                if not refused & set(self.kernels):
                    raise
                self.kernels = {k: v for k, v in self.kernels.items() if k not in refused}
        return number in self.kernels

    def add(self, types: list[str], body: str, source: str) -> Callable[..., None]:
        number = len(self.kernels)
        self.kernels[number] = types, body

        def kernel(*args: Any) -> None:
            if _Bundle.is_held:
                raise Held
            # Alone, a refused kernel raises where the graph calls it, which names its case.
            if not self.has(number):
                self.build(types, source)(*args)
                return
            words = array.array("q", [x if isinstance(x, int) else x.data_ptr() for x in args])
            self.entry(number, words.buffer_info()[0])

        return kernel


@contextlib.contextmanager
def bundling(is_held: bool = False) -> Iterator[None]:
    """A bundle is built when one of its kernels is first called; later kernels start a new one.

    With `is_held`, none is built before the end, so that several graphs can add to one.
    """
    bundles: dict[str, _Bundle] = {}

    def defer(build: Callable[[list[str], str], Any], types: list[str], source: str) -> Any:
        match = _PLAIN.fullmatch(source)
        takes_words = all(name.endswith(("*", "int64_t")) for name in types)
        if not match or "#include" in match[2] or not takes_words:
            return build(types, source)
        if match[1] not in bundles or bundles[match[1]].entry:
            bundles[match[1]] = _Bundle(build, match[1])
        return bundles[match[1]].add(types, match[2], source)

    _Bundle.is_held = is_held
    try:
        with compat.building_kernels_with(defer):
            yield
    finally:
        _Bundle.is_held = False
