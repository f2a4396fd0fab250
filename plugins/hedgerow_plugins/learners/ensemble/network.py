"""A small neural network in NumPy. The networks of all the folds take their steps together.

Hidden layers are trained by Muon (Jordan et al., "Muon: an optimizer for hidden layers in neural
networks"), which gave a lower log loss than Adam on real tables. The other parameters use Adam.
Piecewise linear and periodic embeddings of the inputs, as in TabM and RealMLP, did not improve
`auto`, and nor did twice the width at 12,000 rows.
"""

import itertools
import math

import numpy as np

from hedgerow import Floats, Ints, progress
from hedgerow_plugins.learners.ensemble.likelihoods import Reals
from hedgerow_plugins.learners.ensemble.training import EarlyStopping, Examples, FoldModel

_RATE, _WARM_UP = 0.01, 10
#: How much the weights would decay over a whole run at the full rate, as a logarithm.
_DECAY = 1.25
#: The same for the decay that moves weight from inputs that are little used to the others.
_SELECTION = 4.0
_ROUNDING = 0.04
_CHECKS = 12
#: Rows are predicted in blocks that fit in the processor's cache.
_ROWS_PER_BLOCK = 256


class Perceptron(FoldModel):
    """Dense layers, with weights (outputs, inputs) and biases (outputs, 1).

    A hidden unit is a rectifier with its corner rounded, h = (z + sqrt(z^2 + 4 r)) / 2. Its slope
    is h^2 / (h^2 + r).
    """

    weights: list[Reals]
    biases: list[Reals]

    def outputs(self, table: Floats) -> Reals:
        starts = range(0, len(table), _ROWS_PER_BLOCK)
        blocks = [self.activations(table[i : i + _ROWS_PER_BLOCK].T)[-1] for i in starts]
        return np.hstack(blocks)

    def activations(self, inputs: Reals) -> list[Reals]:
        """The inputs, each hidden layer, and the outputs."""
        layers = [inputs]
        for weights, biases in zip(self.weights, self.biases, strict=True):
            layer = weights @ layers[-1]
            layer += biases
            if weights is not self.weights[-1]:
                root = layer * layer
                root += 4 * _ROUNDING
                layer += np.sqrt(root, out=root)
                layer *= 0.5
            layers.append(layer)
        return layers

    def gradients(self, layers: list[Reals], slopes: Reals) -> list[Reals]:
        """The gradients of the weights and then the biases, given those of the outputs."""
        of_weights: list[Reals] = []
        of_biases: list[Reals] = []
        for depth in reversed(range(len(self.weights))):
            of_weights.insert(0, slopes @ layers[depth].mT)
            of_biases.insert(0, slopes.sum(axis=-1, keepdims=True))
            if depth:
                squares = layers[depth] ** 2
                slopes = (self.weights[depth].mT @ slopes) * (squares / (squares + _ROUNDING))
        return of_weights + of_biases


def train_networks(
    examples: Examples, rng: np.random.Generator, *, width: int = 64, effort: float = 1.0
) -> list[FoldModel]:
    """A network for each fold: the running average of its weights, at the best of some checks."""
    steps = math.ceil(effort * 15 * math.sqrt(examples.size))
    per_check = math.ceil(steps / _CHECKS)
    batch = int(np.clip(examples.size / 16, 128, 512))
    sizes = [examples.table.shape[1], width, width, examples.likelihood.n_outputs]
    network = _initial(len(examples.held_out), sizes, rng)
    optimizer = Optimizer(network, steps)
    stopping, best = EarlyStopping(patience=4), optimizer.averaged()
    for done in progress(range(0, steps, per_check), "Training networks"):
        for rows in _batches(examples, min(per_check, steps - done), batch, rng):
            layers = network.activations(examples.table[rows].mT)
            truth = examples.truth[:, rows].swapaxes(0, 1)
            slopes = examples.likelihood.derivatives(layers[-1], truth)[0]
            optimizer.step(network.gradients(layers, slopes / batch))
        models = optimizer.averaged()
        checked = zip(models, examples.checked_rows, strict=True)
        outputs = [model.outputs(examples.table[rows]) for model, rows in checked]
        if stopping.improved(examples.held_out_loss(outputs)):
            best = models
        if stopping.exhausted:
            break
    return best


class Optimizer:
    """Updates a stack of networks in place, at a rate that rises, holds, and falls to zero."""

    def __init__(self, network: Perceptron, steps: int) -> None:
        self.parameters, self.depth = network.weights + network.biases, len(network.weights)
        self.momenta = [np.zeros_like(parameter) for parameter in self.parameters]
        self.squares = [np.zeros_like(parameter) for parameter in self.parameters]
        self.averages = [parameter.copy() for parameter in self.parameters]
        self.steps, self.done = steps, 0

    def step(self, gradients: list[Reals]) -> None:
        self.done += 1
        schedule = min(self.done / _WARM_UP, 1, 2 * (1 - self.done / self.steps) + 0.02)
        state = zip(self.parameters, self.momenta, self.squares, self.averages, strict=True)
        for index, (parameter, momentum, square, average) in enumerate(state):
            momentum += 0.1 * (gradients[index] - momentum)
            if index < self.depth - 1:
                direction = _orthogonalized(momentum) * (0.2 * max(momentum.shape[1:]) ** 0.5)
            else:
                square += max(0.02, 1 / self.done) * (gradients[index] ** 2 - square)
                direction = momentum / (np.sqrt(square) + 1e-8)
            if index == 0:
                usage = np.sqrt((parameter**2).sum(axis=1, keepdims=True)) + 1e-9
                neglect = usage.mean(axis=2, keepdims=True) / usage - 1
                parameter *= np.maximum(1 - schedule * _SELECTION / self.steps * neglect, 0)
            if index < self.depth:
                parameter *= 1 - schedule * _DECAY / self.steps
            parameter -= schedule * _RATE * direction
            average += max(min(10 / self.steps, 1), 1 / self.done) * (parameter - average)

    def averaged(self) -> list[FoldModel]:
        """A copy of each network, with the running average of its parameters."""
        stacks = zip(*(average.copy() for average in self.averages), strict=True)
        return [Perceptron(list(own[: self.depth]), list(own[self.depth :])) for own in stacks]


def _initial(count: int, sizes: list[int], rng: np.random.Generator) -> Perceptron:
    """A stack of `count` networks whose outputs are close to 0."""
    weights: list[Reals] = [
        rng.standard_normal((count, outputs, inputs), dtype=np.float32) / inputs**0.5
        for inputs, outputs in itertools.pairwise(sizes)
    ]
    weights[-1] *= 0.1
    return Perceptron(weights, [np.zeros((count, size, 1), np.float32) for size in sizes[1:]])


def _batches(examples: Examples, count: int, size: int, rng: np.random.Generator) -> Ints:
    """Rows (count, F, size), drawn by weight at evenly spaced points, so that few repeat."""
    totals = examples.training_weights.cumsum(axis=1, dtype=float)
    points = (np.arange(count * size) + rng.random(count * size)) / (count * size)
    rows = np.array([np.searchsorted(own, points * own[-1]) for own in totals])
    return rng.permuted(rows, axis=1).reshape(-1, count, size).swapaxes(0, 1)


def _orthogonalized(matrices: Reals) -> Reals:
    """The matrices with their singular values brought near 1, by Newton-Schulz steps."""
    tall = matrices.shape[1] > matrices.shape[2]
    x: Reals = matrices.mT if tall else matrices
    x = x / (np.sqrt((x * x).sum(axis=(1, 2), keepdims=True)) + 1e-12)
    for _ in range(4):
        gram = x @ x.mT
        x = 3.4445 * x + (2.0315 * gram @ gram - 4.775 * gram) @ x
    orthogonal: Reals = x.mT if tall else x
    return orthogonal
