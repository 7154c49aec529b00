import numpy as np
import pytest

import factored as ff
from factored.data import fit_network
from factored.gallery.samples import random_network, sample

COPY = {
    "sent": np.repeat(["a", "b", "c"], 3),
    "heard": np.tile(["x", "y", "z"], 3),
    "n": [9000, 35000, 6000, 1000, 8000, 21000, 14000, 5500, 500],
}


def test_the_bayesian_network_is_close_to_the_source():
    network = random_network(6, 3, ["table", "channel", "copy"], seed=2)
    fit = fit_network(sample(network, 100_000, seed=0))
    nodes = list(network.nodes)
    assert {"channel", "copy"} <= set(fit.kinds.values())
    assert np.abs(fit.to_bayesian_network().kernel(nodes) - network.kernel(nodes)).sum() < 0.03


def test_a_copy_in_words():
    fit = fit_network(COPY, counts="n")
    assert fit.equations() == [
        'sent ~ {"a": 0.5, "b": 0.3, "c": 0.2}',
        'heard follows sent ("a" gives "y", "b" gives "z", "c" gives "x") with chance 0.7, '
        "and is otherwise another by table(sent)",
    ]
    assert "one model among many" in str(fit) and "one model among many" in fit.to_dict()["note"]


def test_the_graph_is_marked_and_has_the_kinds():
    graph = fit_network(COPY | {"again": COPY["sent"]}, counts="n").to_networkx()
    assert set(graph.edges) == {("again", "heard"), ("again", "sent")}
    assert dict(graph.nodes(data="kind")) == {"again": "table", "heard": "copy", "sent": "function"}
    assert "one model among many" in graph.graph["note"]


def test_other_calls_take_the_fit():
    result = ff.discover(COPY, counts="n")
    assert ff.infer(result.database, models=[result.fit.model]).order() == result.order()


def test_no_time_is_an_error():
    with pytest.raises(ff.UndecidedError):
        fit_network(COPY, counts="n", time_limit=0)


def test_the_pictures(tmp_path):
    result = ff.discover(COPY, counts="n")
    for draw, word in (ff.draw.fit, "partial copy"), (ff.draw.order, "found"):
        texts = " ".join(text.get_text() for axes in draw(result).axes for text in axes.texts)
        assert word in texts and "proved" not in texts
    with pytest.raises(ff.InputError, match="time ran out"):
        ff.draw.fit(ff.discover(COPY, counts="n", time_limit=0))
