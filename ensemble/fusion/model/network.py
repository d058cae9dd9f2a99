"""A network with one hidden layer, which sees a candidate's features and the vector of its preferred name."""

from dataclasses import dataclass

import numpy as np

from rysann.arrays import kernel

WIDEST = 5.0  # deviations of a feature from its centre


@dataclass(frozen=True)
class Network:
    """`hidden` has a row for each feature, then one for each dimension of the vector, then the biases."""

    centre: np.ndarray
    scale: np.ndarray
    hidden: np.ndarray
    output: np.ndarray  # a row for each output, with its bias last

    def outputs(self, table: np.ndarray, titles: np.ndarray) -> np.ndarray:
        return _forward(table, titles, self.centre, self.scale, self.hidden, self.output)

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
    centre: np.ndarray,
    scale: np.ndarray,
    hidden: np.ndarray,
    output: np.ndarray,
) -> np.ndarray:
    """Not a matrix product, whose rounding depends on the number of rows."""
    found, units = np.empty((len(table), len(output))), np.empty(hidden.shape[1], np.float32)
    width, widest = len(centre), np.float32(WIDEST)
    for row in range(len(table)):
        for unit in range(len(units)):
            units[unit] = hidden[-1, unit]
        for at in range(len(hidden) - 1):
            if at < width:
                value = min(widest, max(-widest, (table[row, at] - centre[at]) * scale[at]))
            else:
                value = np.float32(titles[row, at - width])
            weights = hidden[at]
            for unit in range(len(units)):
                units[unit] += value * weights[unit]
        for column in range(len(output)):
            total = output[column, -1]
            for unit in range(len(units)):
                total += max(units[unit], np.float32(0)) * output[column, unit]
            found[row, column] = total
    return found
