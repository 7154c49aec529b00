"""Interchange interventions against pyvene, and the speed of scrubbing."""

import itertools
import random
from collections.abc import Iterator
from functools import partial

from benchmarks._harness import RACE_HEADER, Table, duration, race, seconds
from factored.abstraction import Hypothesis, compare, interchange, scrub
from factored.causal.circuits.circuit import Circuit
from factored.gallery.hypotheses import hierarchical_equality, ladder, majority_vote

SAMPLES = 2_000_000
PEER_SAMPLES = 20_000


def pyvene_model(circuit: Circuit):
    from pyvene import CausalModel

    functions = {name: node.function for name, node in circuit.nodes.items()}
    functions |= dict.fromkeys(circuit.inputs, lambda: 0)
    return CausalModel(
        list(circuit.names),
        {name: list(circuit.domain(name)) for name in circuit.names},
        {name: list(circuit.parents(name)) for name in circuit.names},
        functions,
        pos={},
    )


def pyvene_seconds(hypothesis: Hypothesis, size: int, *, both: bool) -> float:
    """Return the time of one interchange. The cases are drawn before the clock starts."""
    models = [pyvene_model(circuit) for circuit in (hypothesis.high, hypothesis.low)[: 1 + both]]
    rng, names = random.Random(0), hypothesis.low.inputs
    inputs = [dict(zip(names, values, strict=True)) for values in itertools.product(*names.values())]
    cases = [
        (rng.choice(inputs), {name: rng.choice(inputs) for name in rng.sample(hypothesis.middle, size)})
        for _ in range(PEER_SAMPLES)
    ]
    return seconds(lambda: [model.run_interchange(*case)["out"] for case in cases for model in models]) / len(
        cases
    )


def run() -> Iterator[Table]:
    rows = []
    for objects, size in itertools.product((4, 20), (1, 2)):
        hypothesis = hierarchical_equality(objects)
        ours = seconds(partial(interchange, hypothesis, patch="middle", size=size, samples=SAMPLES)) / SAMPLES
        for both in (False, True):
            peer = "pyvene, both circuits" if both else "pyvene, the high circuit alone"
            rows.append(
                race(
                    f"{objects} objects, {size} of 2 nodes patched",
                    ours,
                    peer,
                    pyvene_seconds(hypothesis, size, both=both),
                )
            )
    yield Table(
        "Interchange interventions",
        "Time for one interchange on hierarchical equality. Ours is a whole call of `interchange` on "
        f"{SAMPLES:,} samples: it draws the cases, runs both circuits and builds the report. "
        "pyvene's is `CausalModel.run_interchange` on cases drawn beforehand.",
        RACE_HEADER,
        rows,
    )

    vote = majority_vote()
    sampled = seconds(partial(scrub, vote, samples=SAMPLES))
    jobs = {
        "Majority vote, exact scrubbing": partial(scrub, vote),
        "Majority vote, all nine methods and variants": partial(compare, vote, variants=True),
        "Ladder of 30 layers (2^30 paths), scrubbing": partial(scrub, ladder(30)),
        "Ladder of 300 layers, scrubbing": partial(scrub, ladder(300)),
        "Ladder of 30 layers, exact interchange over 2^60 sets of nodes": partial(interchange, ladder(30)),
        "Hierarchical equality on 10 objects, the four methods": partial(compare, hierarchical_equality(10)),
    }
    yield Table(
        "Scrubbing and exact answers",
        "No peer gives exact answers, so these stand alone.",
        ("Job", "factored"),
        [
            ("Majority vote, sampled scrubbing", f"{SAMPLES / sampled / 1e6:.1f} million samples a second"),
            *((name, duration(seconds(job))) for name, job in jobs.items()),
        ],
    )
