"""Bayesian networks from the literature, and abstractions between them."""

from typing import NamedTuple

import numpy as np

from factored.abstraction.stochastic.maps import Abstraction
from factored.causal.networks.network import BayesianNetwork

__all__ = ["HeavyTails", "Smoking", "asia", "heavy_tails", "smoking"]


def asia() -> BayesianNetwork:
    """Return the chest clinic of Lauritzen and Spiegelhalter (1988), in fractions.

    Examples
    --------
    >>> asia().query("lung")
    {'yes': 11/200, 'no': 189/200}
    """
    return BayesianNetwork(
        dict.fromkeys(["asia", "smoke", "tub", "lung", "bronc", "either", "xray", "dysp"], ("yes", "no")),
        parents={
            "tub": ["asia"],
            "lung": ["smoke"],
            "bronc": ["smoke"],
            "either": ["tub", "lung"],
            "xray": ["either"],
            "dysp": ["bronc", "either"],
        },
        tables={
            "asia": [1, 99],
            "smoke": [50, 50],
            "tub": {"yes": [5, 95], "no": [1, 99]},
            "lung": {"yes": [10, 90], "no": [1, 99]},
            "bronc": {"yes": [60, 40], "no": [30, 70]},
            "either": lambda tub, lung: {"yes" if "yes" in (tub, lung) else "no": 100},
            "xray": {"yes": [98, 2], "no": [5, 95]},
            "dysp": [[[90, 10], [80, 20]], [[70, 30], [10, 90]]],
        },
        normalize=True,
    )


class Smoking(NamedTuple):
    """Smoking S, tar T and cancer C at three levels of detail, and the two steps between them."""

    with_tar: BayesianNetwork
    without_tar: BayesianNetwork
    independent: BayesianNetwork
    drop_tar: Abstraction
    drop_edge: Abstraction


def smoking() -> Smoking:
    """Return S -> T -> C, its exact abstraction S -> C, and S and C with no edge, in fractions."""
    smokes = ["0.8", "0.2"]
    with_tar = BayesianNetwork(
        {"S": 2, "T": 2, "C": 2},
        parents={"T": "S", "C": "T"},
        tables={"S": smokes, "T": [[1, 0], ["0.2", "0.8"]], "C": [["0.9", "0.1"], ["0.6", "0.4"]]},
    )
    without_tar = BayesianNetwork(
        {"S": 2, "C": 2}, parents={"C": "S"}, tables={"S": smokes, "C": [["0.9", "0.1"], ["0.66", "0.34"]]}
    )
    independent = BayesianNetwork({"S": 2, "C": 2}, tables={"S": smokes, "C": ["0.852", "0.148"]})
    steps = Abstraction(with_tar, without_tar), Abstraction(without_tar, independent)
    return Smoking(with_tar, without_tar, independent, *steps)


class HeavyTails(NamedTuple):
    """Three models of A1, A2 and T, each with one edge fewer, and the two steps between them."""

    two_edges: BayesianNetwork
    one_edge: BayesianNetwork
    no_edge: BayesianNetwork
    drop_a2: Abstraction
    drop_a1: Abstraction


def heavy_tails() -> HeavyTails:
    """Return the models M, M' and M'' of Rischel and Weichwald (arXiv 2103.15758, section 1.4), in floats.

    All three nodes take the values 1 to 100, and A1 and A2 are uniform. In M, the chance that T is n falls
    as 1/n^2 if A1 and A2 are both 100, as 1/n^3 if only A1 is, and as 1/100^n otherwise. M' averages over
    A2, and M'' over A1 as well.
    """
    n = np.arange(1.0, 101)
    square, cube, geometric = (weights / weights.sum() for weights in (n**-2, n**-3, 100**-n))
    table = np.tile(geometric, (100, 100, 1))
    table[-1], table[-1, -1] = cube, square
    variables, uniform = dict.fromkeys(["A1", "A2", "T"], range(1, 101)), np.full(100, 0.01)
    models = [
        BayesianNetwork(variables, parents={"T": parents}, tables={"A1": uniform, "A2": uniform, "T": rows})
        for parents, rows in (
            (["A1", "A2"], table),
            (["A1"], table.mean(axis=1)),
            ([], table.mean(axis=(0, 1))),
        )
    ]
    two_edges, one_edge, no_edge = models
    return HeavyTails(
        two_edges, one_edge, no_edge, Abstraction(two_edges, one_edge), Abstraction(one_edge, no_edge)
    )
