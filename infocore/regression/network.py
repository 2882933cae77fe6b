"""A network with one hidden layer, fitted by L-BFGS without holding the GIL.

The weights are one vector: (inputs x units) into the hidden layer, its biases, its outputs, and their bias.
The activation is x / sqrt(1 + x²), which has the shape of tanh and, unlike it, vectorises.
"""

import numpy as np

from infocore.kernels import Floats, kernel
from infocore.regression.features import Singles

# A product this small stays in the cache, and OpenBLAS gives it no threads of its own.
_PRODUCT = 2**17
_HISTORY = 10


def fit_network(features: Singles, target: Floats, *, units: int, penalty: float, iterations: int, seed: int) -> Floats:
    """The weights that minimise the squared error plus `penalty` times the squared weights."""
    inputs = features.shape[1]
    random = np.random.default_rng(seed)
    hidden = random.uniform(-1, 1, (inputs + 1) * units) * np.sqrt(6 / (inputs + units))
    output = random.uniform(-1, 1, units + 1) * np.sqrt(6 / (units + 1))
    start = np.concatenate([hidden, output]) / 2
    return minimise(start, np.ascontiguousarray(features), target.astype(np.float32), penalty, iterations)


def predict_network(weights: Floats, features: Singles) -> Floats:
    return _predict(weights, np.ascontiguousarray(features))


@kernel
def _layers(weights: Floats, inputs: int) -> tuple[Singles, Singles, Singles, int]:
    """The hidden layer's weights, its biases, the output's weights and bias, and the rows per product."""
    units = (weights.size - 1) // (inputs + 2)
    single = weights.astype(np.float32)
    size = inputs * units
    rows = max(min(_PRODUCT // size, 512) // 16 * 16, 16)
    return single[:size].reshape(units, inputs), single[size : size + units], single[size + units :], rows


@kernel
def _forward(chunk: Singles, into: Singles, biases: Singles, out: Singles) -> tuple[Singles, Singles]:
    """The hidden units' values, as (unit, row), and the network's output."""
    hidden = np.dot(into, chunk.T)
    output = np.full(len(chunk), out[-1], np.float32)
    for unit in range(len(hidden)):
        values, bias, weight = hidden[unit], biases[unit], out[unit]
        for row in range(values.size):
            total = values[row] + bias
            values[row] = total / np.sqrt(np.float32(1) + total * total)
            output[row] += weight * values[row]
    return hidden, output


@kernel
def _predict(weights: Floats, features: Singles) -> Floats:
    into, biases, out, rows = _layers(weights, features.shape[1])
    result = np.empty(len(features))
    for start in range(0, len(features), rows):
        result[start : start + rows] = _forward(features[start : start + rows], into, biases, out)[1]
    return result


@kernel
def loss_and_gradient(weights: Floats, features: Singles, target: Singles, penalty: float) -> tuple[float, Floats]:
    into, biases, out, rows = _layers(weights, features.shape[1])
    size, units = into.size, biases.size
    gradient = penalty * weights
    gradient[size : size + units] = 0.0
    gradient[-1] = 0.0
    loss = np.sum(gradient * weights)
    for start in range(0, len(features), rows):
        chunk = features[start : start + rows]
        hidden, error = _forward(chunk, into, biases, out)
        error -= target[start : start + rows]
        loss += np.dot(error, error)
        gradient[-1] += error.sum()
        for unit in range(units):
            values, weight = hidden[unit], out[unit]
            gradient[size + units + unit] += np.dot(values, error)
            for row in range(values.size):
                rest = abs(np.float32(1) - values[row] * values[row])
                values[row] = weight * rest * np.sqrt(rest)
            gradient[size + unit] += np.dot(values, error)
            for row in range(values.size):
                values[row] *= error[row]
        part = np.dot(hidden, chunk).ravel()
        for index in range(size):
            gradient[index] += part[index]
    return loss / (2 * len(features)), gradient / len(features)


@kernel
def _direction(gradient: Floats, moves: Floats, turns: Floats, count: int) -> Floats:
    """The quasi-Newton step, from the last moves of the weights and the turns of the gradient with them."""
    step = -gradient
    if count == 0:
        return step / max(np.sqrt(np.dot(gradient, gradient)), 1.0)
    slots = np.arange(max(count - _HISTORY, 0), count) % _HISTORY
    shares, curvatures = np.empty(_HISTORY), np.empty(_HISTORY)
    for slot in slots[::-1]:
        curvatures[slot] = np.dot(moves[slot], turns[slot])
        shares[slot] = np.dot(moves[slot], step) / curvatures[slot]
        step -= shares[slot] * turns[slot]
    step *= curvatures[slots[-1]] / np.dot(turns[slots[-1]], turns[slots[-1]])
    for slot in slots:
        step += (shares[slot] - np.dot(turns[slot], step) / curvatures[slot]) * moves[slot]
    return step


@kernel
def minimise(weights: Floats, features: Singles, target: Singles, penalty: float, iterations: int) -> Floats:
    moves, turns = np.empty((_HISTORY, weights.size)), np.empty((_HISTORY, weights.size))
    count = 0
    loss, gradient = loss_and_gradient(weights, features, target, penalty)
    for _ in range(iterations):
        step = _direction(gradient, moves, turns, count)
        for _ in range(12):
            new_loss, new_gradient = loss_and_gradient(weights + step, features, target, penalty)
            if new_loss < loss + 1e-4 * np.dot(gradient, step):
                break
            step *= 0.3
        else:
            break
        turn = new_gradient - gradient
        if np.dot(step, turn) > 1e-14:
            moves[count % _HISTORY], turns[count % _HISTORY] = step, turn
            count += 1
        weights, loss, gradient = weights + step, new_loss, new_gradient
    return weights
