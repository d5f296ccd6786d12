"""Checks of what one call gives. `read` picks what to compare from the arguments and the result."""

import ctypes
import faulthandler
import os
import signal
import subprocess
import sys
import traceback
from math import inf
from typing import Any

import torch

from ..environment import limit_memory
from ..real import Watcher, differentiate, tensors_in


def report(expected: Any, observed: Any, is_wrong: Any) -> None:
    print(f"expected: {expected}\nobserved: {observed}")
    if is_wrong:
        sys.exit(1)


def eager(f: Any, inputs: Any) -> Any:
    args = inputs()
    return args, settled(f(*args))


def output(result: Any, index: int) -> Any:
    """The tensors of one of the operator's returns."""
    return tensors_in(result[index] if isinstance(result, tuple) else result)


def gradients(args: Any, result: Any) -> Any:
    return differentiate(result, [x for x in args if x.requires_grad])


def brief(result: Any) -> Any:
    return [(x.dtype, tuple(x.shape)) for x in tensors_in(result)]


def settled(result: Any) -> Any:
    """A device may run a call, and fail, only once its result is read."""
    for x in tensors_in(result):
        if type(x) is torch.Tensor and not x.is_meta:
            x.cpu()
    for gpu in (torch.cuda, getattr(torch, "xpu", None)):
        if gpu and gpu.is_initialized():
            gpu.synchronize()
    return result


def is_device_fault(error: Exception) -> bool:
    """A GPU reports a wild kernel as an error, of that call or of any later one."""
    faults = "illegal memory access", "illegal instruction", "misaligned address", "invalid pc"
    others = "launch failure", "launch timed out", "hardware stack error", "DEVICE_LOST"
    return any(words in str(error) for words in (*faults, *others, "address space"))


def structure(x: Any) -> Any:
    if isinstance(x, (tuple, list)):
        return (tuple if isinstance(x, tuple) else list)(map(structure, x))
    if isinstance(x, torch.Tensor):
        return f"{'nested' if x.is_nested else x.layout} tensor on {x.device.type}"
    return type(x).__name__.lower().replace("sym", "")


def list_lengths(result: Any) -> Any:
    return [len(x) for x in (result if isinstance(result, tuple) else [result]) if type(x) is list]


def in_order(x: Any) -> Any:
    """For results whose order is not promised."""
    x = x.flatten()
    return x[(x.real + x.imag / 7 if x.is_complex() else x).argsort()]


def strides_differ(size: Any, a: Any, b: Any) -> bool:
    """Only on dims where a stride takes part in an address."""
    return 0 not in size and any(n > 1 and i != j for n, i, j in zip(size, a, b))


def storage_of(x: Any, args: Any) -> str:
    """Which input's storage x uses, if any."""
    for index, arg in enumerate(tensors_in(args)):
        if x.numel() and x.untyped_storage()._cdata == arg.untyped_storage()._cdata:
            return f"the storage of x{index}"
    return "new storage"


def close(a: Any, b: Any, most: float = inf) -> Any:
    """Equal but for rounding, which may cost half of the digits and no more than `most`."""
    if a.shape != b.shape or a.dtype != b.dtype:
        return False
    a, b = a.detach().to_dense().cpu(), b.detach().to_dense().cpu()
    if not a.numel() or not (a.is_floating_point() or a.is_complex()):
        return torch.equal(a, b)
    rounding = torch.finfo(a.dtype).eps ** 0.5
    a, b = a.to(torch.complex128), b.to(torch.complex128)
    scale = max(1, a.abs().nan_to_num(0, 0, 0).max().item())
    return torch.allclose(a, b, rtol=0, atol=min(most, rounding * scale), equal_nan=True)


def check_same(f: Any, inputs: Any, lane: Any, read: Any) -> None:
    expected, observed = read(*eager(f, inputs)), read(*lane(f))
    report(expected, observed, observed != expected)


def check_values(f: Any, inputs: Any, lane: Any, read: Any, most: float = inf) -> None:
    for a, b in zip(read(*eager(f, inputs)), read(*lane(f))):
        # The right answer may have been computed in 64 bits.
        right = a.to(b.dtype) if a.element_size() >= 8 else a
        report(a, b, brief(right) == brief(b) and not close(right, b, most))


def check_derivative(f: Any, lane: Any, entry: int, most: float = inf) -> None:
    """The lane's table has the derivative in its first row, and then one-sided differences."""
    table = lane(f)[1][0]
    derived, numeric = table[0], table[3:5].mean(0)
    slack = min(most, 1e-3 * abs(numeric[entry]) + 1e-5)
    report(numeric, derived, not abs(derived[entry] - numeric[entry]) <= slack)


def check_metadata(
    f: Any, inputs: Any, lane: Any, index: int, read: Any, is_stride: bool = False
) -> None:
    for a, b in zip(output(f(*inputs()), index), output(lane(f)[1], index)):
        is_wrong = strides_differ(a.shape, read(a), read(b)) if is_stride else read(a) != read(b)
        report(read(a), read(b), is_wrong)


def check_storage(f: Any, lane: Any, index: int, evaluate: Any = lambda _, sizes: sizes) -> None:
    args, result = lane(f)
    for x in output(result, index):
        last = x.storage_offset() + sum((n - 1) * step for n, step in zip(x.shape, x.stride()))
        needed, held = evaluate(args, ((last + 1) * x.element_size(), x.untyped_storage().nbytes()))
        report(f"a storage of at least {needed} bytes", f"{held} bytes", held < needed)


def check_prediction(f: Any, lane: Any, read: Any, expected: Any, seen: Any = None) -> None:
    """No such device was there to ask, so what is expected comes from the operator's rule."""
    observed = read(*lane(f))
    report([expected], observed, expected not in observed or seen in observed)


def check_alias(f: Any, inputs: Any, lane: Any, index: int) -> None:
    (real_args, real), (args, claimed) = eager(f, inputs), lane(f)
    for a, b in zip(output(real, index), output(claimed, index)):
        expected, observed = storage_of(a, real_args), storage_of(b, args)
        report(expected, observed, a.shape == b.shape and observed != expected)


def check_writes(f: Any, inputs: Any, lane: Any, index: int) -> None:
    before, a, b = inputs()[index], eager(f, inputs)[0][index], lane(f)[0][index]
    expected, observed = ("unchanged" if close(before, x, 0) else "written" for x in (a, b))
    report(f"x{index} is {expected}: {a}", f"x{index} is {observed}: {b}", observed != expected)


def is_refusal(error: Exception, seen: str) -> bool:
    """The class changes between releases. Those left out mean that something is missing."""
    usual = "AssertionError", "IndexError", "RuntimeError", "TypeError", "ValueError"
    return type(error).__name__ in (seen, *usual)


def check_rejects(f: Any, inputs: Any, lane: Any, read: Any, seen: str, unwrap: Any = None) -> None:
    """`unwrap` finds the cause of a compiler's error. Without it, the error must come from f."""
    expected = read(*eager(f, inputs))
    try:
        observed = read(*lane(f))
    except Exception as error:
        codes = [frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__)]
        cause = unwrap(error) if unwrap else error
        if not (unwrap or f.__code__ in codes) or not is_refusal(cause, seen):
            raise
        report(expected, repr(cause), True)
    report(expected, observed, False)


def check_accepts(
    f: Any, inputs: Any, lane: Any, seen: str, fails_later: Any = lambda _: False
) -> None:
    try:
        expected = brief(f(*inputs()))
    except Exception as error:
        if not is_refusal(error, seen):
            raise
        expected = error
    try:
        args, result = lane(f)
    except Exception as error:
        return report(repr(expected), repr(error), False)
    report(repr(expected), brief(result), isinstance(expected, Exception) and not fails_later(args))


def check_death(f: Any, lane: Any, seen: str, memory_mib: int, patience_s: float = inf) -> None:
    print("expected: a result or an error", "observed before: " + seen, sep="\n", flush=True)
    limit_memory(memory_mib)
    faulthandler.enable()
    if patience_s < inf:
        faulthandler.dump_traceback_later(patience_s, exit=True)
    try:
        print("observed:", brief(settled(lane(f)[1])))
    except Exception as error:
        print("observed:", repr(error), flush=True)
        if is_device_fault(error):
            os.abort()


def with_cpu_memory(f: Any, args: Any, is_junk: bool) -> Any:
    name = f"FLAGS_caffe2_cpu_allocator_do_{'junk' if is_junk else 'zero'}_fill"
    fills = ctypes.c_bool.in_dll(ctypes.CDLL(torch._C.__file__), name)
    fills.value = True
    result = f(*args)
    fills.value = False
    return result


def with_device_memory(device: str, f: Any, args: Any, is_junk: bool) -> Any:
    """The caching allocator hands out again the blocks that are filled here."""
    getattr(torch, device).empty_cache()
    sizes = [512] * 8192 + [1 << 26]
    blocks = [torch.full((n,), 0xA5 * is_junk, dtype=torch.uint8, device=device) for n in sizes]
    del blocks
    return f(*args)


def check_unwritten(f: Any, inputs: Any, index: int, with_memory: Any) -> None:
    """What the operator wrote is the same in both runs, and what new memory held is not."""
    outputs = []
    for is_junk in (False, True):
        torch.manual_seed(0)
        outputs.append(output(with_memory(f, inputs(), is_junk), index))
    for a, b in zip(*outputs):
        report(f"the same in zeroed and in dirty memory: {a}", b, not close(a, b, 0))


def check_overrun(f: Any, lane: Any, expected: str, is_in_reach: bool) -> None:
    """Starts the script again under glibc's heap checks, which guard the ends of each buffer."""
    if "MALLOC_CHECK_" in os.environ:
        lane(f)
        sys.exit()
    checks = {"MALLOC_CHECK_": "3", "LD_PRELOAD": "libc_malloc_debug.so.0"}
    code = subprocess.call([sys.executable, __file__], env={**os.environ, **checks})
    print(file=sys.stderr)  # glibc may leave its last line open
    is_damaged = code in (-signal.SIGABRT, -signal.SIGSEGV)
    report(expected, "a damaged heap" if is_damaged else "no damage", is_damaged)
    if code or not is_in_reach:
        raise RuntimeError("this run cannot tell; try it under valgrind")


def check_device_overrun(f: Any, lane: Any, expected: str, seen: str) -> None:
    print("expected: " + expected, "observed before: " + seen, sep="\n")
    lane(f)
    raise RuntimeError(
        "only a memory checker can tell, and PyTorch's cache hides the end of a buffer from it; "
        "on CUDA, run PYTORCH_NO_CUDA_MEMORY_CACHING=1 compute-sanitizer python THIS_SCRIPT"
    )


def by_parameter(f: Any, op: Any, args: Any) -> Any:
    """Pairs each tensor that f would give to op with its parameter in the schema."""
    positional, named = f(*args, call=lambda *a, **k: (a, k))
    given = {**{p.name: arg for p, arg in zip(op._schema.arguments, positional)}, **named}
    return [(p, x) for p in op._schema.arguments for x in tensors_in(given.get(p.name))]


def is_tagged(op: Any, name: str = "maybe_aliasing_or_mutating") -> bool:
    return any(name in str(tag) for tag in op.tags)


def check_schema_writes(f: Any, inputs: Any, op: Any) -> None:
    after, before = by_parameter(f, op, eager(f, inputs)[0]), by_parameter(f, op, inputs())
    declared = [x for p, x in after if is_tagged(op) or p.alias_info and p.alias_info.is_write]
    changed = []
    for (p, x), (_, old) in zip(after, before):
        has_moved = strides_differ(x.shape, x.stride(), old.stride())
        has_moved |= x.numel() > 0 and x.storage_offset() != old.storage_offset()
        if (has_moved or not close(old, x, 0)) and not any(x is other for other in declared):
            changed.append(p.name)
    report(f"no write that {op._schema} does not declare", f"writes to {changed}", changed)


def check_schema_alias(f: Any, inputs: Any, op: Any, index: int) -> None:
    args, result = eager(f, inputs)
    given = by_parameter(f, op, args)
    declared = [x for p, x in given if is_tagged(op) or p.alias_info]
    for y in output(result, index):
        shared = [p.name for p, x in given if storage_of(y, [x]) != "new storage"]
        is_wrong = shared and storage_of(y, declared) == "new storage"
        report(f"no alias that {op._schema} does not declare", f"shares with {shared}", is_wrong)


def kernels(f: Any, args: Any) -> Any:
    """The output sizes, and the kernels that do more than arrange their operands."""
    with Watcher("", repr) as watcher:
        sizes = [tuple(x.shape) for x in tensors_in(f(*args))]
    arranging = "_unsafe_view", "clone", "copy_", "_to_copy", "as_strided_"
    skipped = [f"aten.{name}.default" for name in arranging]
    return sizes, [name for name in watcher.kernels if name not in skipped]


def check_kernels(f: Any, inputs: Any, witness: Any) -> None:
    """The witness differs from the inputs only in the strides of dims of size 1."""
    expected = kernels(f, inputs())
    try:
        observed = kernels(f, witness())
    except Exception as error:
        observed = repr(error)
    report(expected, observed, observed != expected)


def check_path_values(f: Any, inputs: Any, witness: Any) -> None:
    """The witness differs from the inputs only in the strides of dims of size 1."""
    with Watcher("", repr):
        a, b = f(*inputs()), f(*witness())
    report(a, b, brief(a) != brief(b) or not all(map(close, tensors_in(a), tensors_in(b))))
