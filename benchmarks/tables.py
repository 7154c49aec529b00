"""Reading a table and counting its distinct rows, against pandas."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks._harness import RACE_HEADER, Table, race, seconds
from factored.data import read_table

ROWS, COLUMNS = 10**6, 30


def count_with_pandas(read, source):
    return read(source).value_counts(sort=False)


def run():
    generator = np.random.default_rng(0)
    arrays = {f"C{n}": generator.integers(0, 3, ROWS, dtype=np.int8) for n in range(COLUMNS)}
    frame, rows = pd.DataFrame(arrays), []
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(path := Path(folder, "table.csv"), index=False)
        jobs = [
            ("A mapping of arrays", arrays, pd.DataFrame),
            ("A frame", frame, pd.DataFrame),
            ("A CSV file", path, pd.read_csv),
        ]
        for job, source, read in jobs:
            ours = seconds(partial(read_table, source), repeat=2)
            rows.append(
                race(job, ours, "pandas", seconds(partial(count_with_pandas, read, source), repeat=2))
            )
    yield Table(
        "Reading tables",
        f"`read_table` on {ROWS:,} random rows of {COLUMNS} columns with three values each, against pandas' "
        "`value_counts`, after `read_csv` for the file.",
        RACE_HEADER,
        rows,
    )
