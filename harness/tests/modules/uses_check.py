"""Tests of opconform.check, which test_python.py runs in the interpreter that has PyTorch."""

import mistakes
import opconform
import pytest
import torch
from torch.library import custom_op, opcheck

KINDS = {
    "fake_size": ("size", "fake"),
    "hidden_write": ("mutation", "eager"),
    "hidden_alias": ("alias", "eager"),
    "pinned_size": ("guard_leak", "symbolic"),
    "no_autograd": None,
    "ignores_strides": ("value", "equiv"),
    "fake_strides": ("stride", "fake"),
    "rounds_down": ("size", "fake"),
    "fake_dtype": ("dtype", "fake"),
    "wrong_gradient": ("value", "grad"),
}


def like_input(name, kernel, fake=True):
    def typed(x: torch.Tensor) -> torch.Tensor:
        return kernel(x)

    op = custom_op(f"local::{name}", typed, mutates_args=(), schema="(Tensor x) -> Tensor")
    if fake:
        op.register_fake(lambda x: torch.empty_like(x))
    return op


@pytest.mark.parametrize("name", KINDS)
def test_mistake_is_found_and_its_mend_passes(name, caplog):
    with pytest.raises(opconform.ConformanceError) as failure:
        opconform.check(getattr(torch.ops.wrong, name), mistakes.examples()[name])
    assert not caplog.records
    found = {(finding.kind, finding.lane) for finding in failure.value.findings}
    assert KINDS[name] in found if KINDS[name] else "no autograd formula" in str(failure.value)
    for finding in failure.value.findings:
        assert finding.case in str(failure.value) and finding.observed in str(failure.value)
    call = getattr(torch.ops.right, name), mistakes.examples()[name]
    assert opconform.check(*call) == opcheck(*call)


def test_builtin_passes_after_a_parallel_kernel_and_leaves_the_settings():
    torch.set_num_threads(2)
    torch.ones(1 << 20).sum()
    before = torch._dynamo.config.capture_scalar_outputs, torch.get_rng_state().tolist()
    opconform.check(torch.ops.aten.neg.default, (torch.ones(70000),), lanes="eager,equiv,aot")
    assert before == (torch._dynamo.config.capture_scalar_outputs, torch.get_rng_state().tolist())


def test_crash_fails_one_check():
    import ctypes

    op = like_input("crashes", lambda x: x.clone() if x.numel() else ctypes.string_at(0))
    with pytest.raises(AssertionError, match="SIGSEGV"):
        opconform.check(op, (torch.ones(3),), lanes="eager")


def test_reference_and_tolerance():
    op, args = like_input("nearly_exp", lambda x: x.clone().exp_().mul_(1.01)), (torch.ones(3),)
    results = opconform.check(op, args, reference=torch.exp, lanes="eager", raise_exception=False)
    (finding,) = results["reference"].findings
    assert (finding.kind, finding.at_fault, results["test_schema"]) == ("value", "eager", "SUCCESS")
    opconform.check(op, args, reference=torch.exp, lanes="eager", rtol=0.03, atol=0)
    with pytest.raises(AssertionError, match="never compared with its reference.*TypeError"):
        opconform.check(op, args, reference=lambda: None, lanes="eager")


def test_large_example_keeps_its_values():
    def spoil(x):
        return x.clone().add_(1) if (x == 77).any() else x.clone()

    x = torch.zeros(300).index_fill(0, torch.tensor([299]), 77)
    with pytest.raises(AssertionError, match="file="):
        opconform.check(like_input("spoils", spoil), (x,), reference=torch.clone, lanes="eager")


def test_same_message_every_time():
    call = torch.ops.wrong.fake_strides, (torch.ones(2, 3),)
    first, second = (opconform.check(*call, lanes="fake", raise_exception=False) for _ in "12")
    assert str(first["test_faketensor"]) == str(second["test_faketensor"]) != "SUCCESS"


def test_what_cannot_be_tested_fails():
    with pytest.raises(AssertionError, match="has no fake kernel"):
        opconform.check(like_input("no_fake", torch.clone, fake=False), (torch.ones(2),))
    with pytest.raises(AssertionError, match="nothing was compared, since eager raises.*size"):
        opconform.check(torch.ops.right.fake_dtype, (torch.ones(2, 3), torch.ones(2)), lanes="fake")


@pytest.mark.parametrize(
    ("op", "args", "options", "error", "words"),
    [
        (torch.neg, (), {}, TypeError, "must be an operator"),
        (torch.ops.aten.add, (), {}, ValueError, "several overloads"),
        (torch.ops.aten.neg.default, torch.ones(2), {}, TypeError, "must be a tuple"),
        (torch.ops.aten.neg.default, (), {"lanes": "eager"}, ValueError, "self"),
        (torch.ops.aten.neg.default, (torch.eye(2).to_sparse(),), {}, TypeError, "sparse"),
        (torch.ops.aten.neg.default, (torch.ones(2),), {"lanes": "fak"}, ValueError, "fak"),
        (torch.ops.aten.neg.default, (), {"test_utils": "test"}, ValueError, "test_schema"),
    ],
)
def test_wrong_use(op, args, options, error, words):
    with pytest.raises(error, match=words):
        opconform.check(op, args, **options)


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = torch.nn.Sequential(
            *(torch.nn.Linear(20, 20), torch.nn.BatchNorm1d(20), torch.nn.Dropout()),
            *(torch.nn.ReLU(inplace=True), torch.nn.Linear(20, 20)) * 4,
        )

    def forward(self, x):
        return self.layers(x).sinh().sum(0) + 1


def test_model_with_a_wrong_lowering(monkeypatch):
    from torch._inductor.lowering import lowerings

    model, args = Model(), (torch.randn(16, 20),)
    assert opconform.check_model(model, args, backward=True, lanes="aot") == []
    assert model.layers[1].num_batches_tracked == 0
    aten = torch.ops.aten
    monkeypatch.setitem(lowerings, aten.sinh.default, lowerings[aten.cosh.default])
    with pytest.raises(opconform.ConformanceError, match="at aten.sinh.default") as failure:
        opconform.check_model(model, args)
    assert failure.value.findings[0].case.count("aten.") == 1
    assert "aten.sinh.default(x0)" in failure.value.repro.read_text()
