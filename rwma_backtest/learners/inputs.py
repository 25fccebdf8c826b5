"""A user's votes, losses and masks as the arrays that the kernels take, or an error that names the bad value."""

import numpy as np
from numpy.typing import ArrayLike

from rwma_backtest.errors import RwmaError
from rwma_backtest.jit import blocks, kernel
from rwma_backtest.learners.registry import rule_spec
from rwma_backtest.learners.rule import Rule

HUGE_LOSS = 1e100  # the rules' sums and squares of smaller ones stay finite
SHAPES = {1: "one row", 2: "a rounds x experts matrix with at least one expert"}


def as_signs(name: str, values: ArrayLike, dimensions: int) -> np.ndarray:
    """Votes or outcomes, as a new int8 array of -1, 0 and 1."""
    array = _as_numbers(name, values, dimensions)
    if array.dtype.kind == "b":
        raise RwmaError(f"{name} must be -1, 0 or 1, not booleans. Use np.where({name}, 1, -1).")
    dtype = array.dtype
    if not dtype.isnative or dtype == np.float16:  # numba reads neither
        dtype = np.dtype(float)
    signs = np.empty(array.shape, np.int8)
    for rows in blocks(len(array), 256):  # a column-major matrix is reordered a piece at a time
        piece = np.ascontiguousarray(array[rows], dtype)
        valid = _copy_signs(piece.reshape(-1), signs[rows].reshape(-1))
        if not valid:
            raise _bad_cell(f"{name} must be -1, 0 or 1", array, ~np.isin(array, (-1, 0, 1)))
    return signs


def as_losses(rule: Rule, values: ArrayLike, dimensions: int) -> np.ndarray:
    """Losses as a new array of floats, within the range that `rule` takes."""
    losses = _as_numbers("losses", values, dimensions).astype(float)
    least, most = losses.min(initial=0), losses.max(initial=0)
    if not -HUGE_LOSS < least <= most < HUGE_LOSS:  # NaN fails every comparison
        raise _bad_cell("losses must be finite, not NaN", losses, ~(np.abs(losses) < HUGE_LOSS))
    if not rule.any_losses and (least < 0 or most > 1):
        demand = f"losses must lie in [0, 1] for {rule_spec(rule)} (adahedge takes any)"
        raise _bad_cell(demand, losses, (losses < 0) | (losses > 1))
    return losses


def as_awake(awake: ArrayLike | None, shape: tuple[int, ...]) -> np.ndarray | None:
    """Who is awake, as booleans in the `shape` of the losses. None stays None."""
    if awake is None:
        return None
    mask = _as_numbers("awake", awake, len(shape)) != 0
    if mask.shape != shape:
        raise RwmaError(f"The shapes differ: awake is {mask.shape}, the losses are {shape}.")
    return np.ascontiguousarray(mask)


def _as_numbers(name: str, values: ArrayLike, dimensions: int) -> np.ndarray:
    """An array of booleans, integers or floats. It may have no rounds, but must have an expert."""
    wanted = SHAPES[dimensions]
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "biuf":
            array = array.astype(float)
    except (TypeError, ValueError) as error:
        raise RwmaError(f"{name} must be {wanted}, all numbers: {error}") from error
    if array.ndim != dimensions or 0 in array.shape[1:]:
        raise RwmaError(f"{name} must be {wanted}, but its shape is {array.shape}.")
    return array


@kernel
def _copy_signs(values: np.ndarray, signs: np.ndarray) -> bool:
    """Copy `values` into `signs`, and say whether all were -1, 0 or 1. Without a branch, the loop is vectorised."""
    valid = True
    for i in range(len(values)):
        up, down = values[i] == 1, values[i] == -1
        signs[i] = np.int8(up) - np.int8(down)
        valid &= up | down | (values[i] == 0)
    return valid


def _bad_cell(demand: str, array: np.ndarray, bad: np.ndarray) -> RwmaError:
    """An error that shows the first value where `bad` is true."""
    place = np.unravel_index(bad.argmax(), bad.shape)
    return RwmaError(f"{demand}, but the value at {[int(index) for index in place]} is {array[place]}.")
