"""The certificates in proofs/, and the search that found the new theorems."""

import json
import re
import runpy
from pathlib import Path

import pytest

import factored as ff
from factored.gallery import database
from tests.inference.prover.naive import Model, holds

ROOT = Path(__file__).parents[3]
PROOFS = ROOT / "proofs"
NEW = sorted(path.stem for path in PROOFS.glob("*.toml"))
PAPER = {
    "two-bits": {"X before Y"},
    "three-bits": {"X before Y", "V before Y", "X before Z", "Y before Z", "V before Z"},
}
COLUMNS = {
    name: [sum(outcome >> 2 - "XYZ".index(bit) for bit in name) % 2 for outcome in range(8)]
    for name in ("X", "Y", "Z", "XY", "XZ", "YZ")
}


def check(folder, name):
    if name in PAPER:
        checked = ff.verify(folder / f"{name}.json", database=database(name))
        assert {claim for claim in checked.proved if "never" not in claim} == PAPER[name]
    else:
        checked = ff.verify(folder / f"{name}.json", database=ff.load_database(PROOFS / f"{name}.toml"))
        assert (checked.proved, checked.refuted) == (("X before Y",), ("X ⊥ XY",))
    assert checked.consistent


def test_every_stored_certificate_stands():
    assert {path.stem for path in PROOFS.glob("*.json")} == {*PAPER, *NEW}
    for name in (*PAPER, *NEW):
        check(PROOFS, name)


def test_the_certificates_can_be_written_again(tmp_path):
    runpy.run_path(str(PROOFS / "regenerate.py"))["main"](tmp_path)
    for name in (*PAPER, *NEW):
        check(tmp_path, name)


@pytest.mark.parametrize("name", NEW)
def test_a_new_theorem_is_new_needs_each_rule_and_is_on_its_page(name):
    (entry,) = json.loads((PROOFS / f"{name}.json").read_text(encoding="utf-8"))["models"]
    model = Model(tuple(entry["sizes"]), tuple(entry["outcomes"]))
    assert holds(model, COLUMNS, ["X"], "before", ["Y"])
    assert holds(model, COLUMNS, ["X"], "not _|_", ["XY"])
    theorem = ff.load_database(PROOFS / f"{name}.toml")
    page = (PROOFS / "new-theorems.md").read_text(encoding="utf-8").partition(f"\n## {name}\n")[2]
    for rule in theorem.rules:
        assert str(rule) in page.partition("\n## ")[0]
        others = theorem.with_rules(other for other in theorem.rules if other != rule)
        assert ff.ask(others, "X before Y", conflicts=20_000).verdict == "refuted"


def test_the_search_finds_them_and_lists_what_it_leaves_unknown(capsys, monkeypatch):
    monkeypatch.setattr("sys.argv", ["new_theorems.py", "--xors", "XZ"])
    runpy.run_path(str(ROOT / "examples" / "new_theorems.py"), run_name="__main__")
    output = capsys.readouterr().out
    listed = [line.strip() for line in output.splitlines() if line.startswith("  ")]
    found = [set(line.split(";  ")) for line in listed if not line.startswith("unknown")]
    for name in ("collider", "screened-by-xor"):
        assert set(map(str, ff.load_database(PROOFS / f"{name}.toml").rules)) in found
    counts = [tuple(map(int, pair)) for pair in re.findall(r"(\d+) new, (\d+) unknown", output)]
    assert counts == [(0, 0), (0, 0), (0, 0), (len(found), len(listed) - len(found))]
