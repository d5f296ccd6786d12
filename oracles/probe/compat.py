"""Everything that differs between PyTorch releases."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import hashlib
import importlib
import os
import shlex
import sys
import tempfile
import types
from typing import Any, Callable, Iterator

import torch
from torch._subclasses.fake_tensor import FakeTensorMode

from .program import MissingError

_RELEASE = tuple(int(part) for part in torch.__version__.split(".")[:2])
if _RELEASE < (2, 1):
    raise ImportError(f"PyTorch {torch.__version__} is older than 2.1")

# What the first case of a lane would import, in every worker again.
TRACING = (
    "torch._dynamo",
    "torch._decomp.decompositions_for_jvp",
    "torch.fx.experimental.symbolic_shapes",
    "torch.nested._internal.nested_tensor",
    "torch._custom_op.impl",
    "torch._subclasses.schema_check_mode",
)
DYNAMIC = (
    *TRACING,
    "torch.export._trace",
    "torch.fx.experimental.validator",
    "sympy.assumptions.wrapper",
    "sympy.tensor.tensor",
    "sympy.sets.setexpr",
)
# The choice of vector instructions moved from the second to the first.
VECTOR_CHOICE = "torch._inductor.cpu_vec_isa", "torch._inductor.codecache"
# These files stand between an operator's own code and the guard or the error that it causes.
_MACHINERY = (
    "symbolic_shapes.py",
    "sym_node.py",
    "recording.py",
    "torch/__init__.py",
    "torch/_ops.py",
    "_stats.py",
    "_traceback.py",
)


backend_options: dict[str, Any] = {}


class UnknownName(Exception):
    """The user has named something that this build lacks."""


def require_release(first: tuple[int, int]) -> None:
    if first > _RELEASE:
        raise MissingError(f"the lane needs PyTorch {first[0]}.{first[1]}")


def _module(name: str) -> Any:
    return importlib.import_module(name)


def sympy() -> Any:
    return _module("sympy")


def describe_build() -> dict[str, str]:
    return {
        "torch_version": str(torch.__version__),
        "torch_revision": str(torch.version.git_version),
        "cpu_capability": torch.backends.cpu.get_cpu_capability(),
    }


def prepare_environment(cache_root: str) -> None:
    """Gives the compiler a cache that no other build of PyTorch uses."""
    binary = os.stat(torch._C.__file__)
    build = f"{torch.__file__} {torch.version.git_version} {binary.st_mtime_ns} with checksums"
    cache = os.path.join(cache_root, hashlib.sha256(build.encode()).hexdigest()[:16])
    os.makedirs(cache, exist_ok=True)
    os.environ["TORCHINDUCTOR_CACHE_DIR"] = cache
    tempfile.tempdir = cache  # where precompiled headers go, whatever the variable says
    os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"
    activate_conda()


def activate_conda() -> None:
    """Some conda builds cannot compile a kernel unless their environment looks activated."""
    if os.path.isdir(os.path.join(sys.prefix, "conda-meta")):
        os.environ["CONDA_PREFIX"] = sys.prefix
        # Vector code calls Sleef, which these keep apart and Inductor does not link.
        with contextlib.suppress(OSError):
            ctypes.CDLL(os.path.join(sys.prefix, "lib", "libsleef.so"), ctypes.RTLD_GLOBAL)


@contextlib.contextmanager
def conda_activated() -> Iterator[None]:
    before = dict(os.environ)
    activate_conda()
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


def without_compile_pool(backend: str | None) -> Any:
    if backend != "inductor":
        return contextlib.nullcontext()
    return _module("torch._inductor.config").patch(compile_threads=1, fx_graph_cache=False)


def import_modules(*names: str) -> None:
    for name in names:
        with contextlib.suppress(ImportError):
            _module(name)


def cache_writers() -> tuple[Any, Any] | None:
    """The module that writes sources and the class that compiles them, if one class does."""
    if _RELEASE < (2, 5) or "torch._inductor.codecache" not in sys.modules:
        return None
    return _module("torch._inductor.codecache"), _module("torch._inductor.cpp_builder").CppBuilder


def cpp_compiler() -> list[str]:
    if _RELEASE < (2, 5):
        return shlex.split(_module("torch._inductor.codecache").cpp_compiler())
    return shlex.split(_module("torch._inductor.cpp_builder").get_cpp_compiler())


def probe_instruction_set() -> None:
    """Inductor compiles a test for each, and remembers the answer for the life of the process."""
    for name in VECTOR_CHOICE:
        with contextlib.suppress(Exception):
            _module(name).pick_vec_isa()


def set_config(key: str, value: object) -> object:
    """Returns PyTorch's earlier value. Raises AttributeError for a key that this release lacks."""
    component, *path, name = key.split(".")
    if component == "backend":
        backend_options[".".join([*path, name])] = value
        return None
    config = importlib.import_module(f"torch._{component}.config")
    # Its groups of flags, its functions and the modules that it imports are attributes too.
    if ".".join([*path, name]) not in getattr(config, "_config", vars(config)):
        raise AttributeError(key)
    owner = functools.reduce(getattr, path, config)
    earlier = getattr(owner, name)
    setattr(owner, name, value)
    return earlier


def new_fake_mode(shape_env: Any = None) -> Any:
    # A real kernel that stands in for a missing meta kernel would agree with eager by definition.
    mode = FakeTensorMode(allow_fallback_kernels=False, shape_env=shape_env)
    # The cache is shared by the process and ignores the dispatcher, so it ties a case to others.
    mode.cache_enabled = False
    return mode


def is_machinery(filename: str) -> bool:
    return filename.endswith(_MACHINERY) or filename.startswith(os.path.dirname(__file__))


@functools.lru_cache(maxsize=None)
def questioning_shape_env() -> Any:
    base: Any = _module("torch.fx.experimental.symbolic_shapes").ShapeEnv

    class QuestioningShapeEnv(base):
        """Keeps the last data-dependent question, which older errors hold only as text."""

        question = None

        def _make_data_dependent_error(self, expression: Any, *args: Any, **kwargs: Any) -> Any:
            self.question = expression
            return super()._make_data_dependent_error(expression, *args, **kwargs)

    return QuestioningShapeEnv


def guard_place(guard: Any) -> tuple[str, int] | None:
    """The line that made a guard, where the release records it."""
    if hasattr(guard, "sloc"):
        frames = [guard.sloc.framework_loc]
    else:
        frames = guard.stack.summary() if hasattr(guard.stack, "summary") else []
    for frame in reversed(frames):
        if hasattr(frame, "filename") and not is_machinery(frame.filename):
            return frame.filename, frame.lineno
    return None


@functools.lru_cache(maxsize=None)
def decompositions(of_inductor: bool) -> dict[Any, Any]:
    """The shared table, or those of Inductor's that differ from it."""
    from torch._decomp import decomposition_table

    shared = dict(decomposition_table)
    if not of_inductor:
        return shared
    import torch._inductor.lowering  # some of its decompositions count on this

    own = torch._inductor.decomposition.decompositions
    # Inductor registers whole packets, but its graphs never hold an operator that writes.
    return {
        op: function
        for op, function in own.items()
        if shared.get(op) is not function and hasattr(op, "_schema") and not op._schema.is_mutable
    }


def lowerings() -> dict[Any, Any]:
    return getattr(sys.modules.get("torch._inductor.lowering"), "lowerings", {})


def hide_from_dynamo(function: Any) -> None:
    """Dynamo would compile a callback that runs inside a compiled function."""
    frames: Any = torch._C._dynamo.eval_frame
    if hasattr(frames, "set_code_exec_strategy"):
        skip = frames._FrameAction.SKIP
        frames.set_code_exec_strategy(function.__code__, frames._FrameExecStrategy(skip, skip))
    else:
        frames.skip_code(function.__code__)


def has_lowering(operator: Any) -> bool:
    lowering = sys.modules.get("torch._inductor.lowering")
    return bool(lowering and operator in lowering.lowerings and operator not in lowering.fallbacks)


def is_decomposed(operator: Any) -> bool:
    decomposition = sys.modules.get("torch._inductor.decomposition")
    return bool(decomposition and operator in decomposition.decompositions)


def is_view(operator: Any) -> bool:
    returns = operator._schema.returns
    return bool(returns and returns[0].alias_info and not returns[0].alias_info.is_write)


def fake_input(placeholder: Any) -> Any:
    meta = placeholder.meta
    return meta["example_value"] if "example_value" in meta else meta["grapharg"].fake_tensor


def find_backend(name: str) -> Any:
    return torch._dynamo.backends.registry.lookup_backend(name)


def count_lowered_graphs() -> int:
    return len(torch._dynamo.utils.compilation_time_metrics.get("GraphLowering.run", ()))


def new_profile() -> Any:
    """Unlike its successor, this profiler starts no driver."""
    return _module("torch.autograd.profiler_legacy").profile()


@contextlib.contextmanager
def building_kernels_with(defer: Callable[[Any, list[str], str], Any]) -> Iterator[None]:
    """Hands `defer` Inductor's way to build a C++ kernel, with the types and source of each."""
    builder = getattr(sys.modules.get("torch._inductor.async_compile"), "AsyncCompile", None)
    if builder is None or _RELEASE < (2, 5):
        yield
        return
    original = builder.cpp_pybinding
    build = _module("torch._inductor.codecache").CppPythonBindingsCodeCache.load_pybinding
    builder.cpp_pybinding = lambda _, types, source: defer(build, types, source)
    try:
        yield
    finally:
        builder.cpp_pybinding = original


def graph_nodes_in(value: Any) -> list[Any]:
    """The nodes that a variable of the compiler stands for."""
    if isinstance(value, torch.fx.Node):
        return [value]
    if type(value).__module__ == "torch._inductor.scheduler":
        origins = getattr(getattr(value, "node", None), "origins", ())
        return [origin for origin in origins if isinstance(origin, torch.fx.Node)]
    return []


def without_guards(function: Any) -> Any:
    """The code that Dynamo has just put in the place of the function's own, if any."""
    entries = torch._dynamo.eval_frame._debug_get_cache_entry_list(function.__code__)
    # A reset of Dynamo removes the compiled graph from the globals.
    scope = dict(function.__globals__)
    return types.FunctionType(entries[0].code, scope) if entries else function


def root_cause(error: BaseException) -> BaseException:
    """Dynamo and Inductor wrap errors, in classes that change between releases."""
    while type(error).__module__ in ("torch._dynamo.exc", "torch._inductor.exc"):
        inner = getattr(error, "inner_exception", None) or error.__cause__ or error.__context__
        if not isinstance(inner, Exception) or type(error).__name__ == "CppCompileError":
            break
        error = inner
    return error


def registered_functions(with_inductor: bool) -> list[tuple[Any, Any]]:
    """Every meta function, fake kernel and decomposition in Python, after its operator."""
    tables = list(_module("torch._decomp").global_decomposition_table.values())
    if with_inductor:
        tables.append(decompositions(of_inductor=True))
    with contextlib.suppress(ImportError, AttributeError):
        tables.append(_module("torch._subclasses.fake_impls").op_implementations_dict)
    return [entry for table in tables for entry in table.items()]


def is_custom_fake_kernel(frame: Any) -> bool:
    """Each way to register one keeps it elsewhere, but all call it from torch's own code."""
    home = os.path.dirname(torch.__file__) + os.sep
    filename, caller = frame.f_code.co_filename, frame.f_back
    return (
        not filename.startswith((home, os.path.dirname(os.__file__), "<"))
        and not is_machinery(filename)
        and caller is not None
        and caller.f_code.co_filename.startswith(home)
    )
