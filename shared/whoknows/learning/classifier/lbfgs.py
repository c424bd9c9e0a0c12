"""L-BFGS on many convex problems at once (Nocedal and Wright, Algorithm 7.4).

Verification solves hundreds of small problems that differ in one row. Stepping them together
turns their passes over the data into one matrix product, which no library solver offers.
"""

from collections import deque
from collections.abc import Callable

import numpy as np

from whoknows.learning.arrays import Floats

Objective = Callable[[Floats], tuple[Floats, Floats]]
"""From one row of parameters for each problem, to each problem's loss and gradient."""
Preconditioner = Callable[[Floats], Floats]
"""Multiplies each problem's row by a guess at its inverse Hessian."""

# More pairs save under a tenth of the steps on these problems, and make each step dearer.
MEMORY = 6
# A float32 loss cannot show a change smaller than this share of itself.
ROUNDING = 1e-6


def minimise(
    objective: Objective,
    start: Floats,
    tolerance: float | Floats,
    max_steps: int,
    preconditioner: Preconditioner | None = None,
) -> Floats:
    """Descend from `start` until no gradient entry of any problem exceeds `tolerance`."""
    point = start
    loss, gradient = objective(point)
    pairs: deque[tuple[Floats, Floats, Floats]] = deque(maxlen=MEMORY)
    scale = 1 / np.maximum(np.sqrt(_dot(gradient, gradient)), 1)
    length = np.ones_like(scale)
    guess = preconditioner or (lambda rows: rows)
    if preconditioner:
        scale = length

    for _ in range(max_steps):
        moving = np.abs(gradient).max(axis=1, keepdims=True) > tolerance
        if not moving.any():
            break
        step = _direction(gradient, pairs, scale, guess) * (length * moving)
        new_loss, new_gradient = objective(point + step)

        # On a convex loss even a step that overshot measures the curvature truly.
        change = new_gradient - gradient
        curvature = _dot(step, change)
        usable = curvature > 1e-20
        pairs.append((step, change, usable / np.where(usable, curvature, 1)))
        scale = np.where(usable, curvature / np.maximum(_dot(change, guess(change)), 1e-30), scale)

        better = new_loss <= loss + ROUNDING * np.abs(loss)
        taken = better[:, None]
        point = point + step * taken
        gradient = np.where(taken, new_gradient, gradient)
        loss = np.where(better, new_loss, loss)
        length = np.where(taken, 1, length / 2)
    return point


def _direction(
    gradient: Floats,
    pairs: deque[tuple[Floats, Floats, Floats]],
    scale: Floats,
    guess: Preconditioner,
) -> Floats:
    """The two-loop recursion: minus the gradient, times the estimated inverse Hessian."""
    direction = -gradient
    shares = []
    for step, change, inverse_curvature in reversed(pairs):
        shares.append(inverse_curvature * _dot(step, direction))
        direction -= shares[-1] * change
    direction = guess(direction)
    direction *= scale
    for step, change, inverse_curvature in pairs:
        direction += (shares.pop() - inverse_curvature * _dot(change, direction)) * step
    return direction


def _dot(a: Floats, b: Floats) -> Floats:
    product: Floats = np.vecdot(a, b)
    return product[:, None]
