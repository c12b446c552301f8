"""Checks on the arguments of the public functions."""

from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

from twowave.errors import Refusal
from twowave.limits import MAX_CASES, MAX_MAGNITUDE

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


def numbers(values: ArrayLike, name: str, *, dimensions: tuple[int, ...] = (1,)) -> Floats:
    """`values` as a non-empty array of finite doubles, so that small integer types cannot wrap."""
    try:
        given = np.asarray(values)
        if given.dtype.kind not in "biufO":
            raise TypeError(given.dtype)
        array = given.astype(np.float64, copy=False)
    except TypeError, ValueError, OverflowError:
        raise Refusal(f"{name} must hold real numbers only.") from None
    if array.ndim not in dimensions or array.size == 0:
        allowed = " or ".join(map(str, dimensions))
        raise Refusal(f"{name} must be non-empty with {allowed} dimension(s), not {array.shape}.")
    if np.ma.is_masked(values):
        raise Refusal(f"{name} has masked values. Drop those cases first.")
    if not -MAX_MAGNITUDE <= array.min() <= array.max() <= MAX_MAGNITUDE:
        where = np.argwhere(~(np.abs(array) <= MAX_MAGNITUDE))[0]
        raise Refusal(
            f"{name} must be finite and within ±{MAX_MAGNITUDE:g}, "
            f"but position {where[0]} holds {array[tuple(where)]}."
        )
    return array


def paired(first: ArrayLike, second: ArrayLike, names: tuple[str, str]) -> tuple[Floats, Floats]:
    """Two arrays with one value for each of the same cases."""
    one, other = numbers(first, names[0]), numbers(second, names[1])
    if len(one) != len(other):
        raise Refusal(f"{names[0]} has {len(one)} cases but {names[1]} has {len(other)}.")
    enough_cases(len(one))
    same_order(first, second, names)
    return one, other


def same_order(first: object, second: object, names: tuple[str, str]) -> None:
    """Cases pair by position, which is wrong for two pandas objects whose labels differ."""
    one, other = getattr(first, "axes", None), getattr(second, "axes", None)
    if one and other and not one[0].equals(other[0]):
        raise Refusal(f"{names[0]} and {names[1]} have different indexes. Align them first.")


def enough_cases(cases: int) -> None:
    if not 2 <= cases <= MAX_CASES:
        raise Refusal(f"From 2 to {MAX_CASES:,} cases are needed, not {cases:,}.")


def number(value: object, name: str) -> float:
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if not isinstance(value, Real) or not abs(float(value)) <= MAX_MAGNITUDE:
        raise Refusal(f"{name} must be a finite number, not {value!r}.")
    return float(value)


def proportion(value: object, name: str) -> float:
    share = number(value, name)
    if not 0 < share < 1:
        raise Refusal(f"{name} must lie strictly between 0 and 1, not {value!r}.")
    return share


def whole(value: object, name: str) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise Refusal(f"{name} must be a whole number, not {value!r}.")
    return int(value)
