"""Hypotheses on which the methods disagree.

They follow Jenner, Garriga-Alonso and Zverev, "A comparison of causal scrubbing, causal abstractions, and
related methods" (2023).
"""

from fractions import Fraction
from typing import Any

import numpy as np

from factored.abstraction.hypothesis import Hypothesis
from factored.causal.circuits.circuit import Circuit, Node, batched

__all__ = [
    "chaotic",
    "duplicates",
    "faithful",
    "hallucinated",
    "hierarchical_equality",
    "ladder",
    "majority_vote",
    "store_everything",
]


def faithful() -> Hypothesis:
    """The low circuit copies a number and takes its parity, and the high one keeps only the parity."""
    low = Circuit({"x": 4}, {"a": lambda x: x, "out": lambda a: a % 2})
    return Hypothesis(low, Circuit({"x": 4}, {"a": lambda x: x % 2, "out": lambda a: a}))


def majority_vote() -> Hypothesis:
    """Five copies of ``5 <= x <= 10`` vote, and the high circuit claims that four check only one bound.

    Patching one node at a time never exposes it.
    """
    voters, inputs = list("abcde"), {"x": [1, 7, 18]}

    def in_range(x: int) -> bool:
        return 5 <= x <= 10

    low = dict.fromkeys(voters, in_range) | {"out": Node(lambda *votes: sum(votes) >= 3, voters)}
    high: dict[str, Any] = {
        **dict.fromkeys("ab", lambda x: x >= 5),
        **dict.fromkeys("cd", lambda x: x <= 10),
        "e": in_range,
        "out": Node(lambda *votes: sum(votes) >= 4, voters),
    }
    return Hypothesis(Circuit(inputs, low), Circuit(inputs, high))


def hallucinated() -> Hypothesis:
    """The high circuit says that a constant low node copies the input. The output never shows it."""
    low = Circuit({"x": 2}, {"a": lambda x: 0, "out": lambda x, a: x})
    return Hypothesis(low, Circuit({"x": 2}, {"a": lambda x: x, "out": lambda x, a: x}))


def store_everything() -> Hypothesis:
    """The high circuit only stores its inputs, which leaves scrubbing nothing to resample."""
    inputs = {"x": 2, "y": 2}
    return Hypothesis(
        Circuit(inputs, {"out": lambda x, y: x ^ y}), Circuit(inputs, {"out": lambda x, y: (x, y)})
    )


def duplicates() -> Hypothesis:
    """The low circuit averages two copies of its input, and the high one names only one of them."""
    low = Circuit({"x": 2}, {"a": lambda x: x, "b": lambda x: x, "out": lambda a, b: Fraction(a + b, 2)})
    return Hypothesis(low, Circuit({"x": 2}, {"a": lambda x: x, "out": lambda a: a}))


def chaotic(steps: int = 60, inputs: int = 200) -> Hypothesis:
    """The logistic map in 64-bit floats, explained by the same map in 32-bit floats. Tau rounds."""

    def orbit(kind: Any) -> Circuit:
        def step(x: Any) -> Any:
            return kind(3.9) * x * (1 - x)

        return Circuit({"x0": None}, {f"x{t + 1}": batched(step, [f"x{t}"]) for t in range(steps)})

    tau = dict.fromkeys((f"x{t}" for t in range(steps)), batched(lambda x: x.astype(np.float32)))
    starts = {"x0": np.linspace(0.05, 0.45, inputs)}
    return Hypothesis(orbit(np.float64), orbit(np.float32), inputs=starts, tau=tau)


def ladder(layers: int = 30, *, faulty: bool = False) -> Hypothesis:
    """Layers of two nodes, each reading both below it, so that the paths double with each layer.

    A low node holds a bit and some scratch, and the high node keeps only the bit. If `faulty`, the scratch
    can leak into the output.
    """

    def circuit(first: Any, second: Any, last: Any, size: int) -> Circuit:
        nodes = {
            f"{side}{layer + 1}": Node(function, [f"a{layer}", f"b{layer}"], size)
            for layer in range(layers - 1)
            for side, function in (("a", first), ("b", second))
        }
        return Circuit(
            {"a0": size, "b0": size}, {**nodes, "out": Node(last, [f"a{layers - 1}", f"b{layers - 1}"])}
        )

    low = circuit(
        lambda p, q: (p ^ q) & 1 | ~(p & q) & 2,
        lambda p, q: p & 1 | ~(p | q) & 2,
        lambda p, q: p & 1 | (faulty and p >= 2 and q >= 2),
        4,
    )
    high = circuit(lambda p, q: p ^ q, lambda p, q: p, lambda p, q: p, 2)
    return Hypothesis(low, high, tau=dict.fromkeys(["a0", "b0"], lambda value: value & 1))


def hierarchical_equality(objects: int = 4) -> Hypothesis:
    """Whether two pairs are both equal or both unequal. The low circuit takes their differences."""
    inputs = dict.fromkeys("wxyz", objects)
    low = {
        "left": lambda w, x: w - x,
        "right": lambda y, z: y - z,
        "out": lambda left, right: (left == 0) == (right == 0),
    }
    high = {
        "left": lambda w, x: w == x,
        "right": lambda y, z: y == z,
        "out": lambda left, right: left == right,
    }
    return Hypothesis(Circuit(inputs, low), Circuit(inputs, high))
