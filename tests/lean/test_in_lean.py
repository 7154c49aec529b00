"""Lean and the Python checker agree. `make proofs` runs these tests; without it they are skipped."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from random import Random

import pytest

import factored as ff
from factored.checker.laws import LAWS, is_instance
from factored.checker.migration import stored_database, upgraded
from factored.lean import export
from factored.lean.evidence import proof_evidence
from factored.lean.spelling import identifiers
from factored.lean.theorems import translate
from tests.checker import test_tampering, test_windows
from tests.inference.prover.test_checker_laws import AT_SPLITS, clauses_to_offer, small_instances, small_world
from tests.lean.samples import random_certificates, wide_certificate, with_awkward_text

LAKE = os.environ.get("FACTORED_LAKE")
PACKAGE = Path(__file__).parents[2] / "proofs" / "lean"
STANDARD = {"propext", "Classical.choice", "Quot.sound"}

pytestmark = pytest.mark.skipif(not LAKE, reason="`make proofs` runs these, with Lean")


def lean(*arguments):
    """Run Lean with the built library."""
    command = [LAKE, "env", "lean", *arguments]
    return subprocess.run(command, cwd=PACKAGE, capture_output=True, encoding="utf-8", check=False)


@pytest.fixture
def run(tmp_path):
    def run_source(source):
        (tmp_path / "Test.lean").write_text(source, encoding="utf-8")
        done = lean(tmp_path / "Test.lean")
        errors = re.findall(r"(?m)^\S+: error.*", done.stdout)
        assert [error for error in errors if "the certificate is rejected" not in error] == []
        assert done.returncode == bool(errors), done.stderr
        return done.stdout

    return run_source


@pytest.fixture
def axioms(run):
    def of_theorems(files):
        """Check theorem files in one run, and return the axioms of each theorem."""
        bodies = [file.text.replace("import Factored\n", "", 1) for file in files]
        printed = re.findall(
            r"'(\S+)' depends on axioms: \[([^]]*)\]", run("import Factored\n" + "".join(bodies))
        )
        assert [name for name, _ in printed] == [name for file in files for name, _ in file.theorems]
        return {name: set(re.split(r",\s+", listed)) for name, listed in printed}

    return of_theorems


def test_a_seeded_sample_is_accepted_and_only_compiled_theorems_add_an_axiom(axioms):
    certificates = [certificate for seed in range(10) for certificate in random_certificates(seed)]
    certificates += [wide_certificate(0, size=24, is_consistent=verdict) for verdict in (True, False)]
    files = [export(c, name=f"Case{n}", compiled=True if n % 8 else None) for n, c in enumerate(certificates)]
    for name, used in axioms(files).items():
        is_compiled = any(name in file.compiled for file in files)
        assert ["native_decide" in axiom for axiom in used - STANDARD] == ([True] if is_compiled else []), (
            name
        )
    kinds = {name.rpartition(".")[2] for file in files for name, _ in file.theorems}
    assert kinds == {"proved", "refuted", "consistent", "inconsistent"}
    statements = "".join(file.text for file in files)
    assert [relation for relation in ff.Relation if f"{relation} " not in statements] == []


def test_names_and_values_that_look_like_lean_stay_text(axioms):
    found = axioms([export(with_awkward_text(), name="awkward", compiled=False)])
    assert found["Theorems.Awkward.proved"] == STANDARD == set().union(*found.values())


def test_no_keyword_of_lean_is_written_as_a_plain_name(run):
    source = "import Factored\nopen Lean Factored\nrun_meta IO.println <| toJson "
    tokens = json.loads(run(source + "(Parser.getTokenTable (← getEnv)).values"))
    assert "theorem" in tokens
    assert set(tokens).isdisjoint(identifiers(tokens).values())


def test_both_checkers_reject_the_same_tampered_certificates(axioms):
    # Lean never sees faults of form, such as a misspelt key, and it does not read hints.
    of_logic = re.compile("by [a-z]+$|do not prove|breaks the rule|holds in model|no rule|not in|do not fit")
    tampered = {
        title: certificate
        for title, (certificate, cause) in (test_tampering.TAMPERED | test_windows.TAMPERED).items()
        if of_logic.search(cause) and "hint" not in title
    }
    for example in (test_tampering.EXAMPLE, test_windows.EXAMPLE):
        for position in range(5):
            steps = [{k: v for k, v in step.items() if k != "using"} for step in example["steps"]]
            del steps[position]
            tampered[f"format {example['format']} without step {position}"] = example | {"steps": steps}
    untouched = {"format 1": test_tampering.EXAMPLE, "format 2": test_windows.EXAMPLE}
    cases = tampered | untouched
    files = {title: translate(cases[title], name=f"Case{n}", compiled=False) for n, title in enumerate(cases)}
    used = axioms(files.values())
    by_lean = {title for title in cases if any("sorryAx" in used[name] for name, _ in files[title].theorems)}
    assert by_lean == {title for title in cases if not is_verified(cases[title])} == set(tampered)
    assert len(tampered) > 40


def is_verified(certificate):
    try:
        return bool(ff.verify(certificate))
    except ff.CertificateError:
        return False


def law_cases(law, random):
    """Return instances of a law on four outcomes, and the same with one literal dropped or negated."""
    atoms, _ = small_world()
    if law in AT_SPLITS:
        instances = list(small_instances(law).items())
    else:
        offered = map(frozenset, clauses_to_offer(atoms, law))
        instances = [(clause, ()) for clause in offered if is_instance(atoms, law, [], clause)]
    cases = []
    for clause, at in random.sample(instances, min(len(instances), 30)):
        cases += [(clause, at), *((clause - {x}, at) for x in clause)]
        cases += [(clause - {x} | {-x}, at) for x in clause]
    return cases


def one_step(law, clause, at):
    """Return a certificate of one step, which lists only the atoms that it needs."""
    meanings, numbers, listed = small_world()[0].meanings, {}, []

    def renumbered(literal):
        if abs(literal) not in numbers:
            kind, meaning = meanings[abs(literal)]
            written = {"occurs": "{:x}".format, "varies": hexadecimal, "some": renumbered_all}[kind](meaning)
            listed.append({kind: written})
            numbers[abs(literal)] = len(listed)
        return numbers[literal] if literal > 0 else -numbers[-literal]

    def renumbered_all(literals):
        return list(map(renumbered, literals))

    def hexadecimal(split):
        return [f"{block:x}" for block in split]

    step = {"clause": renumbered_all(clause), "by": law} | ({"at": list(map(hexadecimal, at))} if at else {})
    database = {"variables": {"X": [0, 1, 2, 3]}}
    return upgraded(
        {"format": 1, "database": database, "atoms": listed, "steps": [step], "proved": ["X weakly before X"]}
    )


def test_lean_accepts_each_law_where_python_does_and_neither_accepts_a_false_clause(run, tmp_path):
    random = Random(0)
    cases = [(law, clause, at) for law in LAWS for clause, at in law_cases(law, random)]
    certificates = [one_step(*case) for case in cases]
    database = stored_database(certificates[0])
    lines = [proof_evidence(certificate, database).text.replace("\n", "") for certificate in certificates]
    (tmp_path / "cases").write_text("\n".join(lines), encoding="utf-8")
    printed = run(
        f"""import Factored
open Factored Checker
def X : Variable := .declared 0 [0, 1, 2, 3]
def D : Database := {{ declared := [X], rules := [] }}
def finding : Finding := .proved [⟪X weakly before X⟫]
#eval do
  for text in ← IO.FS.lines {json.dumps(str(tmp_path / "cases"), ensure_ascii=False)} do
    IO.println (passes (obligations D finding (Tactic.evidence D finding text)))
"""
    )
    truth, seen = small_world()[1], set()
    for case, certificate, verdict in zip(cases, certificates, printed.split(), strict=True):
        law, clause, _ = case
        by_python, by_lean = is_verified(certificate), verdict == "true"
        assert by_lean or not by_python, certificate
        assert not (by_lean and truth.counterexample(clause)), certificate
        seen.add((law, by_python, by_lean))
    assert {(law, verdict, verdict) for law in LAWS for verdict in (True, False)} <= seen


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("theorem unfinished : False := sorry", "unfinished rests on sorryAx"),
        ("axiom leap : False", "leap rests on leap"),
        ("theorem compiled : 2 + 2 = 4 := by native_decide", "compiled rests on compiled._native"),
    ],
)
def test_the_audit_fails_on_a_further_axiom(tmp_path, source, cause):
    shutil.copy(PACKAGE / "lean-toolchain", tmp_path)
    (tmp_path / "lakefile.toml").write_bytes((PACKAGE / "lakefile.toml").read_bytes())
    (tmp_path / "Theorems").mkdir()
    (tmp_path / "Factored.lean").write_text("", encoding="utf-8")
    (tmp_path / "Theorems" / "Bad.lean").write_text(source, encoding="utf-8")
    subprocess.run([LAKE, "build", "Factored", "Theorems"], cwd=tmp_path, capture_output=True, check=True)
    command = [LAKE, "env", "lean", "--run", PACKAGE / "Audit.lean"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 1
    assert cause in done.stderr
