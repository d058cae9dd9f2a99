"""Adam with decoupled weight decay (Loshchilov and Hutter 2019), at a rate that falls to 0."""

from collections.abc import Sequence

import numpy as np


class Adam:
    """It changes the `layers` in place."""

    def __init__(self, layers: Sequence[np.ndarray], rate: float, decay: float, steps: int):
        self.states = [(layer, np.zeros_like(layer), np.zeros_like(layer)) for layer in layers]
        self.rate, self.decay, self.steps, self.taken = rate, decay, steps, 0

    def step(self, *gradients: np.ndarray) -> None:
        self.taken += 1
        rate = self.rate * (1 - self.taken / (self.steps + 1))
        for (layer, mean, square), gradient in zip(self.states, gradients, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            layer -= rate * (mean / (np.sqrt(square / (1 - 0.99**self.taken)) + 1e-7) + self.decay * layer)
