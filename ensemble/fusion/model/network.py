"""A network with one hidden layer, which sees a candidate's features and the vector of its preferred name."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ensemble.members.meaning.encoder import LENGTH
from rysann.arrays import interned, kernel, row_keys

WIDEST = 5.0  # deviations of a feature from its centre


@dataclass(frozen=True, eq=False)
class Network:
    """`hidden` has a row for each feature, then one for each dimension of the vector, then the biases."""

    centre: np.ndarray
    scale: np.ndarray
    hidden: np.ndarray
    output: np.ndarray  # a row for each output, with its bias last

    def outputs(self, table: np.ndarray, titles: np.ndarray) -> np.ndarray:
        one, title = interned(row_keys(np.ascontiguousarray(titles)))
        weights, step = _whole_numbers(self)
        titled = titles[one].astype(np.float32) @ weights * step
        return _forward(table, titled, title, self.centre, self.scale, self.hidden, self.output)

    def fits(self, width: int, dimensions: int, outputs: int) -> bool:
        return (
            all(array.dtype == np.float32 for array in vars(self).values())
            and self.centre.shape == self.scale.shape == (width,)
            and self.hidden.shape[:-1] == (width + dimensions + 1,)
            and self.output.shape == (outputs, self.hidden.shape[1] + 1)
        )


@lru_cache(8)
def _whole_numbers(network: Network) -> tuple[np.ndarray, np.ndarray]:
    """The titles' weights in steps so large that float32 sums them exactly, in whatever order."""
    weights = network.hidden[len(network.centre) : -1]
    step = (np.sqrt((weights.astype(float) ** 2).sum(axis=0)) * (1.1 * LENGTH / 2**24) + 1e-30).astype(
        np.float32
    )
    return np.rint(weights / step), step


@kernel
def _forward(
    table: np.ndarray,
    titled: np.ndarray,
    title: np.ndarray,
    centre: np.ndarray,
    scale: np.ndarray,
    hidden: np.ndarray,
    output: np.ndarray,
) -> np.ndarray:
    """Not a matrix product, whose rounding depends on the number of rows.

    `titled` is what each title adds. Most features are 0, so a candidate adds few terms to `blank`.
    """
    width, size = len(centre), hidden.shape[1]
    terms, rows = np.empty(width, np.float32), np.empty(width, np.int64)
    resting, blank = np.empty(width, np.float32), np.empty(size, np.float32)
    for at in range(width):
        terms[at] = resting[at] = _standard(np.float32(0), centre[at], scale[at])
        rows[at] = at
    for unit in range(size):
        blank[unit] = hidden[-1, unit]
    _add(terms, rows, width, hidden, blank)

    found, units, changes = np.empty((len(table), len(output))), np.empty_like(blank), np.empty_like(resting)
    active = np.empty(size, np.int64)
    for row in range(len(table)):
        for at in range(width):
            changes[at] = _standard(table[row, at], centre[at], scale[at]) - resting[at]
        count = 0
        for at in range(width):
            terms[count], rows[count] = changes[at], at
            count += changes[at] != 0
        own = titled[title[row]]
        for unit in range(size):
            units[unit] = blank[unit] + own[unit]
        _add(terms, rows, count, hidden, units)
        count = 0
        for unit in range(size):
            units[count], active[count] = units[unit], unit
            count += units[count] > 0
        for column in range(len(output)):
            total = output[column, -1]
            for at in range(count):
                total += units[at] * output[column, active[at]]
            found[row, column] = total
    return found


@kernel
def _standard(value: float, centre: float, scale: float) -> float:
    return min(np.float32(WIDEST), max(np.float32(-WIDEST), (value - centre) * scale))


@kernel
def _add(terms: np.ndarray, rows: np.ndarray, count: int, hidden: np.ndarray, units: np.ndarray) -> None:
    """To `units`, each of `count` terms times its row of `hidden`, four in a pass."""
    for at in range(0, count - 3, 4):
        a, b, c, d = terms[at], terms[at + 1], terms[at + 2], terms[at + 3]
        w, x, y, z = hidden[rows[at]], hidden[rows[at + 1]], hidden[rows[at + 2]], hidden[rows[at + 3]]
        for unit in range(len(units)):
            units[unit] += (a * w[unit] + b * x[unit]) + (c * y[unit] + d * z[unit])
    for at in range(count - count % 4, count):
        a, w = terms[at], hidden[rows[at]]
        for unit in range(len(units)):
            units[unit] += a * w[unit]
