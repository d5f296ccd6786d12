"""What all correct results share where the output y is not unique, as the judges compute it."""

from typing import Any

import torch


def invariant_out_of_range(y: Any, result: Any, least: int, most: int) -> Any:
    return (y < least) | (y > most)


def invariant_values_at_indices(y: Any, result: Any, x: Any, length: int, inner: int) -> Any:
    x = x.reshape(-1, length, inner).to(y.device)
    return x.gather(1, y.reshape(len(x), -1, inner).clamp(0, length - 1))


def invariant_sorted_values_at_indices(*args: Any) -> Any:
    return invariant_values_at_indices(*args).sort(1).values


def invariant_repeated_indices(y: Any, result: Any, count: int, inner: int) -> Any:
    return y.reshape(-1, count, inner).sort(1).values.diff(dim=1) == 0


def invariant_upper_triangle(y: Any, result: Any) -> Any:
    return y.triu()


def invariant_below_diagonal(y: Any, result: Any) -> Any:
    return y.tril(-1)


def invariant_gram_matrix(y: Any, result: Any) -> Any:
    return y @ y.mH if y.shape[-2] < y.shape[-1] else y.mH @ y


def invariant_column_norms(y: Any, result: Any) -> Any:
    return torch.linalg.vector_norm(y, dim=-2)


def invariant_product_of_factors(y: Any, result: Any, first: int) -> Any:
    left, *rest = result[first:]
    return left @ invariant_product_of_factors(y, rest, 0) if rest else left


def invariant_lu_product(y: Any, result: Any, first: int) -> Any:
    packed, pivots = result[first : first + 2]
    P, L, U = torch.lu_unpack(packed, pivots.clamp(1, packed.shape[-2]))
    return P @ L @ U


def invariant_svd_product(y: Any, result: Any, returns_v: int) -> Any:
    (U, S, V), k = result, result[1].shape[-1]
    return U[..., :k] * S[..., None, :] @ (V.mH if returns_v else V)[..., :k, :]


def invariant_eigh_product(y: Any, result: Any) -> Any:
    L, V = result
    return V * L[..., None, :] @ V.mH


def invariant_eig_residual(y: Any, result: Any, A: Any) -> Any:
    L, V = result
    return (A.to(V) @ V - V * L[..., None, :]) / max(1, A.abs().max().item())
