"""Notes the signs that a backend or a device has left a call to PyTorch's own kernels."""

from __future__ import annotations

import contextlib
from typing import Any, Callable, Iterator

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from . import compat
from .channel import clean_text
from .program import Program
from .real import RealRun, tensors_in

# The opconform_fallbacks functions of the modules that --load names.
signals: list[Callable[[str], Any]] = []

_COMPOSITES = "CompositeExplicitAutogradNonFunctional", "CompositeExplicitAutograd"


def _ask_modules(backend: str) -> dict[str, Any]:
    answers = [answer for signal in signals if (answer := signal(backend)) is not None]
    names = [clean_text(str(name)) for answer in answers for name in answer]
    return {"fallbacks": names} if answers else {}


class BackendWatch(TorchDispatchMode):
    """Notes what compiled code asks of eager, and whether Inductor had a part in it."""

    def __init__(self, lane: str) -> None:
        super().__init__()
        self.lane = lane
        self.kernels: dict[str, None] = {}
        self.views: dict[str, None] = {}
        self.used_inductor = False
        _ask_modules(lane)  # what they still hold is of earlier cases

    def __torch_dispatch__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        if hasattr(func, "_schema") and func is not torch.ops.aten.detach.default:
            (self.views if compat.is_view(func) else self.kernels)[str(func)] = None
        return func(*args, **(kwargs or {}))

    @contextlib.contextmanager
    def noting_inductor(self) -> Iterator[None]:
        before = compat.count_lowered_graphs()
        yield
        self.used_inductor |= compat.count_lowered_graphs() > before

    def around(self, function: Any) -> Callable[..., Any]:
        def watched(*args: Any, **kwargs: Any) -> Any:
            with self.noting_inductor(), self:
                return function(*args, **kwargs)

        return watched

    def facts(self) -> dict[str, Any]:
        return _ask_modules(self.lane) or {
            "eager_kernels": list(self.kernels),
            "eager_views": list(self.views),
            "used_inductor": self.used_inductor,
        }


class _MissingKernels(TorchDispatchMode):
    """Notes the operators that reach a device's catch-all, also from inside composite kernels."""

    def __init__(self, kind: str) -> None:
        super().__init__()
        self.kind, self.key = kind, torch._C._dispatch_key_for_device(kind)
        self.found: list[str] = []

    def __torch_dispatch__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        places = [x.device for x in tensors_in((args, kwargs))] + [kwargs.get("device")]
        keys = self.key, *_COMPOSITES, "CompositeImplicitAutograd"
        has = torch._C._dispatch_has_kernel_for_dispatch_key
        key = next((key for key in keys if has(func.name(), key)), None)
        if any(getattr(place, "type", None) == self.kind for place in places):
            if key is None:
                self.found.append(str(func))
            elif key in _COMPOSITES and not compat.is_view(func):
                with self:
                    return func._op_dk(getattr(torch._C.DispatchKey, key), *args, **kwargs)
        return func(*args, **kwargs)


def _run_inside(watch: Any, program: Program, request: dict[str, Any]) -> None:
    run = RealRun(program, request)
    # The run that counts has shown whether the case raises.
    with watch, contextlib.suppress(Exception):
        run.differentiate(program(*run.inputs))


def on_device(program: Program, request: dict[str, Any]) -> list[str]:
    """Watching can change what a kernel does, so this takes runs of its own."""
    kind = request["device"].split(":")[0]
    if _ask_modules(kind):
        run = RealRun(program, request)
        _ask_modules(kind)  # making the inputs does not count
        run.differentiate(program(*run.inputs))
        return list(_ask_modules(kind).get("fallbacks", ()))
    missing, profile = _MissingKernels(kind), compat.new_profile()
    _run_inside(missing, program, request)
    _run_inside(profile, program, request)
    # PyTorch's own fallback to the CPU starts by moving the arguments with this operator.
    moves = [event for event in profile.function_events if event.name == "aten::_to_cpu"]
    return missing.found or [(event.cpu_parent or event).name for event in moves]
