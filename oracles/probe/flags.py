"""Sets the flags of Inductor that one case names, for as long as it runs."""

from __future__ import annotations

import contextlib
import functools
import importlib
from typing import Any, Callable, Iterator

from . import compat
from .program import MissingError


def _cached_by_flag(function: Any) -> Callable[..., Any]:
    cached = functools.lru_cache(maxsize=None)(lambda _, *args: function.__wrapped__(*args))
    config = importlib.import_module("torch._inductor.config")
    return lambda *args: cached(config.cpp.vec_isa_ok, *args)


def prepare() -> None:
    """Inductor would keep its first choice of vector instructions, whatever the flag says later."""
    for name in compat.VECTOR_CHOICE:
        with contextlib.suppress(ImportError):
            module = importlib.import_module(name)
            kinds = [kind for key, kind in vars(module).items() if key.startswith("Vec")]
            for owner, key in [(module, "valid_vec_isa_list"), *((k, "__bool__") for k in kinds)]:
                if hasattr(vars(owner).get(key), "cache_clear"):
                    setattr(owner, key, _cached_by_flag(vars(owner)[key]))


@contextlib.contextmanager
def setting(flags: dict[str, Any]) -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        for key, value in flags.items():
            try:
                earlier = compat.set_config(key, value)
            except AttributeError:
                raise MissingError(f"no flag {key}") from None
            stack.callback(compat.set_config, key, earlier)
        yield
