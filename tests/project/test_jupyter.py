"""Results show as tables, in which users' names stay text."""

from xml.etree import ElementTree

import pytest

import factored as ff
from factored import abstraction, axioms
from factored.base.html import MAX_ROWS, Cells, Displayable

A, B = "<b>&amp;", "$x$ [red]"


def network(last_row=("1/2", "1/2")):
    tables = {A: ["1/2", "1/2"], B: [[1, 0], last_row]}
    return ff.BayesianNetwork({A: [A, B], B: 2}, parents={B: [A]}, tables=tables)


def summary():
    return abstraction.Abstraction(network(), network((0, 1)))


def hypothesis():
    def copy(parent):
        return ff.causal.Node(lambda value: value, [parent])

    low = ff.Circuit({A: 2}, {B: copy(A), "twin": copy(A), "out": ff.causal.Node(min, [B, "twin"])})
    return abstraction.Hypothesis(low, ff.Circuit({A: 2}, {B: copy(A), "out": copy(B)}))


def database(*more):
    rules = [{"rule": f"`{A}` _|_ V", "note": B}, *more]
    return ff.Database({A: [0, 1], B: [0, 1]}, {"V": f"`{A}` ^ `{B}`"}, orthogonal=rules, nonconstant="all")


def product(size=2):
    return ff.FactoredSet.product({A: size, B: [A, B]})


def discovery():
    return ff.discover({A: [0, 0, 1, 1], B: [0, 1, 0, 1], "n": [56_000, 14_000, 6_000, 24_000]}, counts="n")


RESULTS = {
    "FactoredSet": product,
    "FactoredSet, large": lambda: product(10**6),
    "HistoryExplanation": lambda: product().explain_history(product().factors[A]),
    "Database": database,
    "Model": lambda: ff.Model(product(), [A, B, A, B]),
    "Inference": lambda: ff.infer(database()),
    "Inference, inconsistent": lambda: ff.infer(database(f"`{A}` _|_ `{B}`")),
    "Conflict": lambda: ff.infer(database(f"`{A}` _|_ `{B}`")).conflict,
    "Answer": lambda: ff.infer(database()).before(B, A),
    "Explanation": lambda: ff.explain(database(), A, B),
    "Verification": lambda: ff.verify(ff.infer(database()).certificate),
    "Discovery": discovery,
    "Fit": lambda: discovery().fit,
    "WeighedAnswer": lambda: discovery().before(A, B),
    "Observation": lambda: ff.sets.observes(product(), list(product().factors.values()), [0], world=[]),
    "ProductDistribution": lambda: ff.sets.ProductDistribution.uniform(product()),
    "AxiomReport": lambda: ff.check_axioms([(A, [B, "c"])]),
    "Structure": lambda: axioms.closure([(A, B)]),
    "Implication": lambda: axioms.implies([(A, [B, "c"])], (A, B)),
    "Implication, refuted": lambda: axioms.implies([(A, B)], (A, "c")),
    "BayesianNetwork": network,
    "Marginal": lambda: network().query([A, B]),
    "Abstraction": summary,
    "WorstCase": lambda: abstraction.abstraction_error(summary()),
    "BestAlpha": lambda: abstraction.best_alpha(network(), network((0, 1))),
    "Hypothesis": hypothesis,
    "Report": lambda: abstraction.interchange(hypothesis()),
    "Ranking": lambda: abstraction.search_alignments(hypothesis(), {B: [B, "twin"]}),
}


def parsed(result):
    page = ElementTree.fromstring(result._repr_html_())
    assert {element.tag for element in page.iter()} <= {"div", "table", "thead", "tbody", "tr", "th", "td"}
    assert {"tex2jax_ignore", "mathjax_ignore"} <= set(page.get("class").split())
    return page


def cells(page):
    return [[cell.text or "" for cell in row] for row in page.iter("tr")]


@pytest.mark.parametrize("kind", RESULTS)
def test_names_stay_text(kind):
    result = RESULTS[kind]()
    assert type(result).__name__ == kind.split(",")[0]
    text = "".join(parsed(result).itertext())
    assert B in text
    assert (A in text) == (kind != "Ranking")


def test_a_table_has_the_cells_that_print_shows():
    marginal = network().query(A)
    assert cells(parsed(marginal)) == [[A, "P"], [A, "1/2"], [B, "1/2"]]
    comparison = abstraction.compare(hypothesis())
    assert [" ".join(row).split() for row in cells(parsed(comparison))] == [
        line.split() for line in str(comparison).splitlines()
    ]


def test_an_inference_keeps_the_three_verdicts_apart():
    two_bits = ff.gallery.database("two-bits")
    assert cells(parsed(ff.infer(two_bits, max_points=2)))[:2] == [
        ["variable", "is before", "need not be before", "unknown whether before", "is never before"],
        ["X", "Y", "", "V", ""],
    ]
    assert cells(parsed(ff.infer(two_bits)))[1] == ["X", "Y", "V", "", ""]


def test_a_large_model_shows_its_first_points():
    page = parsed(ff.Model(product(MAX_ROWS), range(2 * MAX_ROWS)))
    assert cells(page)[:3] == [[A, B, "outcome"], ["0", A, "0"], ["0", B, "1"]]
    assert f"and {MAX_ROWS} more points" in page.itertext()


class Shown(Displayable):
    def __init__(self, *parts):
        self._parts = lambda: parts


def test_control_characters_are_spelt_out():
    result = Shown("a\nb", Shown(Cells([], [["\x1b[31m"]])))
    assert str(result) == "a\\nb\n\\x1b[31m"
    assert "".join(parsed(result).itertext()).split() == ["a\\nb", "\\x1b[31m"]


def test_a_long_table_is_cut_in_html_alone():
    result = Shown(Cells(["n"], list(zip(range(MAX_ROWS + 3)))))
    assert len(cells(parsed(result))) == 1 + MAX_ROWS
    assert "and 3 more rows" in result._repr_html_()
    assert len(str(result).splitlines()) == 1 + MAX_ROWS + 3


def test_indents_are_margins_and_a_column_of_bars_is_a_line():
    page = parsed(Shown("  deep", Cells([], [["item"]], indent=2), Cells(["a", "|", "b"], [["|", "|", 1]])))
    assert [(line.text, "margin-left: 1.5em" in line.get("style")) for line in page.findall("div")] == [
        ("deep", True),
        ("item", True),
    ]
    assert cells(page) == [["a", "", "b"], ["|", "", "1"]]
