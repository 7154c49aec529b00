import itertools
import math

import networkx as nx
import numpy as np
import pytest

from factored.base.deadline import Deadline
from factored.base.progress import silent
from factored.data import fit_network, read_table
from factored.data.fitting.counting import mask_of, members
from factored.data.fitting.kinds import NodeKind
from factored.data.fitting.rivals import BEST, Graphs, Rivals
from factored.data.fitting.scores import Family
from factored.data.study import Study
from factored.gallery.samples import random_network, sample


def fitted(network, rows, seed):
    study = Study(read_table(sample(network, rows, seed=seed)), None, (), (), True, None)
    return study.fitted(Deadline(), silent)


def as_graph(network):
    return nx.DiGraph({child: members(family.parents) for child, family in enumerate(network)}).reverse()


def every_network(scores):
    """All networks on three columns, with every kind."""
    options = []
    for child in range(3):
        sets = [parents for parents in range(8) if not parents >> child & 1]
        scores.weigh(child, sets)
        known = scores.known(child)
        options.append([Family(p, kind) for p in sets for kind in NodeKind if known[p][kind] > -math.inf])
    networks = itertools.product(*options)
    return [network for network in networks if nx.is_directed_acyclic_graph(as_graph(network))]


@pytest.mark.parametrize("seed", range(8))
def test_the_best_network_and_the_best_rival_of_each_child_are_those_of_brute_force(seed):
    result = fitted(random_network(3, 2 + seed % 2, ["table", "channel"], seed=seed), 20_000, seed)
    scores, found = result.scores, result.found
    rivals = Rivals(scores, found, horizon=7)
    scored = {network: scores.of_network(network) for network in every_network(scores)}
    assert found.score > max(scored.values()) - 0.5
    for child, family in ((c, f) for c, f in enumerate(found.network) if f.parents):
        odds = found.score - max(score for network, score in scored.items() if network[child] != family)
        strongest = rivals.strongest(rivals.changing[child])
        assert min(strongest.odds if strongest else 7, 7) == pytest.approx(min(odds, 7), abs=1)


@pytest.mark.parametrize("seed", range(6))
def test_one_ball_for_many_graphs_is_d_separation_in_each(seed):
    generator = np.random.default_rng(seed)

    def network():
        order = generator.permutation(6).tolist()
        parents = {c: mask_of(p for p in order[:i] if generator.random() < 0.35) for i, c in enumerate(order)}
        return tuple(Family(parents[child], NodeKind.TABLE) for child in range(6))

    first, *others = networks = [network() for _ in range(5)]
    graphs = Graphs(first, [{c: f for c, f in enumerate(other) if f != first[c]} for other in others])
    for _ in range(30):
        x, y, *given = generator.permutation(6).tolist()[: generator.integers(2, 6)]
        expected = [not nx.is_d_separator(as_graph(each), {x}, {y}, set(given)) for each in networks]
        assert members(graphs.connecting(x, y, given)) == tuple(np.flatnonzero(expected))


def test_noise_is_a_root_only_where_a_graph_has_it():
    chain = (Family(0, NodeKind.TABLE), Family(0b01, NodeKind.CHANNEL))
    graphs = Graphs(chain, [{1: Family(0b01, NodeKind.TABLE)}])
    assert graphs.connecting(0, graphs.add_node([0, 1], noise_of=1, within=BEST)) == 0b10


@pytest.mark.parametrize(("values", "kind"), [(2, "channel"), (4, "channel"), (5, "copy")])
def test_a_network_of_special_kinds_is_recovered_with_its_arrows(values, kind):
    network = random_network(10, values, [kind], seed=1)
    fit = fit_network(sample(network, 30_000, seed=1))
    assert {name: set(parents) for name, parents in fit.parents.items()} == {
        name: set(parents) for name, parents in network.parents.items()
    }


def test_an_xor_of_fair_bits_is_found_though_no_pair_shows_it():
    generator = np.random.default_rng(0)
    columns = {f"c{number}": generator.integers(0, 2, 5000) for number in range(12)}
    columns["odd"] = columns["c3"] ^ columns["c8"] ^ (generator.random(5000) < 0.1)
    families = [{name, *parents} for name, parents in fit_network(columns).parents.items() if parents]
    assert families == [{"c3", "c8", "odd"}]
