"""A network with one hidden layer, which sees a candidate's features and the vector of its preferred name."""

from dataclasses import dataclass

import numpy as np

from rysann.arrays import interned, kernel, row_keys

WIDEST = 5.0  # deviations of a feature from its centre


@dataclass(frozen=True)
class Network:
    """`hidden` has a row for each feature, then one for each dimension of the vector, then the biases."""

    centre: np.ndarray
    scale: np.ndarray
    hidden: np.ndarray
    output: np.ndarray  # a row for each output, with its bias last

    def outputs(self, table: np.ndarray, titles: np.ndarray) -> np.ndarray:
        one, title = interned(row_keys(np.ascontiguousarray(titles)))
        return _forward(table, titles[one], title, self.centre, self.scale, self.hidden, self.output)

    def fits(self, width: int, dimensions: int, outputs: int) -> bool:
        return (
            all(array.dtype == np.float32 for array in vars(self).values())
            and self.centre.shape == self.scale.shape == (width,)
            and self.hidden.shape[:-1] == (width + dimensions + 1,)
            and self.output.shape == (outputs, self.hidden.shape[1] + 1)
        )


@kernel
def _forward(
    table: np.ndarray,
    titles: np.ndarray,
    title: np.ndarray,
    centre: np.ndarray,
    scale: np.ndarray,
    hidden: np.ndarray,
    output: np.ndarray,
) -> np.ndarray:
    """Not a matrix product, whose rounding depends on the number of rows.

    Each title is read once, with all features at 0. Most are 0, so a candidate adds only a few terms to that.
    """
    width, size = len(centre), hidden.shape[1]
    terms, rows = np.empty(len(hidden), np.float32), np.empty(len(hidden), np.int64)
    resting, blank = np.empty(width, np.float32), np.empty(size, np.float32)
    for at in range(width):
        terms[at] = resting[at] = _standard(np.float32(0), centre[at], scale[at])
        rows[at] = at
    _add(hidden[-1], terms, rows, width, hidden, blank)
    titled = np.empty((len(titles), size), np.float32)
    for row in range(len(titles)):
        for at in range(titles.shape[1]):
            terms[at], rows[at] = titles[row, at], width + at
        _add(blank, terms, rows, titles.shape[1], hidden, titled[row])

    found, units, changes = np.empty((len(table), len(output))), np.empty_like(blank), np.empty_like(resting)
    active = np.empty(size, np.int64)
    for row in range(len(table)):
        for at in range(width):
            changes[at] = _standard(table[row, at], centre[at], scale[at]) - resting[at]
        count = 0
        for at in range(width):
            terms[count], rows[count] = changes[at], at
            count += changes[at] != 0
        _add(titled[title[row]], terms, rows, count, hidden, units)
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
def _add(
    start: np.ndarray, terms: np.ndarray, rows: np.ndarray, count: int, hidden: np.ndarray, units: np.ndarray
) -> None:
    """`units` become `start` plus each of `count` terms times its row of `hidden`, four in a pass."""
    for unit in range(len(units)):
        units[unit] = start[unit]
    for at in range(0, count - 3, 4):
        a, b, c, d = terms[at], terms[at + 1], terms[at + 2], terms[at + 3]
        w, x, y, z = hidden[rows[at]], hidden[rows[at + 1]], hidden[rows[at + 2]], hidden[rows[at + 3]]
        for unit in range(len(units)):
            units[unit] += (a * w[unit] + b * x[unit]) + (c * y[unit] + d * z[unit])
    for at in range(count - count % 4, count):
        a, w = terms[at], hidden[rows[at]]
        for unit in range(len(units)):
            units[unit] += a * w[unit]
