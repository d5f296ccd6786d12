"""Cases that name flags of Inductor."""

import pytest
from workspace import MODULES

OPTIONS = ("--lanes", "inductor", "--load", MODULES / "vectored.py", "-j1")
VECTORS = "inductor.cpp.vec_isa_ok=True"
FLAGS = f"{VECTORS}, inductor.cpp.threads=2, inductor.unroll_reductions_threshold=1"


@pytest.fixture(scope="module")
def found(new_workspace):
    workspace = new_workspace()
    workspace.triages = True
    plain = ["aten.neg(f32[16])", "aten.neg(f32[17])"]
    cases = [plain[0], f"with {FLAGS}: aten.neg(f32[16])", f"with {FLAGS}: aten.abs(f32[16])"]
    workspace("run", workspace.write_cases([*cases, plain[1]]), *OPTIONS, code=1)
    return workspace


def test_flags_hold_for_their_own_case_and_a_finding_keeps_those_it_needs(found):
    (finding,) = found.findings()
    assert (finding["op"], finding["hits"]) == ("aten.neg.default", 1)
    assert "inductor.cpp.threads=2" in finding["case"] and "unroll" not in finding["case"]
    assert "inductor.cpp.threads=2 is left out" in "".join(finding["matters"])


def test_both_scripts_set_the_flags(found):
    (finding,) = found.findings()
    assert finding["impact"] == "wrong_result"
    found.run_repro(finding)
    assert "config.cpp.threads=2" in found("repro", finding["id"], "--markdown").stdout


@pytest.mark.parametrize("key", ["no_such_flag", "cpp", "torch.compile"])
def test_a_flag_that_the_build_lacks_is_a_skip(workspace, key):
    case = f"with inductor.{key}=1: aten.neg(f32[2])"
    result = workspace("check", "--lanes", "inductor", case, code=125)
    assert f"no flag inductor.{key}" in result.stdout
