"""Network models in certificates."""

import copy

import pytest

import factored as ff

XOR = [[0], [1], [1], [0]]
NODES = [
    {"name": "X", "size": 2, "parents": [], "rows": [[0, 1]]},
    {"name": "noise", "size": 2, "parents": [], "rows": [[0, 1]]},
    {"name": "Y", "size": 2, "parents": ["X", "noise"], "rows": XOR},
    {"name": "Z", "size": 2, "parents": ["Y"], "rows": [[0, 1], [0, 1]]},
]
DATABASE = {
    "variables": {"X": [0, 1], "Y": [0, 1], "Z": [0, 1]},
    "derived": {"V": "X ^ Y"},
    "rules": {"orthogonal": ["X _|_ V", "X _|_ Z | Y"], "not_orthogonal": ["X _|_ Z", "V _|_ V"]},
}
EXAMPLE = {
    "format": 2,
    "database": DATABASE,
    "variables": ["X", "Y", "Z"],
    "models": [{"nodes": NODES}],
    "refuted": [{"claim": "Z before Y", "model": 0}],
}


def with_node(position, **entries):
    certificate = copy.deepcopy(EXAMPLE)
    certificate["models"][0]["nodes"][position].update(entries)
    return certificate


def test_a_model_that_its_graph_settles_needs_no_random_weights():
    checked = ff.verify(EXAMPLE, database=ff.Database.from_dict(DATABASE))
    assert (checked.consistent, checked.refuted, checked.is_randomised) == (True, ("Z before Y",), False)
    assert "random" not in str(checked)


def test_the_use_of_random_weights_is_reported():
    # Given X = 0, Y is not read at all, which the graph does not show.
    certificate = with_node(3, parents=["X", "Y"], rows=[[0], [0], [0, 1], [0, 1]])
    certificate["database"]["rules"] = {"orthogonal": ["Y _|_ Z | X = 0"]}
    checked = ff.verify(certificate)
    assert checked.is_randomised
    assert "below 2^-100" in str(checked)


TAMPERED = {
    "a row made a factor": (with_node(2, rows=[[0, 1], *XOR[1:]]), "breaks the rule 'X ⊥ V'"),
    "another gate": (with_node(2, rows=[[0], [0], [0], [1]]), "breaks the rule 'X ⊥ V'"),
    "a further edge": (with_node(3, parents=["X", "Y"], rows=[[0, 1]] * 4), "breaks the rule 'X ⊥ Z"),
    "an edge dropped": (with_node(3, parents=[], rows=[[0, 1]]), "breaks the rule 'X not ⊥ Z'"),
    "constant noise": (with_node(1, rows=[[0]]), "breaks the rule 'V not ⊥ V'"),
    "a parent that comes later": (with_node(2, parents=["X", "Z"]), "model 0: .*'Z'"),
    "a row missing": (with_node(2, rows=XOR[1:]), "model 0: .*row"),
    "an empty row": (with_node(3, rows=[[], [0, 1]]), "model 0: "),
    "a value twice in a row": (with_node(3, rows=[[0, 0], [0, 1]]), "model 0: "),
    "a value past the size": (with_node(3, rows=[[0, 2], [0, 1]]), "model 0: "),
    "a value that counts from the end": (with_node(3, rows=[[0, -1], [0, 1]]), "model 0: "),
    "a variable of another size": (with_node(3, size=3), "model 0: .*'Z'"),
    "a variable without a node": (with_node(3, name="W"), "no node for the variable 'Z'"),
    "a node twice": (with_node(3, name="Y"), "model 0: "),
    "a remark in a node": (with_node(0, shows="Y before X"), "model 0: "),
    "both kinds of model at once": (EXAMPLE | {"models": [{"nodes": NODES, "sizes": [2]}]}, "model 0: "),
    "an outcome that is excluded": (
        EXAMPLE | {"database": DATABASE | {"space": {"where": "Z <= Y"}}},
        "excludes",
    ),
    "a claim that holds": (EXAMPLE | {"refuted": [{"claim": "X before Z", "model": 0}]}, "holds in model 0"),
}


@pytest.mark.parametrize(("certificate", "cause"), TAMPERED.values(), ids=TAMPERED)
def test_tampering_is_rejected_with_its_cause(certificate, cause):
    with pytest.raises(ff.CertificateError, match=cause):
        ff.verify(certificate)


def test_a_hidden_node_cannot_stand_in_for_a_derived_variable():
    certificate = with_node(2, parents=["X"], rows=[[0, 1], [0, 1]])
    certificate["models"][0]["nodes"][1]["name"] = "V"
    with pytest.raises(ff.CertificateError):
        ff.verify(certificate)


def test_the_model_must_satisfy_the_rules_of_a_given_database_whatever_its_order_of_values():
    turned = DATABASE | {"variables": {"Z": [1, 0], "Y": [1, 0], "X": [0, 1]}}
    certificate = with_node(3, rows=[[0], [0, 1]])
    assert ff.verify(certificate, database=ff.Database.from_dict(turned))
    stricter = turned | {"rules": {"not_orthogonal": ["Z _|_ Z | Y = 0"]}}
    with pytest.raises(ff.CertificateError, match="the given database: model 0: a model breaks"):
        ff.verify(certificate, database=ff.Database.from_dict(stricter))
