"""The runners. A row of oracles/lanes/table.c names one, and NAME.py here defines:

run_NAME(f, args, ...)     Returns what f(*args) gives in this lane. It takes `backend` if the row
                           has one, `alternate=True` for the row's second way to run a case, and
                           the `dynamic` dims if it compiles. A lane of metadata also takes the
                           fake `mode`, and in a lane that traces `args` is a Trace.
observe(program, request)  Builds the inputs, calls run_NAME and returns the probe's reply.
configure()                Optional. Makes the settings of PyTorch that run_NAME needs.
prepare(backend)           Optional. Imports what each worker would, before any of them starts.
warm(backend)              Optional. Does the work of a first case, unless a GPU is in use.
observe_together(requests) Only for a lane that shares graphs. Runs several cases as one graph.
observe_apart(requests)    The same, with a graph for each case.

A lane that compiles gets its ways to observe from compilation.py. There a request with `replay`
calls the code of its case on other inputs, and so does run_NAME with `reset=False`.

Repro scripts embed run_NAME and configure, with the top-level definitions that they use. That code
must reach the rest of the probe by bare names, as after `from ..compat import root_cause`.

Every runner is imported at the start, where it gives the operator of its row's control case to
control.define. So import heavy parts of PyTorch inside functions only.
"""
