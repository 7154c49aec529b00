import factored as ff
from factored import draw
from factored.draw.canvas.sheet import AMBER
from tests.draw.test_pictures import count_boxes, marks_by_name, texts
from tests.inference.evidence.databases import noisy_path

COLLIDER = ff.Database(dict.fromkeys("ABC", 2), {}, ["A _|_ B"], ["A _|_ C", "B _|_ C"])


def test_never_before_is_marked_only_where_nothing_plainer_shows_it():
    result = ff.infer(COLLIDER)
    figure = draw.order(result)
    assert marks_by_name(figure, "⊘") == {("C", "A"), ("C", "B")}
    assert marks_by_name(figure, "×") == set(result.pairs("refuted")) - {("C", "A"), ("C", "B")}
    assert "proved never before (2)" in texts(figure)
    assert not marks_by_name(draw.order(ff.infer(ff.gallery.database("three-bits"))), "⊘")


def test_a_variable_with_no_arrow_is_shown_beside_the_graph():
    shown = texts(draw.order(ff.infer(ff.gallery.database("two-bits"))))
    assert shown[1:5] == ["X", "Y", "With no arrow:", "V"]


def test_the_word_for_proved_pairs_is_the_result_s_own(monkeypatch):
    result = ff.infer(COLLIDER)
    monkeypatch.setattr(result, "proved_word", "found")
    shown = texts(draw.order(result))
    assert "found (0)" in shown and not any("proved" in text for text in shown)


def test_a_large_order_names_noise_in_the_boxes_and_makes_no_answers(monkeypatch):
    result = ff.infer(noisy_path(14), conflicts=5000)
    monkeypatch.setattr(result, "_answer", None)
    shown = texts(draw.order(result))
    assert all(shown[shown.index(f"X{i}") + 1] == f"after N{i}" for i in range(1, 14))
    assert shown.count("N5") == 2, "as a row and a column of the matrix, and not as a box"


def test_a_network_countermodel_is_a_graph_of_equations():
    names = [f"X{i}" for i in range(25)]
    db = ff.Database(dict.fromkeys(names, 2), {"D": "X0 ^ X1"}, ["X0 _|_ X2"], nonconstant=names)
    nodes = [(name, 2, [], [[0, 1]]) for name in names if name != "X1"]
    model = ff.NetworkModel([*nodes, ("X1", 2, ["X0", "X2"], [[0, 1]] * 4)])
    figure = draw.countermodel(ff.ask(db, "D before X0", models=[model]))
    shown = texts(figure)
    assert shown[shown.index("D") + 1] == "= X0 xor X1" and "X9" not in shown
    assert any(text.startswith("The factor X1") for text in shown)
    assert count_boxes(figure, AMBER) == 2, "the node, and the legend"
