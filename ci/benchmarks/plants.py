"""One-line regressions for PyTorch 2.14.1. `old` occurs once in its module."""

from typing import NamedTuple


class Plant(NamedTuple):
    kind: str
    op: str
    module: str
    old: str
    new: str


META = "torch._meta_registrations"
DECOMP = "torch._decomp.decompositions"
LOWERING = "torch._inductor.lowering"

PLANTS = [
    Plant(
        "meta", "searchsorted.Tensor", META,
        "dtype = torch.int32 if out_int32 else torch.int64\n    if isinstance",
        "dtype = torch.int64\n    if isinstance",
    ),
    Plant("meta", "kthvalue.default", META, "shape.insert(dim, 1)", "shape.insert(0, 1)"),
    Plant(
        "meta", "logcumsumexp.default", META,
        "self.ndim)\n    return torch.empty_like(self, memory_format=torch.contiguous_format)",
        "self.ndim)\n    return torch.empty_like(self)",
    ),
    Plant(
        "meta", "_cdist_forward.default", META,
        "output_shape = list(torch.broadcast_shapes(batch_tensor1, batch_tensor2))",
        "output_shape = list(batch_tensor1)",
    ),
    Plant(
        "lost meta", "histc.default", META,
        'fn_name = "histc()"', 'fn_name = f"histc({input.sum().item()})"',
    ),
    Plant(
        "decomposition", "smooth_l1_loss.default", DECOMP,
        "0.5 * loss**2 / beta, loss - 0.5 * beta)", "0.5 * loss**2 / beta, loss - 0.5)",
    ),
    Plant(
        "decomposition", "elu_backward.default", DECOMP,
        "negcoef = alpha * scale", "negcoef = alpha",
    ),
    Plant(
        "decomposition", "hardtanh_backward.default", DECOMP,
        "(self <= min_val) | (self >= max_val), 0.0", "(self <= min_val) | (self >= -min_val), 0.0",
    ),
    Plant(
        "decomposition", "roll.default", "torch._refs",
        "tail_shifts = shifts[1:]", "tail_shifts = shifts[:-1]",
    ),
    Plant(
        "lowering", "var.correction", LOWERING,
        "denom = Max(denom - correction, 0)", "denom = Max(denom - 1, 0)",
    ),
    Plant(
        "lowering", "select_scatter.default", LOWERING,
        "index = index + x.get_size()[dim]\n    elif", "index = -index - 1\n    elif",
    ),
    Plant("lowering", "fmod.Tensor", LOWERING, "ops.fmod(a, b)", "ops.remainder(a, b)"),
    Plant(
        "lowering", "avg_pool2d.default", LOWERING,
        "divisor = divisor_override if divisor_override else window_size", "divisor = window_size",
    ),
    Plant(
        "lowering", "div.Tensor_mode", LOWERING,
        "truncdiv(a, b) if both_integer else trunc(div(a, b))",
        "truncdiv(a, b) if both_integer else floor(div(a, b))",
    ),
    Plant("lowering", "scatter_reduce.two", LOWERING, "    if not include_self:", "    if False:"),
    Plant("guard", "mm.default", META, "M2, P = b.shape", "M2, P = b.size(0), int(b.size(1))"),
    Plant(
        "guard", "cummax.default", META,
        "indices = torch.empty(self.shape, device=self.device, dtype=torch.int64)\n    if",
        "indices = torch.empty([n.node.hint or n if isinstance(n, torch.SymInt) else n"
        " for n in self.shape], device=self.device, dtype=torch.int64)\n    if",
    ),
    Plant(
        "guard", "addmv.default", DECOMP,
        "    return _addmv_impl(self, mat1, vec, beta, alpha)",
        "    return _addmv_impl(self, mat1, vec if vec.size(0) != 1 else vec + 0, beta, alpha)",
    ),
    Plant(
        "lane", "unfold.default", "torch._inductor.compile_fx",
        'pre_grad_graphs_log = torch._logging.getArtifactLogger(__name__, "pre_grad_graphs")',
        "pre_grad_graphs_log = None",
    ),
    Plant(
        "lane", "diagonal.default", "torch.fx.experimental.symbolic_shapes",
        "    def create_unbacked_symint(self, source: Source | None = None) -> SymInt:",
        "    def create_unbacked_symint(self, source) -> SymInt:",
    ),
]  # fmt: skip
