"""Checks of traces and of compiled code. In a lane that traces, the arguments are a Trace.

`witness` returns a second set of arguments for `f`, and `values` are the symbols' values there.
"""

from math import inf
from typing import Any

import torch
from torch.fx.experimental.proxy_tensor import make_fx

from ..compat import find_backend
from ..lanes.compiled import run_compiled
from ..real import Watcher, tensors_in
from .checks import brief, close, eager, is_tagged, output, report, strides_differ, structure


def ranks(result: Any) -> Any:
    return [(x.dtype, x.dim()) for x in tensors_in(result)]


def bind(trace: Any, values: Any, traced: Any = (), real: Any = ()) -> Any:
    """Values for PyTorch's symbols. Those that tracing made up get eager's sizes."""
    symbols = trace.symbols.items()
    known = {s.node._expr: values[name] for name, s in symbols if isinstance(s, torch.SymInt)}
    for a, b in zip(tensors_in(traced), tensors_in(real)):
        for size, value in zip(a.shape, b.shape):
            if isinstance(size, torch.SymInt) and size.node.expr.is_Symbol:
                known.setdefault(size.node.expr, value)
    return known


def evaluate(traced: Any, known: Any, otherwise: Any) -> Any:
    """What a traced number or tuple comes to; `otherwise` where that depends on data."""
    if isinstance(traced, tuple):
        others = (*otherwise, *[0] * len(traced))
        return tuple(evaluate(n, known, other) for n, other in zip(traced, others))
    if not isinstance(traced, torch.SymInt):
        return traced
    value = traced.node.expr.subs(known)
    return otherwise if value.free_symbols else int(value)


def evaluate_bytes(trace: Any, needed_and_held: Any) -> Any:
    return evaluate(needed_and_held, bind(trace, trace.values), (0, inf))


def evaluated(traced: Any, known: Any, real: Any, with_placement: bool) -> Any:
    """The dtype, size, offset and addressing strides of each tensor, as in eager's or not."""
    rows: Any = []
    for a, b in zip(tensors_in(traced), tensors_in(real)):
        size = evaluate(tuple(a.shape), known, b.shape)
        rows.append((a.dtype, size))
        if with_placement and b.layout == torch.strided and b.numel():
            stride = evaluate(a.stride(), known, b.stride())
            offset = evaluate(a.storage_offset(), known, b.storage_offset())
            rows[-1] += ([step if n > 1 else None for n, step in zip(size, stride)], offset)
    return rows


def broken(trace: Any, known: Any = None) -> Any:
    """The guards, assertions and ranges that these values, or the trace's own, do not satisfy."""
    env, known = trace.env, known or bind(trace, trace.values)
    conditions = [guard.expr for guard in env.guards]
    conditions += [a.expr for asserts in env.deferred_runtime_asserts.values() for a in asserts]
    found = [str(c) for c in conditions if not c.subs(known).free_symbols and not c.subs(known)]
    for symbol, value in known.items():
        same_as, bounds = env.replacements.get(symbol), env.var_to_range.get(symbol)
        if same_as is not None and (same_as.subs(known) - value).is_zero is False:
            found.append(f"{symbol} == {same_as}")
        if bounds is not None and value >= 2 and not bounds.lower <= value <= bounds.upper:
            found.append(f"{bounds.lower} <= {symbol} <= {bounds.upper}")
    return found


def is_eagers(f: Any, witness: Any, claimed: Any) -> bool:
    """Whether this is eager's result on the witness, but for what is random or uninitialised."""
    real = f(*witness())
    torch.use_deterministic_algorithms(True, warn_only=True)  # fills new memory
    again = f(*witness())
    torch.use_deterministic_algorithms(False)
    triples = zip(tensors_in(real), tensors_in(again), tensors_in(claimed))
    return brief(real) == brief(claimed) and all(close(a, c) for a, b, c in triples if close(a, b))


def check_traced_metadata(
    f: Any, inputs: Any, lane: Any, index: int, read: Any, is_stride: bool = False
) -> None:
    real, (trace, traced) = f(*inputs()), lane(f)
    known = bind(trace, trace.values, traced, real)
    for a, b in zip(output(real, index), output(traced, index)):
        observed = evaluate(read(b), known, read(a))
        is_wrong = strides_differ(a.shape, read(a), observed) if is_stride else read(a) != observed
        report(read(a), f"{observed}, traced as {read(b)}", is_wrong)


def check_promises(f: Any, inputs: Any, lane: Any) -> None:
    real, (trace, traced) = f(*inputs()), lane(f)
    false_ones = broken(trace, bind(trace, trace.values, traced, real))
    report("conditions that hold for the call that eager ran", f"false: {false_ones}", false_ones)


def check_precondition(f: Any, inputs: Any, lane: Any, is_needless: Any = lambda _: True) -> None:
    expected = f"a trace that asks nothing, as eager gives {brief(f(*inputs()))}"
    try:
        report(expected, brief(lane(f)[1]), False)
    except Exception as error:
        if "data-dependent" not in str(error):
            raise
        report(expected, str(error).splitlines()[0], is_needless(error))


def check_question(f: Any, inputs: Any, lane: Any, witness: Any, values: Any) -> None:
    here, there, (trace, _) = ranks(f(*inputs())), ranks(f(*witness())), lane(lambda *_: None)
    cases = bind(trace, trace.values), bind(trace, values)

    def is_needless(error: Exception) -> Any:
        question = getattr(error, "cond", None)  # older releases do not keep it
        is_crossed = question is None or len({question.subs(known) for known in cases}) == 2
        print(f"the witness gives {there}, and answers the question otherwise: {is_crossed}")
        return is_crossed and here == there

    check_precondition(f, inputs, lane, is_needless)


def check_traced_guard_missing(f: Any, lane: Any, witness: Any, values: Any, placed: bool) -> None:
    real, (trace, traced) = f(*witness()), lane(f)
    known = bind(trace, values, traced, real)
    guards = broken(trace, known)
    expected, observed = (evaluated(x, known, real, placed) for x in (real, traced))
    is_wrong = observed != expected or structure(traced) != structure(real)
    print("guards that turn the witness away:", guards)
    report(expected, observed, is_wrong and not guards)


def check_traced_guard_leak(f: Any, lane: Any, witness: Any, values: Any, placed: bool) -> None:
    real, (trace, traced) = f(*witness()), lane(f)
    known = bind(trace, values, traced, real)
    guards = broken(trace, known)
    is_right = evaluated(traced, known, real, placed) == evaluated(real, known, real, placed)
    print("the traced sizes and strides are eager's at the witness:", is_right)
    if guards and is_right:
        _, graph = lane(make_fx(lambda *args: f(*args)))
        is_right = is_eagers(f, witness, graph(*witness()))
        print("so is the result of the traced graph:", is_right)
    report("no guard against the witness", f"guards against it: {guards}", guards and is_right)


def check_traced_pin(f: Any, inputs: Any, lane: Any, witness: Any, values: Any) -> None:
    real, (trace, traced) = f(*witness()), lane(f)
    ((name, own),) = trace.values.items() - values.items()
    others = [{**values, name: n} for n in range(max(2, own - 32), own + 33) if n != own]
    guards = broken(trace, bind(trace, values))
    is_pinned = guards and all(broken(trace, bind(trace, other)) for other in others)
    print(f"eager gives {brief(f(*inputs()))} at {trace.values} and {brief(real)} at {values}")
    report(f"{name} stays dynamic", f"guards: {guards}", is_pinned and ranks(traced) == ranks(real))


def run_on_witness(f: Any, inputs: Any, witness: Any, backend: str, dynamic: Any) -> Any:
    """Compiles for the inputs. Returns the code, whether the witness reuses it, and its result."""
    codes: Any = []

    def keeping(graph: Any, examples: Any) -> Any:
        codes.append(graph.forward if codes else find_backend(backend)(graph, examples))
        return codes[-1]

    run_compiled(f, inputs(), keeping, dynamic)
    result = run_compiled(f, witness(), keeping, dynamic, reset=False)
    return codes[0], len(codes) == 1, result


def check_overwritten(
    f: Any, inputs: Any, witness: Any, index: int, run: Any, **options: Any
) -> None:
    held = output(run(f, inputs(), **options), index)
    copies = [x.detach().clone() for x in held]
    for _ in range(2):
        run(f, witness(), reset=False, **options)
        for a, b in zip(copies, held):
            report(f"the first result stays {a}", f"after a later call: {b}", not close(a, b, 0))


def check_later_call(
    f: Any, inputs: Any, witness: Any, read: Any, run: Any, **options: Any
) -> None:
    args = inputs()
    read(args, run(f, args, **options))
    for _ in range(2):
        args = witness()
        observed = read(args, run(f, args, reset=False, **options))
        for a, b in zip(read(*eager(f, witness)), observed):
            report(a, b, not close(a, b))


def check_other_size(f: Any, inputs: Any, witness: Any, run: Any, **options: Any) -> None:
    real = f(*witness())
    run(f, inputs(), **options)
    try:
        claimed = run(f, witness(), reset=False, **options)
    except Exception as error:
        return report(real, repr(error), False)
    report(real, claimed, not is_eagers(f, witness, claimed))


def check_compiled_guard_missing(f: Any, inputs: Any, witness: Any, **options: Any) -> None:
    real, (_, is_reused, claimed) = f(*witness()), run_on_witness(f, inputs, witness, **options)
    print("the witness reuses the code compiled for the inputs:", is_reused)
    report(real, claimed, is_reused and not is_eagers(f, witness, claimed))


def check_compiled_guard_leak(f: Any, inputs: Any, witness: Any, **options: Any) -> None:
    code, is_reused, claimed = run_on_witness(f, inputs, witness, **options)
    if not is_reused:
        claimed = run_compiled(f, witness(), lambda *_: code, options["dynamic"])
    is_right = is_eagers(f, witness, claimed)
    print("the code compiled for the inputs gives eager's result on the witness:", is_right)
    report("one compilation", "one" if is_reused else "two", is_right and not is_reused)


def check_compiled_pin(f: Any, inputs: Any, witness: Any, **options: Any) -> None:
    first, real = f(*inputs()), f(*witness())
    _, is_reused, _ = run_on_witness(f, inputs, witness, **options)
    print(f"eager gives {brief(first)} for the inputs and {brief(real)} for the witness")
    is_wrong = not is_reused and ranks(first) == ranks(real)
    report("one compilation", "one" if is_reused else "two", is_wrong)


def check_received(f: Any, inputs: Any, op: Any, backend: str, dynamic: Any) -> None:
    def received(compiler: Any) -> Any:
        watcher = Watcher(str(op), lambda x: (x.shape, x.stride()))
        run_compiled(f, inputs(), lambda *graph: watcher.around(compiler(*graph)), dynamic)
        return watcher.received

    plain, compiled = received(find_backend("eager")), received(find_backend(backend))
    for (size, a), (_, b) in zip(plain, compiled):
        dims = [d for d, n in enumerate(size) if n > 1 and 0 not in size]
        is_wrong = any(0 < a[i] < a[j] and b[i] > b[j] for i in dims for j in dims)
        is_wrong |= is_tagged(op, "needs_exact_strides") and strides_differ(size, a, b)
        report(f"the operator receives strides {a}", f"it receives {b}", is_wrong)
