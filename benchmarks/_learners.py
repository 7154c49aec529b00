"""The peers' structure learners. Each gives a set of arrows, in which an undirected edge has both."""

import gzip
import importlib.resources
import itertools
import logging

import networkx as nx
import numpy as np
import pandas as pd

from factored import BayesianNetwork

STANDARD_NETWORKS = "cancer", "earthquake", "survey", "asia", "sachs", "child", "alarm"
MOST_COLUMNS_FOR_GES = 8
LEVEL = 0.01


def standard_network(name):
    """Return a network of the bnlearn repository, from the copy that comes with pgmpy."""
    from pgmpy.readwrite import BIFReader

    packed = importlib.resources.files("pgmpy").joinpath(f"utils/example_models/{name}.bif.gz").read_bytes()
    return BayesianNetwork.from_pgmpy(BIFReader(string=gzip.decompress(packed).decode()).get_model())


def equivalence_class(graph):
    """Return the arrows of an acyclic graph, and the reverse of each that an equivalent graph turns round."""
    from pgmpy.base import DAG

    found = DAG(list(graph.edges)).to_pdag()
    return {*found.directed_edges, *found.undirected_edges, *(edge[::-1] for edge in found.undirected_edges)}


def distance(arrows, others):
    """Return the number of pairs that are joined differently."""
    return len({frozenset(arrow) for arrow in arrows ^ others})


def ancestors(arrows):
    """Return the pairs that a path of one-way arrows joins."""
    one_way = nx.DiGraph([arrow for arrow in arrows if arrow[::-1] not in arrows])
    return {(earlier, later) for earlier in one_way for later in nx.descendants(one_way, earlier)}


def _rows(table):
    return np.column_stack(list(table.values())).astype(int)


def _arrows(graph, names):
    """Read causal-learn's matrix, where -1 marks a tail. Edges with no tail give no arrow."""
    pairs = itertools.permutations(range(len(names)), 2)
    return {(names[i], names[j]) for i, j in pairs if graph.graph[i, j] == -1}


def pc(table):
    from causallearn.search.ConstraintBased.PC import pc

    return _arrows(pc(_rows(table), LEVEL, "gsq", show_progress=False).G, list(table))


def fci(table):
    from causallearn.search.ConstraintBased.FCI import fci

    return _arrows(fci(_rows(table), "gsq", LEVEL, show_progress=False)[0], list(table))


def ges(table):
    from causallearn.search.ScoreBased.GES import ges

    return _arrows(ges(_rows(table), "local_score_BDeu")["G"], list(table))


def hill_climbing(table):
    from pgmpy.estimators import HillClimbSearch

    logging.getLogger("pgmpy").setLevel(logging.ERROR)
    frame = pd.DataFrame(table).astype("category")
    return equivalence_class(HillClimbSearch(frame).estimate("bic-d", show_progress=False))
