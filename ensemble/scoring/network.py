"""A network with one hidden layer, which sees a candidate's features and the vector of its preferred name."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ensemble.vectors.encoder import LENGTH
from rysann.arrays import interned, kernel, row_keys

WIDEST = 5.0  # deviations of a feature from its centre
_FINE = float(1 << 24)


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
        columns = np.ascontiguousarray(table.T)
        return _forward(title, titled, columns, self.centre, self.scale, self.hidden, self.output)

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
    title: np.ndarray,
    titled: np.ndarray,
    columns: np.ndarray,
    centre: np.ndarray,
    scale: np.ndarray,
    hidden: np.ndarray,
    output: np.ndarray,
) -> np.ndarray:
    """Not a matrix product, whose rounding depends on the number of rows.

    `titled` is what each title adds. Most features are 0, so a candidate adds few terms to `blank`.
    """
    width, size = len(centre), hidden.shape[1]
    found, resting, changes = (
        np.empty((len(title), len(output))),
        np.empty_like(centre),
        np.empty_like(centre),
    )
    blank, units = hidden[-1].copy(), np.empty(size, np.float32)
    for at in range(width):
        resting[at] = _standard(np.float32(0), centre[at], scale[at])
        for unit in range(size):
            blank[unit] += resting[at] * hidden[at, unit]
    terms, rows = np.zeros(width + 3, np.float32), np.zeros(width + 3, np.uint32)
    for row in range(len(title)):
        for at in range(width):
            changes[at] = _standard(columns[at, row], centre[at], scale[at]) - resting[at]
        count, own = 0, np.uint32(title[row])
        for at in range(width):
            terms[count], rows[count] = changes[at], at
            count += changes[at] != 0
        terms[count] = terms[count + 1] = terms[count + 2] = 0
        for unit in range(size):
            units[unit] = blank[unit] + titled[own, unit]
        for at in range(0, count, 4):
            a, b, c, d = terms[at], terms[at + 1], terms[at + 2], terms[at + 3]
            w, x, y, z = rows[at], rows[at + 1], rows[at + 2], rows[at + 3]
            for unit in range(size):
                units[unit] += (a * hidden[w, unit] + b * hidden[x, unit]) + (
                    c * hidden[y, unit] + d * hidden[z, unit]
                )
        for column in range(len(output)):
            total = np.int64(0)  # in whole numbers, which the compiler is free to add in any order
            for unit in range(size):
                total += np.int64(max(units[unit], np.float32(0)) * output[column, unit] * np.float32(_FINE))
            found[row, column] = total / _FINE + output[column, size]
    return found


@kernel
def _standard(value: np.float32, centre: np.float32, scale: np.float32) -> np.float32:
    return min(np.float32(WIDEST), max(np.float32(-WIDEST), (value - centre) * scale))
