"""`verify` rejects whatever does not show what it claims."""

import copy
import json
import subprocess
import sys
from pathlib import Path

import pytest

import factored as ff
from factored.checker.laws import LAWS
from tests.inference.prover.instances import random_models
from tests.inference.prover.naive import Truth, all_models

FIRST_FORMAT = Path(__file__).parent / "format-1"
BITS = {"X": [0, 1], "Y": [0, 1]}
RULES = {"orthogonal": ["X _|_ V"], "not_orthogonal": ["V _|_ V"]}

# Example 1, written out here so that these tests do not hang on the prover's choices.
EXAMPLE = {
    "format": 1,
    "database": {"variables": BITS, "derived": {"V": "X ^ Y"}, "rules": RULES},
    "proved": ["X before Y"],
    "refuted": [{"claim": "V before Y", "model": 1}],
    "models": [{"sizes": [2, 2], "outcomes": [0, 1, 3, 2]}, {"sizes": [2], "outcomes": [0, 1]}],
    "atoms": [
        {"varies": ["3", "c"]},  # 1: X
        {"varies": ["5", "a"]},  # 2: Y
        {"varies": ["6", "9"]},  # 3: V
        {"some": [1, 3]},  # 4: X and V are tied
        {"some": [3]},  # 5: V is not constant
        {"some": [1, -2]},  # 6: X beyond Y
        {"some": [2, -1]},  # 7: Y beyond X
    ],
    "steps": [
        {"clause": [-4], "by": "rule", "rule": "X ⊥ V"},
        {"clause": [5], "by": "rule", "rule": "V not ⊥ V"},
        {"clause": [-1, 2, 3], "by": "closure"},
        {"clause": [-3, 1, 2], "by": "closure"},
        {"clause": [-1, -3, 4], "by": "witness"},
        {"clause": [-2, 1, 7], "by": "witness"},
        {"clause": [-6], "by": "discharge", "demand": 6},
        {"clause": [-5, 7], "by": "discharge", "demand": 5},
    ],
}


def example(**changes):
    return copy.deepcopy(EXAMPLE) | changes


def with_step(**step):
    return example(steps=[*EXAMPLE["steps"], step])


def with_rules(**rules):
    return example(database=EXAMPLE["database"] | {"rules": rules})


def with_atom(atom):
    return example(atoms=[*EXAMPLE["atoms"], atom])


def with_model(sizes, outcomes):
    return example(models=[{"sizes": sizes, "outcomes": outcomes}, EXAMPLE["models"][1]])


def test_the_untouched_certificate_stands(tmp_path):
    ff.Certificate(EXAMPLE).save(tmp_path / "example.json")
    checked = ff.verify(tmp_path / "example.json")
    assert checked == ff.verify(EXAMPLE)
    assert (checked.consistent, checked.proved, checked.refuted) == (True, ("X before Y",), ("V before Y",))
    assert checked.rules == ("X ⊥ V", "V not ⊥ V")


def test_a_proof_with_no_model_is_said_to_be_possibly_vacuous():
    checked = ff.verify(example(models=[], refuted=[]))
    assert checked.consistent is None
    assert "vacuous" in str(checked)


TAMPERED = {
    "a false closure": (with_step(clause=[-1, 2], by="closure"), "step 9: .* by closure"),
    "a false witness": (with_step(clause=[-1, 4], by="witness"), "by witness"),
    "a law under another name": (with_step(clause=[-1, 2, 3], by="cover"), "by cover"),
    "a law that does not exist": (with_step(clause=[7], by="intuition"), "no law 'intuition'"),
    "a law at too few splits": (with_step(clause=[4], by="support", at=[["3", "c"]]), "by support"),
    "a false propagation": (with_step(clause=[-1], by="propagation"), "by propagation"),
    "the empty clause": (with_step(clause=[], by="propagation"), "by propagation"),
    "a rule with the wrong clause": (with_step(clause=[4], by="rule", rule="X ⊥ V"), "by rule"),
    "a rule of another database": (with_step(clause=[-4], by="rule", rule="X ⊥ Y"), "no rule 'X ⊥ Y'"),
    "the orthogonality dropped": (with_rules(not_orthogonal=["V _|_ V"]), "no rule 'X ⊥ V'"),
    "the non-orthogonality dropped": (with_rules(orthogonal=["X _|_ V"]), "no rule 'V not ⊥ V'"),
    "a rule negated": (with_rules(not_orthogonal=["X _|_ V", "V _|_ V"]), "no rule 'X ⊥ V'"),
    "a variable redefined": (example(database=EXAMPLE["database"] | {"derived": {"V": "X & Y"}}), "by rule"),
    "steps out of order": (example(steps=EXAMPLE["steps"][::-1]), "step 1: "),
    "a discharge with a local literal": (with_step(clause=[-5, 3], by="discharge", demand=5), "by discharge"),
    "a discharge without its demand": (with_step(clause=[], by="discharge", demand=6), "by discharge"),
    "a discharge of a demand that holds": (with_step(clause=[-5], by="discharge", demand=5), "by discharge"),
    "a discharge that asserts its demand": (with_step(clause=[6], by="discharge", demand=-6), "by discharge"),
    "a discharge of no demand": (with_step(clause=[-1], by="discharge", demand=1), "by discharge"),
    "a pattern with no positive literal": (with_atom({"some": [-1]}), "atom 8 is malformed"),
    "an empty pattern": (with_atom({"some": []}), "atom 8 is malformed"),
    "a pattern of global atoms": (with_atom({"some": [1, 4]}), "atom 8 is malformed"),
    "a pattern of itself": (with_atom({"some": [8]}), "no atom 8"),
    "overlapping blocks": (with_atom({"varies": ["3", "6"]}), "disjoint"),
    "a repeated block": (with_atom({"varies": ["3", "3"]}), "disjoint"),
    "an event past the outcomes": (with_atom({"occurs": "10"}), "no event"),
    "a negative event": (with_atom({"occurs": "-1"}), "hexadecimal"),
    "an atom that is not listed": (with_step(clause=[-8, 8], by="propagation"), "no atom 8"),
    "true as a literal": (with_step(clause=[True, -1], by="propagation"), "expected a literal"),
    "a false inconsistency": (example(inconsistent=True), "do not prove that the rules have no model"),
    "a model that breaks the orthogonality": (with_model([2, 2], [0, 1, 2, 3]), "breaks the rule 'X ⊥ V'"),
    "a model that breaks the other rule": (with_model([], [0]), "breaks the rule 'V not ⊥ V'"),
    "a model of another shape": (with_model([4], [0, 1, 3, 2]), "breaks the rule 'X ⊥ V'"),
    "a model with a point missing": (with_model([2, 2], [0, 1, 3]), "do not fit"),
    "a model with negative sizes": (with_model([-2, -2], [0, 1, 3, 2]), "do not fit"),
    "a model with no point": (with_model([0], []), "do not fit"),
    "a model past the outcomes": (with_model([2], [0, 4]), "outside the sample space"),
    "a model that counts from the end": (with_model([2], [0, -3]), "outside the sample space"),
    "a model that refutes nothing": (
        example(refuted=[{"claim": "V before Y", "model": 0}]),
        "holds in model 0",
    ),
    "a model that is not there": (example(refuted=[{"claim": "V before Y", "model": -1}]), "no model -1"),
    "a misspelt key": (example(proven=["Y before X"]), "unknown key 'proven'"),
    "a later format": (example(format=3), "format 3"),
    "no claim": (example(proved=[], refuted=[], models=[]), "claims nothing"),
}


@pytest.mark.parametrize(("certificate", "cause"), TAMPERED.values(), ids=TAMPERED)
def test_tampering_is_rejected_with_its_cause(certificate, cause):
    with pytest.raises(ff.CertificateError, match=cause):
        ff.verify(certificate)


@pytest.mark.parametrize(
    "claim",
    [
        "Y before X",
        "V before Y",
        "X before X",
        "Y weakly before X",
        "X never before Y",
        "X same history as Y",
        "X before Y | V = 0",
        "X _|_ Y",
        "X not _|_ Y",
        "X not _|_ V",
        "X not _|_ Y | X",
        "X _|_ V | Y",
    ],
)
def test_another_conclusion_is_rejected(claim):
    with pytest.raises(ff.CertificateError, match="do not prove"):
        ff.verify(example(proved=["X before Y", claim]))


@pytest.mark.parametrize("position", range(len(EXAMPLE["steps"])))
def test_every_step_is_needed(position):
    certificate = example()
    del certificate["steps"][position]
    with pytest.raises(ff.CertificateError):
        ff.verify(certificate)


@pytest.mark.parametrize(
    ("database", "cause"),
    [
        (ff.Database(BITS, {"V": "X ^ Y"}, ["X _|_ V"]), "lacks the rule 'V not ⊥ V'"),
        (ff.Database(BITS, {"V": "X & Y"}, **RULES), "defines 'V' differently"),
        (ff.Database(BITS, {"V": "1 - (X ^ Y)"}, **RULES), "defines 'V' differently"),
        (ff.Database(BITS, {"W": "X ^ Y"}), "unknown variable 'V'"),
        (ff.Database(BITS, {"V": "X ^ Y"}, **RULES, nonconstant="all"), "breaks the rule 'X not ⊥ X'"),
        (ff.Database(BITS, {"V": "X ^ Y"}, **RULES, where="X <= Y"), "another sample space"),
        (ff.Database(BITS | {"Y": [0, 2]}, {"V": "X ^ Y"}, **RULES), "'Y' has other values"),
        (ff.Database(BITS | {"V": [0, 1]}, **RULES), "another sample space"),
    ],
)
def test_another_database_is_rejected(database, cause):
    with pytest.raises(ff.CertificateError, match=cause):
        ff.verify(EXAMPLE, database=database)


def test_the_same_database_in_another_order_is_accepted():
    other = ff.Database({"Y": [1, 0], "X": [0, 1]}, {"W": "X & Y", "V": "Y ^ X"}, **RULES, nonconstant=["Y"])
    assert ff.verify(EXAMPLE, database=other) == ff.verify(EXAMPLE)


def meanings_of(certificate):
    read = {
        "occurs": lambda text: int(text, 16),
        "varies": lambda texts: [int(t, 16) for t in texts],
        "some": list,
    }
    atoms = enumerate(certificate["atoms"], 1)
    return {number: (kind, read[kind](value)) for number, atom in atoms for kind, value in atom.items()}


def test_a_law_with_a_literal_dropped_or_negated_is_rejected_unless_it_is_still_true():
    certificate = json.loads((FIRST_FORMAT / "three-bits.json").read_text(encoding="utf-8"))
    truth = Truth(all_models((2,), 8) + random_models(0, 8, 500), meanings_of(certificate))
    rejected = set()
    for step in (step for step in certificate["steps"] if step["by"] in LAWS):
        assert truth.counterexample(step["clause"]) is None
        for literal in step["clause"]:
            others = [other for other in step["clause"] if other != literal]
            for clause in filter(truth.counterexample, (others, [*others, -literal])):
                with pytest.raises(ff.CertificateError, match=f"step 1: .* by {step['by']}"):
                    ff.verify(certificate | {"steps": [step | {"clause": clause}]})
                rejected.add(step["by"])
    assert len(rejected) >= 6


def test_the_checker_loads_no_solver_and_none_of_the_prover():
    script = "import sys, factored; factored.verify(sys.argv[1]); print(*sys.modules)"
    command = [sys.executable, "-c", script, str(FIRST_FORMAT / "three-bits.json")]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert "factored.checker.replay" in loaded
    assert [name for name in loaded if name.startswith(("pysat", "factored.sat", "factored.inference"))] == []
