"""Listing partitions, and the lattice operations, against more-itertools, sympy and Sage."""

from collections import deque
from functools import partial

import numpy as np

import factored as ff
from benchmarks._harness import RACE_HEADER, Table, duration, race, seconds

# Sage's time grows with the product of the numbers of blocks, so few blocks are its best case.
CASES = [
    (8, 3),
    (8, 6),
    (64, 2),
    (1000, 2),
    (1000, 10),
    (1000, 30),
    (1000, 300),
    (10**6, 2),
    (10**6, 10),
    (10**6, 100),
]


def run():
    yield listing()
    yield operations()
    yield large_jobs()


def drain(make, *args, **kwargs):
    return seconds(lambda: deque(make(*args, **kwargs), maxlen=0))


def listing():
    from more_itertools import set_partitions
    from sympy.utilities.iterables import multiset_partitions

    rows = []
    for job, size, blocks in [("the partitions of 11", 11, None), ("those of 12 with 4 blocks", 12, 4)]:
        theirs, peer = min(
            (drain(set_partitions, range(size), blocks), "more-itertools"),
            (drain(multiset_partitions, size, blocks), "sympy"),
        )
        for form, make in [("objects", ff.partitions), ("batches", ff.partition_batches)]:
            rows.append(race(f"{job}, as {form}", drain(make, size, blocks=blocks), peer, theirs))
    return Table(
        "Listing partitions", "The peer is the faster of more-itertools and sympy.", RACE_HEADER, rows
    )


def operations():
    import sage.all__sagemath_combinat  # noqa: F401
    from sage.combinat.set_partition import SetPartition, SetPartitions

    generator, rows = np.random.default_rng(0), []
    for size, blocks in CASES:
        x, y = (ff.Partition.from_labels(generator.integers(blocks, size=size)) for _ in range(2))
        both = x.common_refinement(y)
        sage_x, sage_y, sage_both = (SetPartition(p.block_lists(), check=False) for p in (x, y, both))
        is_finer = SetPartitions().is_less_than
        for job, ours, theirs in [
            ("refinement", partial(x.common_refinement, y), partial(sage_x.inf, sage_y)),
            ("coarsening", partial(x.common_coarsening, y), partial(sage_x.sup, sage_y)),
            ("order test", partial(x.__le__, both), partial(is_finer, sage_both, sage_x)),
        ]:
            is_small = size <= 1000
            our_time = seconds(ours, repeat=5, number=200 if is_small else 1)
            their_time = seconds(theirs, repeat=5 if is_small else 2, number=max(1, 1000 // size))
            rows.append(race(f"{job}, {size:,} elements in {blocks} blocks", our_time, "Sage", their_time))
    method = (
        "Two random partitions. The order test is of one against their refinement, so it cannot stop early."
    )
    return Table("Lattice operations", method, RACE_HEADER, rows)


def large_jobs():
    import networkx  # noqa: F401  # Loading it is no part of the job.

    family = ff.lattice.PartitionFamily
    # Counts are remembered, so each job has a size of its own.
    jobs = {
        "count the partitions of 4,096 elements": lambda: family(4096).count,
        "count those with 1,000 blocks": lambda: family(4096, blocks=1000).count,
        "count the partitions of 4,095 elements, and draw one": lambda: family(4095).sample(1, seed=0),
        "the Hasse diagram of 10 elements, with 1,146,931 edges": lambda: ff.lattice.hasse_diagram(10),
    }
    rows = [(title, duration(seconds(job, repeat=1))) for title, job in jobs.items()]
    return Table("Partitions at their limits", "One run each.", ("Job", "Time"), rows)
