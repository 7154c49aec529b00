import itertools
import random
import runpy
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

import factored as ff
from factored import InputError, LimitError, draw
from factored.abstraction import Hypothesis, local_consistency
from factored.causal import Node
from factored.cli.main import main
from factored.draw.canvas.layers import layered
from factored.draw.canvas.sheet import RED, Box, label
from factored.gallery.hypotheses import faithful, hallucinated, ladder
from factored.gallery.life import game_of_life

ROOT = Path(__file__).parents[2]
TWO_BITS, THREE_BITS = ff.gallery.database("two-bits"), ff.gallery.database("three-bits")
ORDER = ff.infer(TWO_BITS)
F = ff.FactoredSet.product({"x": 2, "v": 2})
MARKUP = ["$x$", "<b>&", r"$\frac{$ [red]"]
LONG = ["rainfall in the previous calendar month (mm)", "W" * 120 + "1", "W" * 120 + "2"]


def texts(figure):
    return [text.get_text() for text in figure.axes[0].texts]


def count_boxes(figure, colour):
    patches = [patch for patch in figure.axes[0].patches if to_hex(patch.get_facecolor()) == colour]
    return sum(len(patch.get_path().to_polygons()) for patch in patches)


def marks_by_name(figure, mark):
    """Read a matrix as a person would: the names level with each mark, and above it."""
    placed = [(*text.get_position(), text.get_text(), text.get_ha()) for text in figure.axes[0].texts]
    found = set()
    for x, y, _, _ in (each for each in placed if each[2] == mark):
        rows = [text for _, level, text, align in placed if align == "right" and abs(level - y) < 2]
        above = [(level, text) for across, level, text, _ in placed if abs(across - x) < 0.01]
        found |= {(row, min(above)[1]) for row in rows}
    return found


def every_picture(names):
    a, b, c = names
    db = ff.Database(
        {a: [0, 1], b: names}, {c: lambda x, y: x ^ (y == b)}, [f"`{a}` _|_ `{c}`"], nonconstant=[c]
    )
    named = ff.FactoredSet.product({a: names, b: 2, c: [a, b]})
    low = ff.Circuit({a: 2}, {b: Node(lambda x: 0, [a]), "out": Node(lambda x, y: x, [a, b])})
    high = ff.Circuit({a: 2}, {c: Node(lambda x: x, [a]), "out": Node(lambda x, y: x, [a, c])})
    claim = Hypothesis(low, high, {c: b})
    return [
        lambda path: draw.order(ff.infer(db), path=path),
        lambda path: draw.order(
            ff.infer(db.with_rules([f"`{a}` _|_ `{a}`", f"not `{a}` _|_ `{a}`"])), path=path
        ),
        lambda path: draw.countermodel(ff.ask(db, f"`{b}` before `{a}`"), path=path),
        lambda path: draw.grid(named, given=range(5), path=path),
        lambda path: draw.histories(named, given=[0, 11], path=path),
        lambda path: draw.partition_lattice(names, marked={a: ff.Partition([names])}, path=path),
        lambda path: draw.hypothesis(claim, local_consistency(claim), path=path),
        lambda path: draw.light_cones(game_of_life(3), {a: (1, 1, 1), b: (0, 0, 0)}, path=path),
        lambda path: draw.factorizations(ff.factorizations([*names, 0]), path=path),
    ]


@pytest.mark.parametrize("picture", every_picture(MARKUP))
def test_names_stay_text(picture, tmp_path):
    path = tmp_path / "picture.svg"
    assert isinstance(picture(path), Figure)
    written = [element.text for element in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]
    assert any("$x$" in text for text in written)


@pytest.mark.parametrize("picture", every_picture(LONG))
def test_long_names_neither_overlap_nor_leave_the_page(picture):
    figure = picture(None)
    renderer = FigureCanvasAgg(figure).get_renderer()
    extents = [
        (text.get_window_extent(renderer).padded(-1), text.get_text()) for text in figure.axes[0].texts
    ]
    for extent, text in extents:
        assert figure.bbox.contains(*extent.min) and figure.bbox.contains(*extent.max), text
    for (first, one), (second, other) in itertools.combinations(extents, 2):
        assert not first.overlaps(second), (one, other)


def test_shortened_names_keep_their_ends_and_show_control_characters():
    assert label(LONG[1]) != label(LONG[2]) and label(LONG[1], 10, 1) == "WWWWW…WWW1"
    assert label("a\nb\0") == r"a\nb\x00"


def test_the_matrix_gives_each_pair_its_verdict():
    for result in ff.infer(THREE_BITS), ff.infer(THREE_BITS, max_points=4):
        figure = draw.order(result)
        for mark, verdict in zip("✓×?", ff.Verdict, strict=True):
            assert marks_by_name(figure, mark) == set(result.pairs(verdict))
    assert result.pairs("unknown") and any("vacuous" in text for text in texts(figure))


def test_pairs_that_were_not_asked_are_blank():
    figure = draw.order(ff.infer(THREE_BITS, pairs=[("X", "Y")]))
    assert "not asked" in texts(figure) and "Z" not in texts(figure) and not marks_by_name(figure, "×")
    assert "proved (0)" in texts(draw.order(ff.infer(ff.Database({"X": [0, 1]}))))


def test_vacuous_proofs_in_a_cycle_are_not_drawn_as_arrows(monkeypatch):
    monkeypatch.setattr(ORDER, "order", lambda: [("X", "Y"), ("Y", "X")])
    assert any("form a cycle" in text for text in texts(draw.order(ORDER)))


def test_an_inconsistent_database_shows_no_order():
    shown = texts(draw.order(ff.infer(TWO_BITS.with_rules(["X _|_ X", "not X _|_ X"]))))
    assert shown[0] == "The database is inconsistent" and "•  X not ⊥ X" in shown and "✓" not in shown


def test_a_countermodel_is_given_the_event_where_the_claim_fails():
    shown = texts(draw.countermodel(ff.ask(TWO_BITS, "X _|_ V | Y")))
    assert shown[0] == "X ⊥ V | Y: does not follow" and shown[2].startswith("Given Y")
    assert shown[shown.index("Y") + 1] == "history {}: constant" != shown[shown.index("X") + 1]
    assert texts(draw.countermodel(ORDER.before("X", "Y")))[0] == "X before Y: proved"
    assert texts(draw.countermodel(ff.ask(THREE_BITS, "Z before X", max_points=2)))[0].endswith("unknown")


def test_a_countermodel_with_many_variables_lists_all_histories():
    db = ff.Database({"X": [0, 1]}, {f"c{i}": "X" for i in range(15)}, nonconstant="all")
    assert {row for row, _ in marks_by_name(draw.countermodel(ff.ask(db, "c9 before X")), "●")} == {*db.names}


@pytest.mark.parametrize("given", [False, True])
def test_the_three_kinds_of_subject_give_one_picture(given):
    variables = {"X": lambda x: x, "Y": F.variable(lambda x, v: x ^ v)}
    circuit = ff.Circuit({"x": 2, "v": 2, "fixed": 1}, {"X": lambda x: x, "Y": lambda x, v: x ^ v})
    model = ff.Model(ff.FactoredSet(F.factors), lambda x, v: (x, x ^ v))
    subjects = [
        ((F, variables), {"given": [1, 2] if given else None}),
        ((circuit, ["X", "Y"]), {"given": {"Y": 1} if given else None}),
        ((model, ["X", "Y"]), {"given": {"Y": 1} if given else None, "database": TWO_BITS}),
    ]
    expected = {("X", "x"), ("X", "v")} if given else {("X", "x"), ("Y", "x"), ("Y", "v")}
    grids = set()
    for arguments, options in subjects:
        assert marks_by_name(draw.histories(*arguments, **options), "●") == expected
        shown = texts(draw.grid(*arguments, **options))
        grids.add(tuple(shown[shown.index("X") :]))
    assert len(grids) == 1


def test_each_point_is_in_its_own_cell():
    factored_set = ff.FactoredSet([ff.Partition(["ad", "bc"]), ff.Partition(["ac", "bd"])])
    cells = [text for text in draw.factorizations([factored_set]).axes[0].texts if text.get_text() in "abcd"]
    assert [text.get_text() for text in sorted(cells, key=lambda text: text.get_position()[::-1])] == [
        *"adcb"
    ]


def test_the_smallest_subjects():
    for each in *ff.factorizations(0), *ff.factorizations(1):
        assert texts(draw.grid(each, ff.Partition.indiscrete(len(each))))[1:3] == [
            "X",
            "history {}: constant",
        ]
        assert texts(draw.histories(each))[0] == "Histories"
    assert texts(draw.partition_lattice(0))[-1] == "∅"
    assert texts(draw.factorizations([])) == ["0 factorizations"]


def test_finer_partitions_are_higher():
    heights = {t.get_text(): -t.get_position()[1] for t in draw.partition_lattice(3).axes[0].texts}
    assert heights["0 1 2"] < heights["0 1 | 2"] == heights["0 2 | 1"] < heights["0 | 1 | 2"]
    assert "Finer ones are to the right" in texts(draw.partition_lattice(5))[1]


def test_only_failing_nodes_are_ringed():
    for claim, failing in (hallucinated(), 1), (faithful(), 0):
        figure = draw.hypothesis(claim, local_consistency(claim))
        rings = [patch for patch in figure.axes[0].patches if to_hex(patch.get_edgecolor()) == RED]
        assert texts(figure).count("fails") == failing and len(rings) == 3 * failing  # High, low and legend.


def test_no_edge_passes_through_a_node():
    generator = random.Random(0)
    for _ in range(20):
        sizes = {node: (generator.uniform(20, 90), generator.uniform(15, 50)) for node in range(14)}
        edges = [pair for pair in itertools.combinations(sizes, 2) if generator.random() < 0.2]
        layout = layered(sizes, edges, (0, 0))
        corners = [
            (b.x + dx, b.y + dy) for b in layout.boxes.values() for dx, dy in ((1, 1), (1, b.height - 1))
        ]
        for point in itertools.chain(*layout.routes):
            assert not any(inside(point, box) for box in layout.boxes.values())
        assert all(sum(inside(corner, box) for box in layout.boxes.values()) == 1 for corner in corners)
        for (a, b), route in zip(edges, layout.routes, strict=True):
            assert (route[0][1], route[-1][1]) == pytest.approx([layout.boxes[n].centre[1] for n in (a, b)])


def inside(point, box: Box):
    return 1e-6 < point[0] - box.x < box.width - 1e-6 and 0 < point[1] - box.y < box.height


def test_a_cone_narrows_to_its_cell():
    figure = draw.light_cones(game_of_life(7), {"red": (2, 2, 3)})
    assert count_boxes(figure, "#f2998c") == 25 + 9 + 1 + 1  # The last is in the legend.


def test_the_manual_has_the_pictures_that_its_script_makes(tmp_path):
    folder = ROOT / "docs" / "pictures"
    runpy.run_path(str(folder / "make.py"))["make"](tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {path.name for path in folder.glob("*.svg")}


@pytest.mark.parametrize(("name", "start"), [("a.svg", b"<?xml"), ("a.PNG", b"\x89PNG"), ("a.pdf", b"%PDF")])
def test_files_are_repeatable(name, start, tmp_path):
    draw.order(ORDER, path=(path := tmp_path / name))
    first = path.read_bytes()
    draw.order(ORDER, path=str(path))
    assert first.startswith(start) and path.read_bytes() == first and list(tmp_path.iterdir()) == [path]


def test_a_failed_write_loses_nothing(tmp_path, monkeypatch):
    def fail(self, target, **options):
        target.write_text("half")
        raise OSError(28, "No space left on device")

    (path := tmp_path / "a.svg").write_text("precious")
    monkeypatch.setattr(Figure, "savefig", fail)
    with pytest.raises(InputError, match="No space left"):
        draw.order(ORDER, path=path)
    assert path.read_text() == "precious" and list(tmp_path.iterdir()) == [path]


def test_figures_show_in_jupyter_without_pyplot():
    script = """
import sys, factored as ff
ff.draw.check_path("a.svg")
assert "matplotlib" not in sys.modules
from IPython.core.formatters import DisplayFormatter
assert "image/png" in DisplayFormatter().format(ff.draw.partition_lattice(2))[0]
assert "matplotlib.pyplot" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_without_matplotlib_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    for call in lambda: draw.check_path("a.svg"), lambda: draw.order(ORDER):
        with pytest.raises(ff.FactoredError, match="pip install matplotlib"):
            call()


MODEL = ff.Model(F, [0, 1, 3, 2])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: draw.check_path("order.jpg"), "must end in .svg, .png or .pdf"),
        (lambda: draw.check_path("no/such/order.svg"), "folder does not exist"),
        (lambda: draw.order(TWO_BITS), "expected the result of infer"),
        (lambda: draw.countermodel(ORDER), "expected an Answer"),
        (lambda: draw.grid(MODEL), "database="),
        (lambda: draw.grid(F, lambda x: [x]), "variable 'X': values must be hashable"),
        (lambda: draw.grid(TWO_BITS), "expected a FactoredSet, a Model or a Circuit"),
        (lambda: draw.grid(MODEL, "y", database=TWO_BITS), "did you mean 'Y'"),
        (lambda: draw.grid(MODEL, database=TWO_BITS, given={"Y": 2}), "Y: unknown value 2"),
        (lambda: draw.histories(MODEL, database=TWO_BITS, given="Y"), "a mapping from names to values"),
        (lambda: draw.partition_lattice(2, marked={"X": F.factors["x"]}), "'X' is not in the diagram"),
        (lambda: draw.hypothesis(faithful(), "rejected"), "Report"),
        (lambda: draw.light_cones(faithful().low, {}), "time, row, column"),
        (lambda: draw.light_cones(game_of_life(3), {"red": (9, 9, 9)}), "unknown node"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize(
    "call",
    [
        lambda: draw.grid(ff.FactoredSet.product([2] * 26)),
        lambda: draw.grid(ff.FactoredSet.product([2] * 10)),
        lambda: draw.grid(game_of_life(9)),
        lambda: draw.histories(game_of_life(13)),
        lambda: draw.partition_lattice(7),
        lambda: draw.hypothesis(ladder(160)),
        lambda: draw.factorizations(ff.factorizations(24)),
    ],
)
def test_too_much_to_read_is_refused_at_once(call):
    with pytest.raises(LimitError, match="picture's limit"):
        call()


@pytest.mark.parametrize(
    ("arguments", "count"), [("4", 4), ("1", 1), ("0", 1), ("12 --sample 3 --seed 0", 3)]
)
def test_the_factorizations_command_draws_what_it_prints(arguments, count, tmp_path):
    command, path = ["factorizations", *arguments.split()], tmp_path / "f.svg"
    result = CliRunner().invoke(main, [*command, "--plot", str(path)])
    assert result.output == CliRunner().invoke(main, command).output
    assert f">{count} factorization" in path.read_text("utf-8")


@pytest.mark.parametrize(("arguments", "message"), [("12", "use --limit"), ("4 --count", "not a count")])
def test_the_factorizations_command_refuses_what_it_cannot_draw(arguments, message, tmp_path):
    result = CliRunner().invoke(
        main, ["factorizations", *arguments.split(), "--plot", str(tmp_path / "f.svg")]
    )
    assert result.exit_code == 2 and message in result.output and not list(tmp_path.iterdir())
